"""Summaries by LexRank: the sentences that are most like the others."""

import re
from collections.abc import Iterable

import numpy as np

from annai.topics.counting import count_words
from annai.topics.labelling import excerpt
from annai.topics.weighting import tf_idf

_SENTENCE_END = re.compile(r"(?<=[。！？])(?![」』）])|(?<=[a-z)\"][.!?])\s+(?=[A-Z])|\s*(?:\.\.\.|…|\n)+\s*")
_SENTENCES_PER_TEXT = 12
_LONGEST_SENTENCE = 240
_LEAST_WORDS = 3
_DAMPING = 0.85
_REDUNDANT = 0.5


def summarise(texts: Iterable[str], count: int = 3) -> list[str]:
    """The best first, and none that repeats an earlier one."""
    sentences = list(dict.fromkeys(sentence for text in texts for sentence in _opening(text)))
    counts = count_words(sentences).matrix
    is_full = counts.getnnz(1) >= _LEAST_WORDS
    rows = np.flatnonzero(is_full)
    if len(rows) < 2:
        return [sentences[row] for row in rows] or sentences[:1]
    vectors = tf_idf(counts[rows])
    cosines = (vectors @ vectors.T).toarray().astype(float)
    walk = cosines / cosines.sum(0)
    ranks = np.linalg.solve(np.eye(len(rows)) - _DAMPING * walk, np.ones(len(rows))).round(6)
    chosen: list[int] = []
    for row in np.argsort(-ranks, kind="stable"):
        if len(chosen) < count and (cosines[row, chosen] < _REDUNDANT).all():
            chosen.append(row)
    return [sentences[row] for row in rows[chosen]]


def _opening(text: str) -> list[str]:
    pieces = _SENTENCE_END.split(text[: _SENTENCES_PER_TEXT * _LONGEST_SENTENCE])
    return [excerpt(piece, _LONGEST_SENTENCE) for piece in pieces if piece.strip()][:_SENTENCES_PER_TEXT]
