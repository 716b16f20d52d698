"""The six types of the paper's log analysis."""

from collections.abc import Collection, Sequence
from enum import IntEnum

from annai.agent.conversation import Choice, Confirmation
from annai.agent.policy import AFFIRM, CHOOSE, CONVERSATIONAL
from annai.agent.replay.rows import Label
from annai.agent.replay.steps import Heard, Step
from annai.nlu.normalize import key_of


class Type(IntEnum):
    RIGHT = 1
    TASK_WRONG = 2
    QUERY_WRONG = 3
    BOTH_WRONG = 4
    NO_SUCH_TASK = 5
    RECOGNITION_ERROR = 6

    @property
    def description(self) -> str:
        return "task and query right" if self is Type.RIGHT else self.name.lower().replace("_", " ")

    @property
    def in_scope(self) -> bool:
        return self < Type.NO_SUCH_TASK

    @property
    def has_right_task(self) -> bool:
        return self in (Type.RIGHT, Type.QUERY_WRONG)


def type_of(step: Step, label: Label, in_scope: Collection[str]) -> Type:
    if label.asr_error:
        return Type.RECOGNITION_ERROR
    if label.intent not in in_scope:
        return Type.NO_SUCH_TASK
    is_unjudged = label.queries is None or label.intent in CONVERSATIONAL
    queries_match = is_unjudged or _match(label.queries or (), step.heard)
    if _is_taken_as(step, label.intent):
        return Type.RIGHT if queries_match else Type.QUERY_WRONG
    return Type.TASK_WRONG if queries_match else Type.BOTH_WRONG


def merit(step: Step, label: Label, in_scope: Collection[str]) -> int:
    """Ranks two agents' answers to one row: 2 is right, 1 has only the task right, and 0 is wrong."""
    kind = type_of(step, label, in_scope)
    if kind.in_scope:
        return {Type.RIGHT: 2, Type.QUERY_WRONG: 1}.get(kind, 0)
    return 2 if step.task in (None, label.intent) else 0


def _is_taken_as(step: Step, intent: str) -> bool:
    """A 「はい」 that confirms a task may be labelled with the task or as `affirm`; likewise a choice."""
    turn, question = step.turn, step.question
    if turn.intent == intent:
        return True
    if intent not in CONVERSATIONAL or turn.call is None or turn.understanding is None:
        return False
    return (
        turn.understanding.intent.name == intent
        or (intent == AFFIRM and isinstance(question, Confirmation) and turn.call.confirmed)
        or (intent == CHOOSE and isinstance(question, Choice) and question.holds(turn.call))
    )


def _match(gold: Sequence[str], heard: Sequence[Heard]) -> bool:
    """Whether each gold query was heard, by surface or canonical value, and nothing else that counts."""
    left = sorted(heard, key=lambda each: not each.counts)
    for wanted in map(key_of, gold):
        found = (each for each in left if wanted in (key_of(each.surface), key_of(str(each.query.value))))
        if (match := next(found, None)) is None:
            return False
        left.remove(match)
    return not any(each.counts for each in left)
