"""One agent going through rows, and what it made of each."""

from collections.abc import Iterator
from typing import NamedTuple

from annai.agent.conversation import Choice, Question, Turn
from annai.agent.loading import start_with_home
from annai.agent.plugin import Query
from annai.agent.replay.rows import Row
from annai.agent.replay.subject import Subject
from annai.nlu import Entity, Understanding
from annai.nlu.values import BUILT_IN_KINDS


class Heard(NamedTuple):
    """A query, with the words that it was said in."""

    query: Query
    surface: str
    counts: bool
    """False for what a label may list or leave out: a measure, an unused name, an earlier turn's query."""


class Step(NamedTuple):
    row: Row
    question: Question | None
    """What the agent had asked before this message."""
    turn: Turn
    heard: tuple[Heard, ...]
    task: str | None
    """The real task that ran, or that began by asking its question."""

    @property
    def is_answer(self) -> bool:
        """Whether the message owes its meaning to an earlier turn."""
        call = self.turn.call
        return call is not None and call.text != self.row.text


class Player:
    """Holds one conversation at a time, so rows must come in conversation order."""

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self._conversation = subject.agent.start()
        self._surfaces: dict[Query, str] = {}

    def start(self, row: Row) -> None:
        self._conversation = start_with_home(self.subject.agent, row.home)
        self._surfaces = {}

    def step(self, row: Row) -> Step:
        question = self._conversation.question
        turn = self.subject.agent.turn(self._conversation, row.message())
        self._conversation = turn.conversation
        heard = tuple(self._heard(turn, turn.understanding, question)) if turn.understanding else ()
        task = turn.intent if turn.call and turn.intent in self.subject.real_tasks else None
        if task:
            self._surfaces = {each.query: each.surface for each in heard}
        return Step(row, question, turn, heard, task)

    def _heard(self, turn: Turn, understanding: Understanding, question: Question | None) -> Iterator[Heard]:
        said = [(Query(each.entity, each.value), _surface(turn, each)) for each in understanding.entities]
        if turn.call is None:
            yield from (Heard(query, surface, query.entity not in BUILT_IN_KINDS) for query, surface in said)
            return
        for query in turn.call.queries:
            place = next((index for index, (each, _) in enumerate(said) if each == query), None)
            surface = self._surface_of(query, turn, understanding) if place is None else said.pop(place)[1]
            counts = surface is not None and self.subject.takes(turn.intent, query.entity)
            yield Heard(query, surface or self._surfaces.get(query, str(query.value)), counts)
        if isinstance(question, Choice) and question.holds(turn.call):  # 広島 in 「広島のほう」
            yield from (Heard(query, surface, False) for query, surface in said)

    def _surface_of(self, query: Query, turn: Turn, understanding: Understanding) -> str | None:
        """The words of a query that the runtime found by reading the message in context."""
        model = self.subject.agent.model
        if not understanding.utterance.tokens:  # a payload
            return None
        answer = model.answer(understanding, [query.entity])
        for entity in (*filter(None, [answer]), *model.extract(understanding, turn.intent)):
            if entity.value == query.value:
                return _surface(turn, entity)
        is_new = query not in self._surfaces and str(query.value) in turn.text
        return str(query.value) if is_new else None


def _surface(turn: Turn, entity: Entity) -> str:
    return turn.text[entity.start : entity.end]
