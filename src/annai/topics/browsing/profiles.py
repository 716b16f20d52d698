"""Users' topics, from the number of their sessions that kept each page."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from annai.topics.browsing.settings import BrowseSettings
from annai.topics.lda.compiling import Array
from annai.topics.lda.model import LDA

_MOST_TOKENS = 300_000
_MOST_PAGES = 20_000
_ETA = 0.01
_SWEEPS = 200
_FEWEST_SWEEPS = 60
_DRAWS = 10_000_000
"""Tokens times sweeps, beyond which a fit takes fewer sweeps."""


class Profiles(NamedTuple):
    counts: sparse.csr_matrix
    """Users × pages."""
    mixtures: Array
    """Users × topics."""
    topics: Array
    """Topics × pages, as probabilities."""

    @property
    def main_topics(self) -> Array:
        """-1 for a user with no match."""
        return np.where(np.diff(self.counts.indptr), self.mixtures.argmax(1), -1)


def user_counts(pages: sparse.csr_matrix, users: Array, chosen: Array, user_count: int) -> sparse.csr_matrix:
    """Users × pages: how many of the user's `chosen` sessions hold the page."""
    rows = np.flatnonzero(chosen)
    owners = sparse.csr_matrix((np.ones(len(rows), np.int32), (users[rows], rows)), (user_count, len(users)))
    return (owners @ pages).sorted_indices()


def totals(counts: sparse.csr_matrix) -> Array:
    return np.bincount(counts.indices, counts.data, counts.shape[1])


def fit_profiles(counts: sparse.csr_matrix, settings: BrowseSettings) -> Profiles:
    """In a large log, the rarest pages are taken to be alike in every topic."""
    overall = totals(counts)
    if settings.published or len(overall) <= _MOST_PAGES or overall.sum() <= _MOST_TOKENS:
        return Profiles(counts, *_fitted(counts, settings))
    common = np.sort(np.argsort(-overall, kind="stable")[:_MOST_PAGES])
    mixtures, topics = _fitted(counts[:, common], settings)
    shares = ((overall + _ETA) / (overall + _ETA).sum()).astype(np.float32)
    table = np.repeat(shares[:, None], settings.topics, 1)
    table[common] = topics.T * shares[common].sum()
    return Profiles(counts, mixtures, table.T)


def _fitted(counts: sparse.csr_matrix, settings: BrowseSettings) -> tuple[Array, Array]:
    """Mixtures and topics, the largest first. Topics may come from a sample; mixtures never do."""
    sample, sweeps = counts, _SWEEPS
    if not settings.published:
        if (tokens := int(counts.data.sum())) > _MOST_TOKENS:
            sample = counts.copy()
            sample.data = np.random.default_rng(settings.seed).binomial(counts.data, _MOST_TOKENS / tokens)
            sample.eliminate_zeros()
        sweeps = min(_SWEEPS, max(_FEWEST_SWEEPS, _DRAWS // tokens))
    alpha = 50 / settings.topics if settings.published else 0.1
    model = LDA(
        settings.topics, alpha=alpha, eta=_ETA, sweeps=sweeps, seed=settings.seed, workers=settings.workers
    )
    mixtures = model.fit(sample).transform(counts)
    order = np.argsort(-mixtures.sum(0), kind="stable")
    return mixtures[:, order], model.components_.T[:, order].T
