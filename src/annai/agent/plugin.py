"""The plugin API: tasks, what their handlers receive, and what they return."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, is_dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from annai.corpora import Corpus, Example
from annai.errors import InputError, PluginError
from annai.nlu import Understanding
from annai.nlu.preprocess import Finder

State = TypeVar("State")
Value = str | int | float


class Position(NamedTuple):
    lat: float
    lon: float


class Query(NamedTuple):
    """An entity and its canonical value."""

    entity: str
    value: Value


@dataclass(frozen=True)
class Command:
    """Something for the head unit or app to do. Subclass it as a frozen dataclass."""

    @property
    def type(self) -> str:
        """The class name in snake case."""
        return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", self.__class__.__name__).lower()

    def as_json(self) -> dict[str, Any]:
        return {"type": self.type, **asdict(self)}


@dataclass(frozen=True)
class Slot:
    """An entity that a task takes. With a question it is required, and asked for when missing."""

    entity: str
    question: str | None = None
    alternatives: tuple[str, ...] = field(default=(), kw_only=True)
    """Other entities that fill the slot just as well."""
    any_name: bool = field(default=False, kw_only=True)
    """Whether every bare name is an answer, even one such as コーヒー that alone asks for another task."""

    @property
    def entities(self) -> tuple[str, ...]:
        return (self.entity, *self.alternatives)


@dataclass(frozen=True)
class Option:
    """One answer on offer. Choosing it runs the task again with this query in its slot."""

    label: str
    query: Query
    aliases: tuple[str, ...] = ()
    """Words that pick the option, besides those of its label."""


@dataclass(slots=True)
class Request(Generic[State]):
    """What a handler is given."""

    state: State
    queries: tuple[Query, ...]
    """Gathered over all the turns that the task took."""
    understanding: Understanding
    """Of the latest message."""
    position: Position | None
    opening: Understanding
    """Of the message that asked for the task, before any question or correction."""
    before: State | None = None
    """In a correction (「違う、新横浜」), the state before the turn that is corrected."""
    services: Mapping[str, Any] = field(default_factory=dict)
    profile: str = ""
    """What this plugin has kept about the user, also from earlier conversations."""
    sender: str = "default"
    is_lull: bool = False
    """Nothing was said: the user has been silent for a while."""

    def all(self, entity: str) -> list[Value]:
        return [query.value for query in self.queries if query.entity == entity]

    def get(self, entity: str) -> Value | None:
        """The last value given for the entity."""
        values = self.all(entity)
        return values[-1] if values else None

    def __getitem__(self, entity: str) -> Value:
        value = self.get(entity)
        if value is None:
            raise KeyError(entity)
        return value


@dataclass(slots=True)
class Reply(Generic[State]):
    """What a handler returns."""

    text: str
    state: State | None = None
    """The plugin's new state; None leaves it as it is."""
    commands: Sequence[Command] = ()
    ask: str | None = field(default=None, kw_only=True)
    """The entity of the slot that `text` asks for. The answer runs the task again."""
    options: Sequence[Option] = field(default=(), kw_only=True)
    """The answers that `text` offers."""
    profile: str | None = field(default=None, kw_only=True)
    """The new profile; None leaves it as it is, and an empty one erases it."""


Handler = Callable[[Request[State]], Reply[State] | Awaitable[Reply[State]]]
Declared = TypeVar("Declared", bound=Handler[Any])
Mover = Callable[[Request[State]], Reply[State] | None]


@dataclass(frozen=True, kw_only=True)
class Task(Generic[State]):
    """See `Plugin.task`."""

    plugin: str
    intent: str
    handler: Handler[State]
    label: str | None
    examples: tuple[Example, ...]
    slots: tuple[Slot, ...]
    confirm: str | Callable[[Request[State]], str | None] | None
    topic: str | None
    repeatable: bool
    background: bool
    timeout: float | None
    instant: bool
    after_lull: bool
    cues: re.Pattern[str] | None

    @property
    def is_built_in(self) -> bool:
        """Judged by the handler, since a project can also declare tasks on the car agent's plugin."""
        handler = self.handler.func if isinstance(self.handler, partial) else self.handler
        return str(getattr(handler, "__module__", "")).startswith("annai.agent.")


class Plugin(Generic[State]):
    """Tasks that share a state: a frozen dataclass of immutable values, or None."""

    def __init__(
        self,
        name: str,
        state: State,
        *,
        corpus: Corpus | None = None,
        services: Mapping[str, Any] | None = None,
        keeps_profile: bool = False,
    ) -> None:
        if state is not None and not is_immutable(state):
            raise PluginError(
                f"plugin {name}: the state must be a frozen dataclass of immutable values (tuples, not lists)"
            )
        self.name = name
        self.state = state
        self.corpus = corpus
        self.services = dict(services or {})
        """What this plugin lends to every handler, such as the car agent's router."""
        self.finders: list[Finder] = []
        self.tasks: list[Task[State]] = []
        self.keeps_profile = keeps_profile
        self.mover: Mover[State] | None = None
        self.listener: Mover[State] | None = None
        self.is_busy: Callable[[Request[State]], bool] | None = None

    def on_turn(self, handler: Mover[State]) -> Mover[State]:
        """Declare the function that hears each of the user's turns, after its task. It cannot speak."""
        self.listener = handler
        return handler

    def busy_when(self, test: Callable[[Request[State]], bool]) -> Callable[[Request[State]], bool]:
        """Declare the function that says when no plugin may speak after a lull."""
        self.is_busy = test
        return test

    def on_move(self, handler: Mover[State]) -> Mover[State]:
        """Declare the function that is told each new position. It returns None to stay silent."""
        self.mover = handler
        return handler

    def task(
        self,
        intent: str,
        *,
        label: str | None = None,
        examples: Iterable[str] = (),
        slots: Iterable[Slot] = (),
        confirm: str | Callable[[Request[State]], str | None] | None = None,
        topic: str | None = None,
        repeatable: bool = False,
        background: bool = False,
        timeout: float | None = 5.0,
        instant: bool = False,
        after_lull: bool = False,
        cues: str | None = None,
    ) -> Callable[[Declared], Declared]:
        """Declare the decorated function, sync or async, as the handler of an intent.

        label: names the task when the agent asks which of two was meant.
        examples: utterances to train on, with queries marked `[text](entity)`.
        confirm: a yes/no question to ask first, or a function that returns one or None.
        topic: tasks with one topic continue each other, which settles 「もっと大きく」.
        repeatable: 「もう少し」 runs the task again.
        background: the intent is a catch-all, such as small talk, that real tasks must clearly beat.
        timeout: seconds allowed, or None for no limit.
        instant: the handler never waits, so it runs with no thread and no timeout, even in a server.
        after_lull: the task also runs when the user has been silent. An empty reply keeps the silence.
        cues: a regex for whole utterances, in hiragana, that mean this task after another of its topic.
        """
        if isinstance(examples, str):
            raise PluginError(f"plugin {self.name}, task {intent}: examples must be a list of utterances")
        try:
            parsed = tuple(Example.from_markup(example, intent) for example in examples)
        except InputError as error:
            raise PluginError(f"plugin {self.name}, task {intent}: {error}") from error

        def declare(handler: Declared) -> Declared:
            task = Task(
                plugin=self.name,
                intent=intent,
                handler=handler,
                label=label,
                examples=parsed,
                slots=tuple(slots),
                confirm=confirm,
                topic=topic,
                repeatable=repeatable,
                background=background,
                timeout=timeout,
                instant=instant,
                after_lull=after_lull,
                cues=re.compile(rf"(?:{cues})\W*") if cues else None,
            )
            self.tasks.append(task)
            return handler

        return declare


def is_immutable(state: object) -> bool:
    """A hashable dataclass holds no list or dict that a failing handler could leave half changed."""
    try:
        hash(state)
    except TypeError:
        return False
    return is_dataclass(state) and type(state).__hash__ is not object.__hash__
