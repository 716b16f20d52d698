"""What a conversation remembers between turns, and what a turn takes and gives."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

from annai.agent.plugin import Command, Position, Query, Slot
from annai.nlu import Understanding

if TYPE_CHECKING:
    from annai.agent.rasa.tracker import Tracker

Json = dict[str, Any]


class Trigger(NamedTuple):
    """An intent that comes from a program or a reminder, and not from the user."""

    intent: str
    entities: Sequence[Json] = ()
    """Each with `entity` and `value`."""


class Reminder(NamedTuple):
    time: float
    trigger: Trigger
    name: str
    lapses: bool
    """Whether the user's next message cancels it."""


class Message(NamedTuple):
    text: str
    position: Position | None = None
    time: datetime | None = None
    """When it was said, in the speaker's zone. Words such as 明日 count from it, or else from the clock."""
    alternatives: Sequence[str] = ()
    """The recogniser's other guesses, best first. They are tried when the text is not understood."""
    trigger: Trigger | None = None
    """Takes the place of the text."""
    sender: str = "default"
    channel: str | None = None
    metadata: Mapping[str, Any] = MappingProxyType({})
    is_move: bool = False
    """Nothing was said: only the position is new."""
    is_lull: bool = False
    """Nothing has been said for a while, and the agent may speak first."""


class Bubble(TypedDict, total=False):
    """One message as a chat frontend shows it. A button has a `title`, and the `payload` that it sends."""

    text: str
    buttons: list[Json]
    image: str
    attachment: Any
    elements: list[Json]
    custom: Any


def paragraphs(bubble: Bubble) -> list[str]:
    return bubble["text"].strip().split("\n\n") if "text" in bubble else []


class Call(NamedTuple):
    """A task with the queries gathered for it."""

    intent: str
    queries: tuple[Query, ...] = ()
    text: str = ""
    """The message that asked for the task."""
    confirmed: bool = False
    corrects: bool = False
    """Whether it takes the place of the last call."""

    def filled(self, slot: Slot, query: Query) -> "Call":
        """The call with this query in place of whatever the slot held."""
        others = [held for held in self.queries if held.entity not in slot.entities]
        return self._replace(queries=(*others, query), confirmed=False)


class Candidate(NamedTuple):
    call: Call
    label: str
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True)
class SlotQuestion:
    text: str
    call: Call
    slot: Slot


@dataclass(frozen=True)
class Confirmation:
    text: str
    call: Call


@dataclass(frozen=True)
class Choice:
    text: str
    candidates: tuple[Candidate, ...]
    about: str = ""
    """The utterance that could mean any of the candidates, when they are different tasks."""

    def holds(self, call: Call | None) -> bool:
        return call is not None and any(
            (call.intent, call.queries) == (each.call.intent, each.call.queries) for each in self.candidates
        )


Question = SlotQuestion | Confirmation | Choice


class Conversation(NamedTuple):
    """Immutable: a turn returns a new one."""

    states: Mapping[str, Any]
    """Each plugin's state, under its name."""
    question: Question | None = None
    """What the last reply asked."""
    asked_again: bool = False
    offer: Choice | None = None
    """The last list that a task offered, which 「二番目」 still refers to after a turn on another topic."""
    last_call: Call | None = None
    last_reply: str = ""
    before_last_call: Any = None
    """The state that the last call's plugin had until then."""
    reminders: tuple[Reminder, ...] = ()
    """Soonest first. A server fires them."""
    tracker: "Tracker | None" = None
    """A Rasa project's slots and form."""
    past: Iterable[Sequence[Json]] = ()
    """The events of each recent turn, for a Rasa project's actions. Reading them can block."""
    profiles: Mapping[str, str] = MappingProxyType({})
    """What each plugin keeps about the user. They outlast the conversation, and are saved apart from it."""

    def state_as_json(self) -> dict[str, Any]:
        """The first plugin's fields, and each other plugin's under its name."""
        if self.tracker:
            return {"slots": self.tracker.slot_values(), "active_loop": self.tracker.loop_name}
        fields = [(name, {} if state is None else asdict(state)) for name, state in self.states.items()]
        return fields[0][1] | {name: values for name, values in fields[1:] if values}


class Turn(NamedTuple):
    conversation: Conversation
    text: str
    intent: str
    """The task that the turn was about, or else the intent of the text."""
    replies: tuple[str, ...]
    commands: tuple[Command, ...] = ()
    understanding: Understanding | None = None
    error: BaseException | None = None
    """Why the input was refused, or how the task failed."""
    call: Call | None = None
    """The task that ran or asked its question, with its queries."""
    bubbles: tuple[Bubble, ...] = ()
    """The replies with their buttons and images, where there is more to them than `replies`."""
    events: Sequence[Json] = ()
    """What happened, in Rasa's terms. Only a Rasa project gives them."""

    def as_json(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "intent": self.intent,
            "replies": list(self.replies),
            "commands": [command.as_json() for command in self.commands],
            "state": self.conversation.state_as_json(),
        } | ({"messages": list(self.bubbles)} if self.bubbles else {})
