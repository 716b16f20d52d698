"""The words that are frequent in a corpus and belong to none of its topics."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from annai.topics.lda.compiling import Array

_GENERAL = 0.4
"""A word is general when the topics explain it less than this share of what they explain on average."""
_MARGIN = 0.7
"""Above the threshold, the topics explain words less than this share of that average, on the whole."""


class StopList(NamedTuple):
    threshold: float
    """The share of documents that a stop word is above."""
    stopped: Array


def stop_above(threshold: float, shares: Array) -> StopList:
    return StopList(threshold, shares > threshold)


def choose_stop_list(presence: sparse.csr_matrix, mixtures: Array) -> StopList:
    """Given the mixtures of a trial fit. A word above the threshold is spared if it marks a topic."""
    holders = np.maximum(presence.getnnz(0), 1)
    shares = holders / presence.shape[0]
    # Knowing that a document has the word says -log(share) nats about it. How many are about its topics?
    about_topics = rel_entr(presence.T @ mixtures / holders[:, None], mixtures.mean(0)).sum(1)
    explained = np.divide(about_topics, -np.log(shares), out=np.zeros(len(shares)), where=shares < 1)
    mean = np.average(explained, weights=shares)
    # The threshold lies where words, from the most frequent down, stop being general on the whole.
    levels, level_of = np.unique(-shares, return_inverse=True)
    surplus = np.cumsum(np.append(0, np.bincount(level_of, shares * (_MARGIN * mean - explained))))
    threshold = float(-levels[surplus[:-1].argmax()])
    return StopList(threshold, (shares > threshold) & (explained < _GENERAL * mean))
