"""A Gibbs chain from its random start to its last sweep, on all cores."""

from collections.abc import Callable
from threading import Thread
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import gammaln

from annai.topics.lda.compiling import Array, padded_zeros
from annai.topics.lda.machine import WIDTH
from annai.topics.lda.sweeping import Chain, Teamwork, sweep

_BATCHES = 64
_MOST_BATCH_TOKENS = 100_000
_LEAST_SHARE_TOKENS = 500
"""A thread with less to do in a batch would mostly wait."""
_MOST_COPIED_CELLS = 100_000_000
_WORK_BETWEEN_REPORTS = 2e9
_ANNEALED_SHARE = 0.75
_WARM_ETA = 0.3, 0.1
"""From and to, in mean counts of a word in a topic."""
_WARM_ALPHA = 0.5
"""In mean counts of a topic in a document."""


class Sample(NamedTuple):
    table: Array
    """Words × topics: counts plus the prior."""
    documents: sparse.csr_matrix
    """Documents × topics: counts."""
    words: sparse.csr_matrix
    """Words × topics: counts."""
    log_likelihood: float
    """Of the words and their topics, for each token."""


def sample(
    counts: sparse.csr_matrix,
    topic_count: int,
    alpha: float,
    eta: float,
    prior: Array | None,
    *,
    sweeps: int,
    seed: int,
    workers: int,
    on_sweep: Callable[[int], None] = lambda done: None,
) -> Sample:
    """`prior` is words × topics. `on_sweep` hears how many sweeps are done, about twice a second."""
    random = np.random.default_rng(seed)
    order = random.permutation(np.flatnonzero(np.diff(counts.indptr)))
    chain, shares = _start(counts[order], topic_count, prior, random, workers)
    tokens = len(chain.topics)
    priors = np.full((sweeps, 2), (alpha, eta), np.float32)
    if prior is None:
        _warm_up(priors, tokens / topic_count / len(order), tokens / topic_count / counts.shape[1])
    keys = random.integers(2**63, size=sweeps)
    moves = np.zeros((2, shares, np.diff(chain.starts[chain.batches]).max() + 1, 3), np.uint32)
    step = max(1, int(_WORK_BETWEEN_REPORTS / (tokens * (topic_count + 50))))
    for done in range(0, sweeps, step):
        team = Teamwork(np.zeros(WIDTH, np.int64), moves, np.zeros((2, shares), int))
        _together(chain, team, priors[done : done + step], keys[done : done + step])
        on_sweep(min(done + step, sweeps))
    owners = np.repeat(order.astype(np.int32), np.diff(chain.starts))
    documents = _tally(owners, chain.topics, (counts.shape[0], topic_count))
    words = _tally(chain.words[:-1], chain.topics, (counts.shape[1], topic_count))
    likelihood = _log_likelihood(documents, words, alpha, eta, prior)
    return Sample(chain.tables[0, :, :topic_count], documents, words, likelihood / tokens)


def _together(chain: Chain, team: Teamwork, priors: Array, keys: Array) -> None:
    sweep(chain, team, 0, priors[:0], keys[:0])  # compiles, where Ctrl-C leaves no thread waiting
    others = [
        Thread(target=sweep, args=(chain, team, thread, priors, keys), daemon=True)
        for thread in range(1, team.move_counts.shape[1])
    ]
    for other in others:
        other.start()
    sweep(chain, team, 0, priors, keys)
    for other in others:
        other.join()


def _start(
    counts: sparse.csr_matrix,
    topic_count: int,
    prior: Array | None,
    random: np.random.Generator,
    workers: int,
) -> tuple[Chain, int]:
    """The chain, and how many threads it is laid out for."""
    words = np.repeat(counts.indices.astype(np.uint32), counts.data)
    starts = np.concatenate([[0], np.cumsum(counts.data, dtype=np.int64)])[counts.indptr]
    tokens = len(words)
    topics = random.integers(topic_count, size=tokens, dtype=np.uint16)
    batches = max(_BATCHES, tokens // _MOST_BATCH_TOKENS)
    shares = max(1, min(workers, tokens // (batches * _LEAST_SHARE_TOKENS)))
    copies = max(1, min(shares, _MOST_COPIED_CELLS // (counts.shape[1] * topic_count)))
    tables = padded_zeros(copies * counts.shape[1], topic_count).reshape(copies, counts.shape[1], -1)
    table = tables[0]
    if prior is not None:
        table[:, :topic_count] = prior
    totals = np.tile(table.sum(0, dtype=float) + np.bincount(topics, minlength=table.shape[1]), (copies, 1))
    np.add.at(table.reshape(-1), words.astype(np.intp) * table.shape[1] + topics, np.float32(1))
    tables[1:] = table
    bounds = np.searchsorted(starts, np.arange(batches * shares + 1) * tokens // (batches * shares))
    words = np.append(words, words[:1])
    return Chain(starts, words, topics, bounds, tables, totals, topic_count, _order(topic_count)), shares


def _order(topic_count: int) -> Array:
    """Rounding can land a draw on padding or past the end. It then goes to the topic before."""
    slots = np.append(np.arange(topic_count + -topic_count % WIDTH).reshape(-1, WIDTH).T, topic_count)
    return slots[np.maximum.accumulate(np.arange(len(slots)) * (slots < topic_count))].astype(np.uint16)


def _warm_up(priors: Array, document_mean: float, word_mean: float) -> None:
    """Small priors keep a word in the topics where it began, so the early sweeps have larger ones."""
    warm = int(len(priors) * _ANNEALED_SHARE)
    alpha, eta = priors[0].tolist()
    ends = [(min(_WARM_ALPHA * document_mean, 1) / alpha, 1), np.multiply(_WARM_ETA, word_mean / eta)]
    for column, factors in enumerate(ends):
        first, last = np.maximum(factors, 1)
        # Rounded, since the last digits of a power differ between processors.
        priors[:warm, column] *= np.geomspace(first, last, warm).round(2)


def _tally(rows: Array, topics: Array, shape: tuple[int, ...]) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(rows), np.int32), (rows, topics)), shape=shape)


def _log_likelihood(
    documents: sparse.csr_matrix, words: sparse.csr_matrix, alpha: float, eta: float, prior: Array | None
) -> float:
    def rising(start: Array | float, count: Array) -> float:
        return float((gammaln(start + count) - gammaln(start)).sum())

    cells = words.tocoo()
    before = eta if prior is None else eta + prior[cells.row, cells.col].astype(float)
    mass = eta * words.shape[0] + (0 if prior is None else prior.sum(0, dtype=float))
    return (
        rising(alpha, documents.data)
        - rising(alpha * documents.shape[1], documents.sum(1).A1)
        + rising(before, cells.data)
        - rising(mass, words.sum(0).A1)
    )
