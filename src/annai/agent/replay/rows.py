"""One logged message, whatever format it was read from."""

from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from annai.agent.carnav import Place
from annai.agent.conversation import Message
from annai.agent.plugin import Position


class Label(NamedTuple):
    """What the user really meant."""

    intent: str
    queries: tuple[str, ...] | None = None
    """None when they were not labelled."""
    asr_error: bool = False


class Logged(NamedTuple):
    """What the service did at the time."""

    model: str
    result: dict[str, Any]
    """As in annai's log. Rasa's has only `intent` and `confidence`."""


class Row(NamedTuple):
    line: int
    text: str
    conversation: str = ""
    """Empty for a row that stands alone."""
    time: float | None = None
    label: Label | None = None
    position: Position | None = None
    home: Place | None = None
    """The home that the conversation starts with."""
    logged: Logged | None = None
    is_restart: bool = False
    """No message, but the point at which the conversation starts afresh."""
    is_unspoken: bool = False
    """A button's payload or a triggered intent, which moves the conversation on but is not scored."""

    def message(self) -> Message:
        """A logged time is read in this computer's zone."""
        time = None
        if self.time is not None:
            with suppress(ValueError, OverflowError, OSError):  # a counter, which only orders the rows
                time = datetime.fromtimestamp(self.time).astimezone()
        return Message(self.text, self.position, time, sender=self.conversation or "default")
