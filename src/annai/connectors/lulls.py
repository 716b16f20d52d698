"""Letting the agent speak first, in conversations whose user is connected and has gone quiet."""

import time

from annai.agent.conversation import Json
from annai.agent.service import Taken
from annai.connectors.hub import Hub

_TRIES = 60
_RETRY_SHARE = 0.2


class Lulls:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._seconds = hub, hub.settings.lull
        self._waiting: dict[str, tuple[float, str, int]] = {}
        """For each conversation, when its lull is due, its channel, and the tries that are left."""
        hub.service.observers.append(self._on_turn)
        hub.listeners.append(self._on_pushed)

    async def fire(self) -> None:
        now = time.monotonic()
        for conversation, (due, channel, tries) in list(self._waiting.items()):
            if due > now:
                continue
            del self._waiting[conversation]
            if tries and self._hub.presence[channel](conversation):
                # The agent may be busy with a turn in the road, and free soon after.
                self._waiting[conversation] = entry = now + self._seconds * _RETRY_SHARE, channel, tries - 1
                self._hub.spawn(self._offer(conversation, entry))

    async def _offer(self, conversation: str, entry: tuple[float, str, int]) -> None:
        async with self._hub.service.hold(conversation) as held:
            if (
                self._waiting.get(conversation) is entry
                and held.stored.turns
                and (answer := await held.lull())
            ):
                self._waiting.pop(conversation, None)
                await self._hub.push(held, answer, entry[1])

    def _on_turn(self, taken: Taken) -> None:
        channel = taken.message.channel
        if channel in self._hub.presence and self._hub.service.agent.speaks_first:
            self._waiting[taken.conversation] = time.monotonic() + self._seconds, channel, _TRIES

    def _on_pushed(self, conversation: str, pushed: Json) -> None:
        """Guidance has just been spoken."""
        if conversation in self._waiting:
            due, channel, _ = self._waiting[conversation]
            self._waiting[conversation] = (
                max(due, time.monotonic() + self._seconds * _RETRY_SHARE),
                channel,
                _TRIES,
            )
