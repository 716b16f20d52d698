"""What every agent offers, whether it runs plugins or a Rasa project."""

import re
from abc import ABC, abstractmethod
from datetime import datetime
from typing import Any

from annai.agent import phrases
from annai.agent.conversation import Conversation, Json, Message, Turn
from annai.agent.payloads import payload_of
from annai.agent.plugin import Plugin
from annai.errors import InputError, TooLongError
from annai.nlu import FALLBACK, MAX_TEXT_LENGTH, Model, Understanding

_UNDECODABLE = re.compile("\ufffd.*\ufffd|^\ufffd$", re.DOTALL)


class BaseAgent(ABC):
    """Holds no conversation and does no I/O of its own, so one agent can serve any number of them."""

    model: Model
    plugins: tuple[Plugin[Any], ...] = ()
    notes: tuple[str, ...] = ()
    """What the project asks for and does not get."""
    follows_position = False
    speaks_first = False
    keeps_profiles = False

    @abstractmethod
    def start(self, **states: object) -> Conversation: ...

    def turn(self, conversation: Conversation, message: Message | str) -> Turn:
        """Answer a message. It blocks while a handler runs."""
        steps = self._checked(conversation, message, blocking=True)
        try:
            steps.send(None)
        except StopIteration as finished:
            turn: Turn = finished.value
            return turn
        raise AssertionError("a blocking turn never suspends")

    async def respond(self, conversation: Conversation, message: Message | str) -> Turn:
        """`turn` for an event loop, which goes on while a handler runs."""
        return await self._checked(conversation, message, blocking=False)

    @abstractmethod
    def knows(self, intent: str) -> bool:
        """Whether a payload or a trigger may name the intent."""

    def understand(self, text: str, now: datetime | None = None) -> Understanding:
        """The model's parse, or what a payload spells out."""
        payload = payload_of(Message(text), self.knows)
        return payload.understanding() if payload else self.model.parse(text, now=now)

    def parse(self, text: str) -> Json:
        """In the shape of Rasa's `/model/parse`."""
        payload = payload_of(Message(text), self.knows)
        return payload.as_json() if payload else parse_data(self.model.parse(text))

    @abstractmethod
    def dump(self, conversation: Conversation) -> Json:
        """The conversation as data for `orjson`."""

    @abstractmethod
    def restore(self, saved: Json) -> Conversation:
        """What `dump` gave, also in an earlier version of the project."""

    @abstractmethod
    async def _respond(self, conversation: Conversation, message: Message, blocking: bool) -> Turn: ...

    async def _checked(self, conversation: Conversation, message: Message | str, blocking: bool) -> Turn:
        message = message if isinstance(message, Message) else Message(message)
        text = message.text
        if not isinstance(text, str):
            raise InputError(f"expected text, not {type(text).__name__}; decode or convert it first")
        if (message.is_move and not (self.follows_position and message.position)) or (
            message.is_lull and not self.speaks_first
        ):
            return Turn(conversation, "", "", ())
        if max(map(len, (text, *message.alternatives))) > MAX_TEXT_LENGTH:
            return Turn(
                conversation, text, FALLBACK, (phrases.TOO_LONG,), error=TooLongError(MAX_TEXT_LENGTH)
            )
        if _UNDECODABLE.search(text):
            error = InputError("the input is not text")
            return Turn(conversation, text, FALLBACK, (phrases.NOT_TEXT,), error=error)
        return await self._respond(conversation, message, blocking)


def parse_data(understanding: Understanding) -> Json:
    """With the fields that Rasa adds for its clients."""
    utterance, data = understanding.utterance, understanding.as_json()
    for entity in data["entities"]:
        entity["extractor"] = "annai"
    data["text_tokens"] = [utterance.span(token, token) for token in utterance.tokens]
    return data
