"""What users' corrections and choices say that an earlier message meant."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from annai.agent.conversation import Choice
from annai.agent.policy import DENY
from annai.agent.replay.counting import utterance_key
from annai.agent.replay.steps import Step
from annai.agent.replay.subject import Subject
from annai.nlu import Understanding
from annai.nlu.discourse import correction_end
from annai.nlu.values import BUILT_IN_KINDS

_OBJECTIONS = (DENY, "complain")
_LONGEST_PAUSE_S = 120
_REMEMBERED = 3
# A correction word this early takes back the last turn; a later one, part of the same message.
_OPENING_LENGTH = 8
_PLAUSIBLE_RANKS = 3
_CLEAR = 0.95


class Correction(NamedTuple):
    """A candidate example."""

    line: int
    text: str
    intent: str
    queries: tuple[str, ...]
    reason: str
    """`choice`, `correction`, `denial` or `rephrasing`."""
    understood_as: str
    then_said: str


class CorrectionFinder:
    """Watches one conversation."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._recent: deque[Step] = deque(maxlen=_REMEMBERED)

    def after(self, step: Step) -> list[Correction]:
        if self._recent and _pause(self._recent[-1], step) > _LONGEST_PAUSE_S:
            self._recent.clear()
        found = []
        for earlier, reason in self._explained(step) if step.task and self._recent else ():
            understanding = earlier.turn.understanding
            if understanding is None or earlier.is_answer or not utterance_key(earlier.row.text):
                continue
            intent = step.turn.intent
            queries = self._queries(understanding, step)
            is_news = earlier.task != intent or not {each.surface for each in earlier.heard} >= set(queries)
            if is_news:
                row = earlier.row
                found.append(
                    Correction(
                        row.line, row.text, intent, queries, reason, earlier.turn.intent, step.row.text
                    )
                )
        self._recent.append(step)
        return found

    def _explained(self, step: Step) -> Iterator[tuple[Step, str]]:
        """The earlier messages that meant this step's task."""
        *before, last = self._recent
        question = step.question
        if isinstance(question, Choice) and question.about:
            if any(each.call.intent == step.task for each in question.candidates):
                asked = (each for each in self._recent if each.row.text == question.about)
                yield from ((each, "choice") for each in list(asked)[-1:])
        elif _is_objection(last):
            for denied in before[-1:]:
                # A no to a question about a clear request is a change of mind.
                if not (_is_objection(denied) or (last.question and _is_clear(denied))):
                    yield denied, "denial"
        elif _opens_with_correction(step):
            yield last, "correction"
        elif not step.is_answer:
            for earlier in reversed(self._recent):
                if not self._failed(earlier, step):
                    break
                yield earlier, "rephrasing"

    def _failed(self, earlier: Step, step: Step) -> bool:
        """Whether a message was rejected, or taken for small talk though the later task was a near miss."""
        understanding = earlier.turn.understanding
        if earlier.task or understanding is None or understanding.negated:
            return False
        if understanding.rejected:
            return earlier.question is None
        is_background = earlier.turn.intent not in self._subject.in_scope
        return is_background and any(
            each.name == step.task for each in understanding.ranking[:_PLAUSIBLE_RANKS]
        )

    def _queries(self, earlier: Understanding, step: Step) -> tuple[str, ...]:
        """The queries that the user said both times, or else those that the task finds in the first text."""
        repeated = [each.surface for each in step.heard if each.counts and each.surface in earlier.text]
        entities = self._subject.agent.model.extract(earlier, step.turn.intent)
        found = [
            earlier.text[each.start : each.end] for each in entities if each.entity not in BUILT_IN_KINDS
        ]
        others = [each for each in found if not any(each in said or said in each for said in repeated)]
        return tuple(sorted({*repeated, *others}, key=earlier.text.index))


def _pause(earlier: Step, later: Step) -> float:
    return 0.0 if earlier.row.time is None or later.row.time is None else later.row.time - earlier.row.time


def _is_objection(step: Step) -> bool:
    return step.turn.intent in _OBJECTIONS


def _is_clear(step: Step) -> bool:
    return step.turn.understanding is not None and step.turn.understanding.intent.confidence >= _CLEAR


def _opens_with_correction(step: Step) -> bool:
    understanding = step.turn.understanding
    return understanding is not None and 0 < correction_end(understanding.utterance) <= _OPENING_LENGTH
