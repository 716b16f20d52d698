"""The rows that are now answered otherwise than by the baseline, or than the log says."""

from collections import Counter
from typing import Any, get_args

from annai.agent.replay.counting import Earliest
from annai.agent.replay.outcomes import Change, Outcome, Verdict
from annai.errors import InputError

CHANGES_KEPT = 400
"""Of each verdict."""


class Changes:
    def __init__(self) -> None:
        self.compared = self._judged = 0
        self._kept: dict[str, Earliest[Outcome]] = {
            each: Earliest(CHANGES_KEPT) for each in get_args(Verdict)
        }
        self._moves: Counter[tuple[str, str]] = Counter()

    def add(self, outcome: Outcome, change: Change | None, *, is_judged: bool = False) -> None:
        self.compared += 1
        self._judged += is_judged
        if change:
            self._kept[change.verdict].add(outcome.line, outcome)
            if change.before.intent != outcome.answer.intent:
                self._moves[change.before.intent, outcome.answer.intent] += 1

    def as_json(self) -> dict[str, Any]:
        fixed, broken, other = (self._kept[each] for each in get_args(Verdict))
        return {
            "compared": self.compared,
            "judged": self._judged,
            "changed": fixed.total + broken.total + other.total,
            "fixed": fixed.total,
            "broken": broken.total,
            "moves": [
                {"from": old, "to": new, "rows": rows} for (old, new), rows in self._moves.most_common(20)
            ],
            "rows": [each.as_json() for kept in (broken, fixed, other) for each in kept.items()],
        }


def is_regression(summary: dict[str, Any], tolerance: int = 0) -> bool:
    """Whether a replay is worse than its baseline, or without one, than the logged results."""
    changes = summary["comparison"] or summary["logged"]
    if changes is None:
        raise InputError("the log holds no results to compare with; name a baseline with --against")
    return is_worse(changes, tolerance)


def is_worse(changes: dict[str, Any], tolerance: int) -> bool:
    """Whether more rows broke than were fixed. Where no label says which is which, any change counts."""
    loss: int = changes["broken"] - changes["fixed"] if changes["judged"] else changes["changed"]
    return loss > tolerance
