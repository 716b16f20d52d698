"""Groups of pages at any threshold of similarity."""

from typing import Literal

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from annai.topics.lda.compiling import Array

Link = Literal["average", "connected"]

THRESHOLDS = [round(step / 50 - 1, 2) for step in range(101)]


class Links:
    def __init__(self, similarity: Array, link: Link, stand_ins: Array) -> None:
        """`similarity` is between some pages, and `stand_ins` gives every page the one that it follows."""
        # Rounded, since the last digits of a matrix product differ between processors.
        self._pairs = squareform(similarity, checks=False).clip(-1, 1).round(5)
        self._stand_ins = stand_ins
        method = "single" if link == "connected" else "average"
        self._tree = hierarchy.linkage(1 - self._pairs, method) if len(self._pairs) else None

    def groups_at(self, threshold: float) -> Array:
        """Each page's group, when pages or groups that reach the threshold are joined."""
        if self._tree is None:
            return self._stand_ins
        return np.asarray(hierarchy.fcluster(self._tree, 1 - threshold + 1e-9, "distance")[self._stand_ins])

    def own_threshold(self, unrelated: float | None) -> float:
        """The one that joins the most pairs that are unusually alike, and the fewest others.

        That is a standard deviation above the similarity of `unrelated` pages, by default the mean.
        """
        if self._tree is None:
            return 0
        bar = min((unrelated or self._pairs.mean()) + self._pairs.std(), THRESHOLDS[-3])
        joined_at = np.searchsorted(THRESHOLDS, 1 - hierarchy.cophenet(self._tree) + 1e-9, "right") - 1
        gains = np.bincount(joined_at, self._pairs - bar, len(THRESHOLDS))[::-1].cumsum()[::-1].round(6)
        return min(np.compress(gains == gains.max(), THRESHOLDS).tolist(), key=lambda each: abs(each - bar))  # type: ignore[no-any-return]
