"""PLSA, fitted by EM to a salience vector for each sentence."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Array = NDArray[np.float64]

_STARTS = 5
_TRIAL_STEPS = 20
_FURTHER_STEPS = 80
_FLOOR = 1e-30


class Plsa(NamedTuple):
    mixtures: Array
    """p(z | sentence), a row for each sentence."""
    words: Array
    """p(w | z), a row for each topic."""
    shares: Array
    """p(z)."""


class _Fit(NamedTuple):
    likelihood: float
    mixtures: Array
    words: Array


def fit_plsa(saliences: sparse.csr_array, topics: int, seed: int) -> Plsa:
    """The likeliest of a few starts, with the topics in the order in which they come up."""
    random = np.random.default_rng(seed)
    sentences, words = saliences.shape
    starts = (
        _Fit(0.0, np.ones((topics, sentences)), random.dirichlet(np.ones(words), topics))
        for _ in range(_STARTS)
    )
    best = max(
        (_improved(saliences, start, _TRIAL_STEPS) for start in starts), key=lambda fit: fit.likelihood
    )
    best = _improved(saliences, best, _FURTHER_STEPS)
    mass = saliences.sum(axis=1)
    weighted = best.mixtures * mass + _FLOOR
    shares = weighted.sum(axis=1) / weighted.sum()
    order = np.argsort(weighted @ np.arange(sentences) / weighted.sum(axis=1), kind="stable")
    # A sentence with no salient word says nothing, so it gets p(z).
    mixtures = np.where(mass > 0, best.mixtures, shares[:, None])
    return Plsa(mixtures[order].T, best.words[order], shares[order])


def _improved(saliences: sparse.csr_array, fit: _Fit, steps: int) -> _Fit:
    _, mixtures, words = fit
    lengths = np.diff(saliences.indptr)
    ratios = saliences.copy()
    for _ in range(steps):
        expected = np.zeros(saliences.nnz)
        for in_sentences, in_words in zip(mixtures, words, strict=True):
            expected += np.repeat(in_sentences, lengths) * in_words.take(saliences.indices)
        ratios.data = saliences.data / expected
        mixtures, words = mixtures * (ratios @ words.T).T + _FLOOR, words * (mixtures @ ratios) + _FLOOR
        mixtures /= mixtures.sum(axis=0)
        words /= words.sum(axis=1, keepdims=True)
    return _Fit(float(np.sum(saliences.data * np.log(expected))), mixtures, words)
