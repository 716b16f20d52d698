"""Users' topics, from the number of their sessions that kept each page."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from annai.topics.browsing.settings import BrowseSettings
from annai.topics.lda.compiling import Array
from annai.topics.lda.model import LDA

_MOST_TOKENS = 300_000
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


def fit_profiles(counts: sparse.csr_matrix, settings: BrowseSettings) -> Profiles:
    """A large log's topics are fitted on a sample of its counts. Each user's mixture is of all their own."""
    sample, sweeps = counts, _SWEEPS
    if not settings.published:
        if (tokens := int(counts.sum())) > _MOST_TOKENS:
            sample = counts.copy()
            sample.data = np.random.default_rng(settings.seed).binomial(counts.data, _MOST_TOKENS / tokens)
            sample.eliminate_zeros()
        sweeps = min(_SWEEPS, max(_FEWEST_SWEEPS, _DRAWS // tokens))
    alpha = 50 / settings.topics if settings.published else 0.1
    model = LDA(settings.topics, alpha=alpha, sweeps=sweeps, seed=settings.seed, workers=settings.workers)
    model.fit(sample)
    mixtures = model.transform(counts)
    order = np.argsort(-mixtures.sum(0), kind="stable")
    return Profiles(counts, mixtures[:, order], model.components_.T[:, order].T)
