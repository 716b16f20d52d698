"""The figures of a labelled log."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any

from annai.agent.replay.counting import Earliest
from annai.agent.replay.judging import Type
from annai.agent.replay.outcomes import Outcome
from annai.agent.replay.rows import Label
from annai.agent.replay.subject import Subject
from annai.nlu import FALLBACK

REJECTED = "(rejected)"
ERRORS_KEPT = 400
"""Of each type."""

_THRESHOLD_STEPS = 50
_UNKNOWN_NAMES_KEPT = 200
_MISSPELLING = 0.85
_Cell = tuple[str, str]


class Scores:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._has_queries = False
        self._types: Counter[Type] = Counter()
        self._triggered: Counter[Type] = Counter()
        self._by_task: dict[str, Counter[Type]] = defaultdict(Counter)
        self._confusion: dict[str, Counter[str]] = defaultdict(Counter)
        self._unknown: Counter[str] = Counter()
        self._errors: dict[Type, Earliest[tuple[Outcome, _Cell]]] = defaultdict(lambda: Earliest(ERRORS_KEPT))
        # Rows under the highest threshold that lets them through.
        self._passing: dict[str, Counter[int]] = defaultdict(Counter)

    def add(self, outcome: Outcome) -> None:
        label, kind = outcome.label, outcome.type
        if label is None or kind is None:
            return
        self._types[kind] += 1
        self._has_queries |= bool(label.queries)
        gold, taken = self._cell(outcome, label, kind)
        self._confusion[gold][taken] += 1
        if kind.in_scope:
            self._by_task[label.intent][kind] += 1
        else:
            self._triggered[kind] += outcome.task is not None
        if kind is Type.NO_SUCH_TASK and (
            label.intent in self._unknown or len(self._unknown) < _UNKNOWN_NAMES_KEPT
        ):
            self._unknown[label.intent] += 1
        if kind is not Type.RIGHT and (kind.in_scope or outcome.task):
            self._errors[kind].add(outcome.line, (outcome, (gold, taken)))
        self._add_to_curve(outcome, label, kind)

    def _cell(self, outcome: Outcome, label: Label, kind: Type) -> _Cell:
        """The row and the column of the confusion matrix."""
        if not kind.in_scope:
            return f"({kind.description})", outcome.task or REJECTED
        intent = label.intent if kind.has_right_task else outcome.answer.intent
        return label.intent, intent if intent in self._subject.in_scope else REJECTED

    def _add_to_curve(self, outcome: Outcome, label: Label, kind: Type) -> None:
        """No threshold stops a message that the runtime reads in context."""
        by_context = outcome.is_answer or outcome.answer.intent not in (outcome.best, FALLBACK)
        intent = outcome.answer.intent if by_context else outcome.best
        step = _THRESHOLD_STEPS if by_context else int(outcome.answer.confidence * _THRESHOLD_STEPS)
        if kind.in_scope and (kind.has_right_task or intent == label.intent):
            self._passing["right"][step] += 1
        elif intent in self._subject.real_tasks:
            self._passing["wrong" if kind.in_scope else "triggered"][step] += 1

    def notes(self) -> Iterator[str]:
        """Signs that the labels do not say what was meant."""
        if self._types[Type.QUERY_WRONG] and not self._has_queries:
            yield "Every row's queries are empty. If they were not labelled, remove the column."
        known = sorted(self._subject.in_scope)
        for name in sorted(self._unknown.keys() - self._subject.tasks.keys()):
            for intent in get_close_matches(name, known, 1, _MISSPELLING):
                yield f"The agent has no intent {name}, so its rows are of type 5. Is {intent} meant?"

    def as_json(self) -> dict[str, Any]:
        types = self._types
        errors = sorted(
            (each for kept in self._errors.values() for each in kept.items()), key=lambda each: each[0].line
        )
        return {
            "labelled": types.total(),
            "types": _by_number(types, list(Type)),
            **_accuracies(types),
            "out_of_scope": {
                str(kind.value): {
                    "rejected": types[kind] - self._triggered[kind],
                    "triggered": self._triggered[kind],
                }
                for kind in Type
                if not kind.in_scope
            },
            "per_task": {
                intent: {
                    "rows": counts.total(),
                    "types": _by_number(counts, [kind for kind in Type if kind.in_scope]),
                    **_accuracies(counts),
                }
                for intent, counts in sorted(self._by_task.items())
            },
            "no_such_task": dict(self._unknown.most_common()),
            "confusion": {gold: dict(sorted(row.items())) for gold, row in sorted(self._confusion.items())},
            "threshold": self._subject.agent.model.rejection.threshold,
            "threshold_curve": self._curve() if types else [],
            "error_count": sum(kept.total for kept in self._errors.values()),
            "errors": [each.as_json() | {"cell": cell} for each, cell in errors],
        }

    def _curve(self) -> list[dict[str, float | None]]:
        inside = sum(count for kind, count in self._types.items() if kind.in_scope)
        totals = {"right": inside, "wrong": inside, "triggered": self._types.total() - inside}
        return [
            {"threshold": step / _THRESHOLD_STEPS}
            | {
                name: _share(sum(count for last, count in self._passing[name].items() if last >= step), total)
                for name, total in totals.items()
            }
            for step in range(_THRESHOLD_STEPS + 1)
        ]


def _by_number(counts: Counter[Type], kinds: Collection[Type]) -> dict[str, int]:
    return {str(kind.value): counts[kind] for kind in kinds}


def _accuracies(counts: Counter[Type]) -> dict[str, float | None]:
    """The paper's task accuracy leaves out the rows whose query was wrong; intent accuracy has them all."""
    right, task_wrong, query_wrong, both_wrong = (counts[kind] for kind in Type if kind.in_scope)
    return {
        "task_accuracy": _share(right, right + task_wrong),
        "intent_accuracy": _share(right + query_wrong, right + task_wrong + query_wrong + both_wrong),
    }


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
