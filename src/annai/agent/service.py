"""An agent with a store: each conversation's turns run in order, once, and are saved before they are told."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from annai.agent import saving
from annai.agent.answers import Answer, answer_of
from annai.agent.base import BaseAgent
from annai.agent.conversation import Conversation, Json, Message, Reminder, Trigger, Turn
from annai.agent.failures import describe
from annai.agent.plugin import Position
from annai.agent.rasa.custom import TURNS_SHOWN
from annai.agent.stores.archive import Archive
from annai.agent.stores.base import Commit, Store, Stored
from annai.errors import StoreError, TooLongError
from annai.nlu import MAX_TEXT_LENGTH

DEFAULT_EXPIRY_S = 30 * 86_400.0

_log = logging.getLogger(__name__)
_POSITION_LASTS_S = 1800


class Taken(NamedTuple):
    """A turn that has been saved."""

    conversation: str
    message: Message
    turn: Turn
    answer: Answer
    seconds: float


class Service:
    def __init__(self, agent: BaseAgent, store: Store, *, expiry: float = DEFAULT_EXPIRY_S) -> None:
        self.agent = agent
        """Replacing it changes the agent from the next turn on."""
        self.store, self.expiry = store, expiry
        self.observers: list[Callable[[Taken], None]] = []
        self.archive = Archive(store)

    async def answer(self, message: Message, key: str | None = None) -> Answer:
        """The answer in the sender's conversation. A message with a key that is known is not run again."""
        async with self.hold(message.sender) as held:
            return await held.answer(message, key)

    @asynccontextmanager
    async def hold(self, conversation: str, user: str | None = None) -> AsyncIterator["Held"]:
        """A conversation, which nothing else can change meanwhile. A new one belongs to `user`."""
        async with self.archive.locked(conversation) as stored:
            yield Held(self, conversation, stored or Stored(0, b"", user or conversation))

    async def view(self, conversation: str) -> "Held":
        """A conversation to read, without waiting for a turn that is under way."""
        return Held(self, conversation, await self.store.read(conversation) or Stored(0, b"", conversation))

    async def receipt(self, key: str) -> Json | None:
        value = await self.store.receipt(key)
        receipt: Json | None = None if value is None else orjson.loads(value)
        return receipt


class Held:
    def __init__(self, service: Service, name: str, stored: Stored) -> None:
        self.name, self.stored, self.agent = name, stored, service.agent
        self._service, self._store = service, service.store
        self.continue_from(orjson.loads(stored.state) if stored.state else {})

    def continue_from(self, saved: Json, events: Sequence[Json] = ()) -> None:
        """Take on a state, which may be another conversation's `saved`, with the events that led to it."""
        self.saved, self._inherited = saved, events
        reminders = tuple(
            Reminder(when, Trigger(intent, entities), name, lapses)
            for when, intent, entities, name, lapses in saved.get("reminders", ())
        )
        conversation = self.agent.restore(saved["agent"]) if "agent" in saved else self.agent.start()
        self.conversation = conversation._replace(reminders=reminders)

    @property
    def channel(self) -> str | None:
        """Where the user last spoke."""
        return self.saved.get("channel")

    async def answer(self, message: Message, key: str | None = None) -> Answer:
        scoped = key and f"{len(self.name)}:{self.name}:{key}"
        if scoped and (receipt := await self._service.receipt(scoped)):
            answer: Answer = receipt["answer"]
            return answer
        return await self.take(message, scoped or None)

    async def take(self, message: Message, key: str | None = None, *, branchable: bool = False) -> Answer:
        """Run a turn and save it, with a receipt under the key. A branchable receipt also holds the state."""
        if max(map(len, (message.text, *message.alternatives))) > MAX_TEXT_LENGTH:
            raise TooLongError(MAX_TEXT_LENGTH)
        began = time.perf_counter()
        if message.position:
            self._locate(message.position)
        message = await self._prepared(message)
        turn = await self._respond(self.with_past(), message)
        answer = await self.save(turn, message, key, branchable=branchable)
        taken = Taken(self.name, message, turn, answer, time.perf_counter() - began)
        for observer in self._service.observers:
            observer(taken)
        return answer

    async def move(self, position: Position, when: datetime | None) -> Answer | None:
        """Tell the agent where the user is. Only what changes something is saved."""
        message = Message("", position, when, sender=self.name, is_move=True)
        await self._read_profiles()
        turn = await self._respond(self.conversation, message)
        if turn.conversation is self.conversation:
            return None
        self._locate(position)
        return await self.save(turn, message)

    async def lull(self) -> Answer | None:
        """Let the agent speak first, if it will."""
        message = await self._prepared(Message("", is_lull=True))
        turn = await self._respond(self.conversation, message)
        return await self.save(turn, message) if turn.replies else None

    async def remark(self, reply: str, message: Message) -> Answer:
        """Answer what is no utterance, such as a shared location, without troubling the agent."""
        if message.position:
            self._locate(message.position)
        return await self.save(Turn(self.conversation, message.text, "", (reply,)), message)

    def with_past(self) -> Conversation:
        past = _Past(self._store, self.name, self.stored.turns, asyncio.get_running_loop())
        return self.conversation._replace(past=[self._inherited] if self._inherited else past)

    async def remind(self) -> Answer | None:
        """Fire the first reminder, unless another process has done so."""
        if not self.stored.turns:
            await self._store.erase(self.name)
        if not (reminders := self.conversation.reminders) or reminders[0].time > time.time():
            return None
        self.conversation = self.conversation._replace(reminders=reminders[1:])
        return await self.take(Message("", trigger=reminders[0].trigger))

    async def save(
        self, turn: Turn, message: Message, key: str | None = None, *, branchable: bool = False
    ) -> Answer:
        following, now, number = turn.conversation, time.time(), self.stored.turns + 1
        for name, state in following.states.items():
            if state is not self.conversation.states[name]:
                saving.check_saveable(state)
        answer = answer_of(turn, message, number, now)
        saved = self.saved | {
            "agent": self._dumped(following),
            "reminders": [(each.time, *each.trigger, each.name, each.lapses) for each in following.reminders],
            "channel": message.channel or self.channel,
        }
        receipt = {"conversation": self.name, "answer": answer} | ({"saved": saved} if branchable else {})
        due = following.reminders[0].time if following.reminders else None
        commit = Commit(
            self.name,
            Stored(number, encode(saved), self.stored.user),
            encode({**answer, "events": [*self._inherited, *turn.events]}),
            max(now, due or now) + self._service.expiry,
            due,
            (key, encode(receipt)) if key else None,
            None if following.profiles == self.conversation.profiles else encode_profiles(following.profiles),
        )
        await self._store.save(commit)
        self.stored, self.saved, self.conversation, self._inherited = commit.stored, saved, following, ()
        return answer

    async def keep_receipt(self, key: str, receipt: Json) -> None:
        await self._store.keep_receipt(self.name, key, encode(receipt), time.time() + self._service.expiry)

    async def records(self, count: int, last: int | None = None) -> list[Json]:
        """The latest turns, or those up to `last`. Each is an `Answer` with its `events`."""
        last = last or self.stored.turns
        return list(map(orjson.loads, await self._store.records(self.name, last - count + 1, last)))

    async def _read_profiles(self) -> None:
        if self.agent.keeps_profiles and (profiles := await self._store.profile(self.stored.user)):
            self.conversation = self.conversation._replace(profiles=orjson.loads(profiles))

    async def _prepared(self, message: Message) -> Message:
        """With what is known of its sender."""
        await self._read_profiles()
        lat, lon, when = self.saved.get("position", (0, 0, 0))
        return message._replace(
            sender=self.name,
            channel=message.channel or self.channel,
            position=Position(lat, lon) if time.time() - when < _POSITION_LASTS_S else None,
        )

    async def _respond(self, conversation: Conversation, message: Message) -> Turn:
        turn = await self.agent.respond(conversation, message)
        if turn.error:
            _log.warning("%s", describe(turn.error, turn.intent))
        return turn

    def _locate(self, position: Position) -> None:
        self.saved = self.saved | {"position": (*position, time.time())}

    def _dumped(self, conversation: Conversation) -> Json:
        """The state of a plugin that is not loaded now is kept for when it is again."""
        before: Json = self.saved.get("agent", {})
        dumped = self.agent.dump(conversation)
        states = {"states": before["states"] | dumped.get("states", {})} if "states" in before else {}
        return before | dumped | states


@dataclass
class _Past:
    """Read from an action's thread, while the event loop waits for that action."""

    store: Store
    conversation: str
    turns: int
    loop: asyncio.AbstractEventLoop
    events: list[Sequence[Json]] | None = None

    def __iter__(self) -> Iterator[Sequence[Json]]:
        if self.events is None:
            reading = self.store.records(self.conversation, self.turns - TURNS_SHOWN + 1, self.turns)
            records = asyncio.run_coroutine_threadsafe(reading, self.loop).result()
            self.events = [orjson.loads(record)["events"] for record in records]
        return iter(self.events)


def encode(value: Any) -> bytes:
    try:
        return orjson.dumps(value, _plain, orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError as error:
        raise StoreError(f"the turn cannot be written as JSON ({error})") from error


def encode_profiles(profiles: Mapping[str, str]) -> bytes:
    return encode(dict(profiles)) if profiles else b""


def _plain(value: object) -> object:
    return list(value) if isinstance(value, tuple | set | frozenset) else str(value)
