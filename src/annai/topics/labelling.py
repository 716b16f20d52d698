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
    best = present[np.argsort(-scores, kind="stable")[: 3 * count]]

    def is_inside(part: int, whole: int) -> bool:
        is_part = words[part] in words[whole] and part != whole and not words[whole].isascii()
        return is_part and bool(own[whole] >= _MOSTLY_INSIDE * own[part])

    return [words[part] for part in best if not any(is_inside(part, whole) for whole in best)][:count]


def excerpt(text: str, length: int) -> str:
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length and len(text) <= 4 * length else f"{line[:length]}…"
