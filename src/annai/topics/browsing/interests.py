"""Readable words for what users and topics are about, from the directory's categories and titles."""

from collections import defaultdict
from itertools import count

import numpy as np
from scipy import sparse

from annai.topics.browsing.directory import Directory
from annai.topics.browsing.profiles import totals
from annai.topics.browsing.recommending import cells, row_tops
from annai.topics.lda.compiling import Array
from annai.topics.words import content_words

_PAGES = 40
_WORDS = 20
_LEVEL_DECAY = 0.6
# Levels that say how a directory is filed, and nothing of its subjects.
_FILING = frozenset(["Top", "World", "Japanese", "Regional"])


def interests_of(counts: sparse.csr_matrix, pages: Array, directory: Directory) -> list[dict[str, float]]:
    """For each row, words with weights that sum to one, heaviest first. The columns are of `pages`.

    They come from the row's largest pages. A word that every row has weighs less.
    """
    tops = row_tops(counts, _PAGES)
    rows, ranks = np.nonzero(tops >= 0)
    described, columns = np.unique(tops[rows, ranks], return_inverse=True)
    largest = sparse.csr_matrix(
        (cells(counts, tops)[rows, ranks], (rows, columns)), (len(tops), len(described))
    )
    labels, words = _labels(pages[described], directory)
    weights = (largest @ labels).sorted_indices()
    if not weights.nnz:
        return [{} for _ in tops]
    weights.data *= np.log1p(len(tops) / totals(weights.sign())[weights.indices])
    best = row_tops(weights, _WORDS)
    shares = cells(weights, best)
    shares /= np.maximum(shares.sum(1, keepdims=True), 1e-12)
    return [
        {words[word]: share for word, share in zip(own, own_shares, strict=True) if share}
        for own, own_shares in zip(best.tolist(), shares.round(4).tolist(), strict=True)
    ]


def _labels(pages: Array, directory: Directory) -> tuple[sparse.csr_matrix, list[str]]:
    """Pages × words."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    filed = directory.by_category.nodes[pages].astype(float)
    filed.data /= np.repeat(np.diff(filed.indptr), np.diff(filed.indptr))
    levels = [
        (node, numbers[name], _LEVEL_DECAY**height)
        for node in np.unique(filed.indices).tolist()
        for height, name in enumerate(reversed(_names(directory.categories[node])))
    ]
    titled = (content_words(title) if title else [] for title in directory.titles.gather(pages))
    titles = [(row, numbers[word], 1 / len(words)) for row, words in enumerate(titled) for word in words]
    by_category = filed @ _matrix(levels, (filed.shape[1], len(numbers)))
    return by_category + _matrix(titles, (len(pages), len(numbers))), list(numbers)


def _names(category: str) -> list[str]:
    """One Latin letter or digit is a level of an alphabetical index."""
    names = (level.replace("_", " ") for level in category.split("/") if level not in _FILING)
    return [name for name in names if len(name) > 1 or not name.isascii()]


def _matrix(entries: list[tuple[int, int, float]], shape: tuple[int, int]) -> sparse.csr_matrix:
    rows, columns, values = np.array(entries).reshape(-1, 3).T
    return sparse.csr_matrix((values, (rows.astype(int), columns.astype(int))), shape)
