"""Pair precision and recall of subtopics, over the pages that have gold labels."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from annai.topics.counting import count_words
from annai.topics.lda.compiling import Array


class Pairs(NamedTuple):
    right: int
    joined: int
    gold: int


class PairScore(NamedTuple):
    """Macro figures are means over the sets of pages that were split; micro figures pool their pairs."""

    macro_precision: float
    macro_recall: float
    macro_f: float
    micro_precision: float
    micro_recall: float
    micro_f: float


class Gold:
    """Two pages belong together if they share a label."""

    def __init__(self, labels: Sequence[tuple[str, ...]]) -> None:
        self._rows = [row for row, own in enumerate(labels) if own]
        sizes = Counter(labels[row] for row in self._rows)
        kinds = {own: kind for kind, own in enumerate(sizes)}
        self._kinds = np.array([kinds[labels[row]] for row in self._rows], int)
        holders = count_words(sizes).matrix
        self._overlap = (holders @ holders.T).sign()
        self.pairs = self._shared(np.zeros(len(self._rows), int))

    def count(self, groups: Array) -> Pairs:
        sizes = np.bincount(groups[self._rows])
        return Pairs(self._shared(groups[self._rows]), int((sizes * (sizes - 1)).sum()) // 2, self.pairs)

    def _shared(self, groups: Array) -> int:
        if not self._rows:
            return 0
        cells = sparse.csr_matrix((np.ones(len(groups), int), (groups, self._kinds)))
        return int((cells @ self._overlap).multiply(cells).sum() - len(groups)) // 2


def pair_score(counts: Sequence[Pairs]) -> PairScore:
    def figures(right: float, joined: float, gold: float) -> tuple[float, float, float]:
        return right / joined if joined else 1.0, right / gold, 2 * right / (joined + gold)

    macro = np.mean([figures(*each) for each in counts], 0).tolist()
    return PairScore._make([*macro, *figures(*np.sum(counts, 0).tolist())])
