"""The words that tell one group of documents from the rest."""

from collections.abc import Sequence

import numpy as np

from annai.topics.lda.compiling import Array

_MOSTLY_INSIDE = 0.6


def telling_words(own: Array, overall: Array, words: Sequence[str], count: int) -> list[str]:
    """By p(w|z) log(p(w|z) / p(w)), from counts or probabilities. A compound stands in for its parts."""
    present = np.flatnonzero(own)
    shares = own[present] / own.sum()
    # In a group that is the whole corpus no word stands out, and the frequent ones come first.
    scores = shares * (np.log(shares * overall.sum() / overall[present]) + 1e-3)
    return without_parts(present[np.argsort(-scores, kind="stable")[: 3 * count]], own, words)[:count]


def without_parts(ranked: Array, counts: Array, words: Sequence[str]) -> list[str]:
    """The ranked words, less those that mostly occur inside a compound among them."""
    listed = [
        (words[word], count) for word, count in zip(ranked.tolist(), counts[ranked].tolist(), strict=True)
    ]
    compounds = [(word, count) for word, count in listed if not word.isascii()]
    return [
        part
        for part, count in listed
        if not any(
            part in whole and part != whole and times >= _MOSTLY_INSIDE * count for whole, times in compounds
        )
    ]


def excerpt(text: str, length: int) -> str:
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length and len(text) <= 4 * length else f"{line[:length]}…"
