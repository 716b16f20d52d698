"""What is said more than it used to be."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import kl_div

from annai.topics.grave import is_grave
from annai.topics.labelling import telling_words, without_parts
from annai.topics.lda.compiling import Array

_HOT_WORDS = 10
_HOT_TOPICS = 5
_TOPIC_WORDS = 6
_RISEN_WORDS = 2000
_GRAVE_SHARE, _LEAST_GRAVE_POSTS = 0.2, 2
_FLOOR = 1.0
"""Added to what is expected of a word, so that a few posts with a new one are no surprise."""


def hot_words(counts: Array, expected: Array, words: Sequence[str]) -> list[str]:
    """The largest surprise first."""
    return without_parts(_surprising(counts, expected)[: 3 * _HOT_WORDS], counts, words)[:_HOT_WORDS]


def risen(
    posts: sparse.csr_matrix, expected: Array, words: Sequence[str]
) -> dict[str, tuple[int, float, bool]]:
    """Each with its count, what was expected, and whether it rose in posts about something grave."""
    counts = posts.getnnz(0)
    best = _surprising(counts, expected)[:_RISEN_WORDS]
    is_grave_word = np.zeros(len(words), np.int32)
    is_grave_word[best] = [is_grave(words[word]) for word in best.tolist()]
    in_grave_posts = posts.T @ np.sign(posts @ is_grave_word)
    is_tainted = in_grave_posts >= np.maximum(_GRAVE_SHARE * counts, _LEAST_GRAVE_POSTS)
    return {
        words[word]: (int(counts[word]), round(float(expected[word]), 3), bool(is_tainted[word]))
        for word in best.tolist()
    }


def _surprising(counts: Array, expected: Array) -> Array:
    """The words whose counts are above what was expected, by their Poisson deviance."""
    above = np.flatnonzero(counts > expected + _FLOOR)
    return above[np.argsort(-kl_div(counts[above], expected[above] + _FLOOR).round(6), kind="stable")]


def hot_topics(
    counts: sparse.csr_matrix, prior: Array, totals: Array, words: Sequence[str], *, by_volume: bool
) -> list[dict[str, Any]]:
    """By each topic's KL divergence from what it was before the period. `counts` is words × topics."""
    cells, added = counts.tocoo(), counts.sum(0).A1
    before, after = prior[cells.row, cells.col] / totals[cells.col], totals + added
    now = (prior[cells.row, cells.col] + cells.data) / after[cells.col]
    shrunk = np.log(totals / after)  # the log ratio of every word that the period did not add to
    terms = np.bincount(cells.col, now * (np.log(now / before) - shrunk[cells.col]), len(totals))
    divergences = terms + shrunk
    # A large topic hardly moves, whatever happens, and a small one moves with every post.
    scores = (divergences * after / added.sum() if by_volume else divergences).round(6)
    hot = []
    ranked = np.argsort(-scores, kind="stable")
    for topic in ranked[added[ranked] > 0][:_HOT_TOPICS].tolist():
        own = counts[:, topic].toarray().ravel()
        leading = telling_words(own, prior[:, topic].astype(float) + own, words, _TOPIC_WORDS)
        hot.append({"topic": topic, "score": round(float(scores[topic]), 4), "words": leading})
    return hot
