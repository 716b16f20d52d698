"""Finding the conversation behind a request that carries only its transcript.

Each turn leaves a receipt under the hash of the user's messages so far. A transcript with a receipt is a
regeneration. Otherwise its last message continues the state that the messages before it led to: in the same
conversation if that was its last turn, and else in a branch, as after an edit.
"""

import hashlib
import time
from typing import NamedTuple

import orjson

from annai.agent.answers import Answer
from annai.agent.conversation import Json, Message
from annai.agent.rasa.custom import TURNS_SHOWN
from annai.agent.service import Held, Service

REOPENING_S = 3600
"""With no chat id, the same first message this much later opens a new chat."""
_RECENT = 20
_EVENTS_INHERITED = 500

Answered = tuple[str, Answer]
"""With its conversation."""


class Chat(NamedTuple):
    user: str | None
    id: str | None
    address: str | None
    """Keeps strangers apart when they give neither."""
    said: list[str]

    def key(self, count: int | None = None) -> str:
        """Of the transcript up to that many of the user's messages."""
        return _digest(self.user, self.id, self.address, self.said[:count])


class _Trail(NamedTuple):
    """What a conversation keeps of its chat."""

    depth: int = 0
    recent: tuple[str, ...] = ()
    """The hashes of the last messages."""
    is_whole: bool = False
    """Whether the frontend has been seen to send the whole history, and not just its end."""

    @classmethod
    def of(cls, held: Held) -> "_Trail":
        return cls(*held.saved.get("chat", ()))

    def leads_to(self, said: list[str]) -> bool:
        before = list(map(_digest, said[-_RECENT - 1 : -1]))
        return list(self.recent[-len(before) :]) == before if before else not self.is_whole

    def after(self, said: list[str]) -> "_Trail":
        return _Trail(
            self.depth + 1, (*self.recent, _digest(said[-1]))[-_RECENT:], 1 < len(said) > self.depth
        )


async def answer_in(service: Service, chat: Chat, message: Message) -> Answered:
    parent = await service.receipt(chat.key(-1)) if len(chat.said) > 1 else None
    if not chat.id:
        if parent:
            return await _after(service, chat, message, parent)
        # A chat that reopens is named after the receipt that it replaces, so two copies agree on its name.
        earlier = await service.receipt(chat.key())
        async with service.hold(
            f"chat:{_digest(chat.key(), earlier and earlier['conversation'])}", chat.user
        ) as held:
            return await _repeated(service, chat, time.time() - REOPENING_S) or await _take(
                held, chat, message
            )

    branch = await service.receipt(chat.key(0))
    async with service.hold(branch["conversation"] if branch else f"chat:{chat.key(0)}", chat.user) as held:
        trail, repeated = _Trail.of(held), await _repeated(service, chat, 0)
        # The end of a history can recur, so there only the latest turn can be regenerated.
        if repeated and (trail.is_whole or repeated[1]["turn"] == held.stored.turns):
            return repeated
        if len(chat.said) == 1 and trail.is_whole:  # the first message has been edited
            held.continue_from({})
        # A frontend that begins to cut its history sends as many messages as it did last time.
        is_edit = trail.is_whole and len(chat.said) < trail.depth
        if not parent or (trail.leads_to(chat.said) and not is_edit):
            return await _take(held, chat, message)
    return await _after(service, chat, message, parent)


async def _after(service: Service, chat: Chat, message: Message, parent: Json) -> Answered:
    since, turn = parent["answer"]["time"], parent["answer"]["turn"]
    async with service.hold(parent["conversation"]) as held:
        if repeated := await _repeated(service, chat, since):
            return repeated
        if held.stored.turns == turn:
            return await _take(held, chat, message)
        events = [event for record in await held.records(TURNS_SHOWN, turn) for event in record["events"]]
    async with service.hold(f"chat:{_digest(chat.key(), parent['conversation'])}", chat.user) as held:
        held.continue_from(parent["saved"] | {"reminders": []}, events[-_EVENTS_INHERITED:])
        return await _repeated(service, chat, since) or await _take(held, chat, message, parent)


async def _take(held: Held, chat: Chat, message: Message, parent: Json | None = None) -> Answered:
    """Typing the title of a button presses it."""
    last = [parent["answer"]] if parent else await held.records(1)
    offered = [
        button for answer in last for bubble in answer["messages"] for button in bubble.get("buttons", ())
    ]
    payload = next((button.get("payload") for button in offered if button.get("title") == message.text), None)
    held.saved = held.saved | {"chat": _Trail.of(held).after(chat.said)}
    answer = await held.take(
        message._replace(text=payload) if isinstance(payload, str) else message, chat.key(), branchable=True
    )
    if chat.id:
        await held.keep_receipt(chat.key(0), {"conversation": held.name})
    return held.name, answer


async def _repeated(service: Service, chat: Chat, since: float) -> Answered | None:
    """The answer that this transcript has had, unless that was in an earlier chat."""
    receipt = await service.receipt(chat.key())
    return (
        (receipt["conversation"], receipt["answer"])
        if receipt and receipt["answer"]["time"] >= since
        else None
    )


def _digest(*parts: object) -> str:
    return hashlib.sha256(orjson.dumps(parts)).hexdigest()[:32]
