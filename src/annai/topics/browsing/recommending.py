"""Recommenders. Each gives users × ranks of pages, with -1 where it has no more to offer."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from annai.topics.browsing.profiles import Profiles, totals
from annai.topics.lda.compiling import Array

_MOST_POOLED = 50_000
_SHORTLIST = 2
"""Candidates from each source, for each place in the list."""


class Weights(NamedTuple):
    """A page scores the user's own sessions with it, plus `strength` times its chance by the others'."""

    strength: float = 16
    topics: float = 0.5
    """The share of that chance that comes from the pages of the user's topics."""
    peers: float = 0.25
    """The share from all that users of those topics visit. The rest is popularity."""


POPULARITY = Weights(1e9, 0, 0)


class Candidates(NamedTuple):
    """Each is users × candidates."""

    pages: Array
    own: Array
    topics: Array
    peers: Array
    popular: Array

    def best(self, weights: Weights, top: int) -> Array:
        rest = 1 - weights.topics - weights.peers
        chances = weights.topics * self.topics + weights.peers * self.peers + rest * self.popular
        scores = np.where(self.pages < 0, -1, self.own + weights.strength * chances)
        return np.take_along_axis(self.pages, np.argsort(-scores, kind="stable")[:, :top], 1)


class Blend:
    """The default recommender. `visits` is users × pages before abstraction, so it can offer any page."""

    def __init__(self, visits: sparse.csr_matrix, profiles: Profiles, top: int) -> None:
        self._visits, self._mixtures, self._depth = visits, profiles.mixtures, _SHORTLIST * top
        self._popular = totals(visits) / visits.sum()
        self._tables = profiles.topics.T, _shares(visits.astype(np.float32).T @ profiles.mixtures)
        common = most_popular(visits, _MOST_POOLED)
        self._pools = [common[np.unique(_tops(table[common].T, self._depth))] for table in self._tables]
        self._most_popular = common[: self._depth]

    def candidates(self, users: Array) -> Candidates:
        visits, mixtures = self._visits[users], self._mixtures[users]
        lists = [row_tops(visits, self._depth), np.tile(self._most_popular, (len(users), 1))]
        for table, pool in zip(self._tables, self._pools, strict=True):
            lists.append(pool[_tops(mixtures @ table[pool].T, self._depth)])
        pages = np.sort(np.hstack(lists))
        pages[:, 1:][pages[:, 1:] == pages[:, :-1]] = -1
        popular = self._popular[pages]
        # Of a user with no match, only what is popular can be said.
        is_known = np.diff(visits.indptr)[:, None] > 0
        topics, peers = (
            np.where(is_known, np.einsum("uk,uck->uc", mixtures, table[pages]), popular)
            for table in self._tables
        )
        return Candidates(pages, cells(visits, pages), topics, peers, popular)


def most_popular(counts: sparse.csr_matrix, top: int) -> Array:
    return np.argsort(-totals(counts), kind="stable")[:top]


def same_topic(profiles: Profiles, top: int) -> Array:
    """The paper's recommender: the most visited pages among users with the same main topic."""
    main = profiles.main_topics
    groups = sparse.csr_matrix(main == np.arange(profiles.mixtures.shape[1])[:, None], dtype=np.int32)
    tops = np.vstack([row_tops(groups @ profiles.counts, top), np.full(top, -1)])
    return padded(tops, most_popular(profiles.counts, top))[main]


def row_tops(counts: sparse.csr_matrix, top: int) -> Array:
    """Each row's largest columns. Among equals, the column with the larger total comes first."""
    overall = totals(counts)
    tops = np.full((counts.shape[0], top), -1)
    for row, (start, end) in enumerate(zip(counts.indptr[:-1], counts.indptr[1:], strict=True)):
        columns, values = counts.indices[start:end], counts.data[start:end]
        if len(values) > top:
            is_near = values >= np.partition(values, -top)[-top]
            columns, values = columns[is_near], values[is_near]
        best = columns[np.lexsort((columns, -overall[columns], -values))[:top]]
        tops[row, : len(best)] = best
    return tops


def padded(lists: Array, spare: Array) -> Array:
    """The lists, with their empty places taken by those of `spare` that they lack."""
    for row in np.flatnonzero(lists[:, -1] < 0):
        own = lists[row][lists[row] >= 0]
        filled = np.concatenate([own, spare[~np.isin(spare, own)]])[: lists.shape[1]]
        lists[row, : len(filled)] = filled
    return lists


def cells(matrix: sparse.csr_matrix, columns: Array) -> Array:
    """Each row's values at its own `columns`, and 0 at -1."""
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    values = np.asarray(matrix[rows, columns.ravel()]).reshape(columns.shape)
    return np.where(columns < 0, 0, values)


def _tops(scores: Array, top: int) -> Array:
    """The columns of each row's largest scores, in no order."""
    return np.argpartition(-scores, min(top, scores.shape[1]) - 1)[:, :top]


def _shares(table: Array) -> Array:
    table /= table.sum(0)
    return table
