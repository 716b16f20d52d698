"""Moving each document to the merged topic that explains it best."""

import numpy as np
from scipy import sparse

from annai.topics.lda.compiling import Array
from annai.topics.refining.merging import membership

SMOOTHING = 0.2
_ROUNDS = 6
_ROWS_AT_ONCE = 50_000


def settle(presence: sparse.csr_matrix, groups: Array) -> Array:
    """Rounds of naive Bayes. A document's own words are left out of its group, or it would never leave."""
    count = groups.max() + 1
    for _ in range(_ROUNDS):
        table = group_words(presence, groups, count).T + SMOOTHING
        totals, sizes = table.sum(0), np.bincount(groups, minlength=count)
        with np.errstate(divide="ignore"):
            logs, priors = np.log(table / totals), np.log(sizes)
        moved = groups.copy()
        for start in range(0, len(groups), _ROWS_AT_ONCE):
            rows, own = presence[start : start + _ROWS_AT_ONCE], groups[start : start + _ROWS_AT_ONCE]
            lengths = np.diff(rows.indptr)
            others = np.log(table[rows.indices, np.repeat(own, lengths)] - 1)
            scores = rows @ logs
            scores[np.arange(len(own)), own] = np.add.reduceat(others, rows.indptr[:-1]) - lengths * np.log(
                totals[own] - lengths
            )
            moved[start : start + _ROWS_AT_ONCE] = (scores + priors).argmax(1)
        groups = moved
    return groups


def group_words(counts: sparse.csr_matrix, groups: Array, count: int | None = None) -> Array:
    """Groups × words: the counts of each group's documents."""
    return np.asarray((membership(groups, count).T.tocsr() @ counts).toarray(), float)
