"""Sweeps of collapsed Gibbs sampling. Compiled by numba.

A sweep takes the documents in batches. Within a batch, each document sees the word counts as they stood at
its start, with the document's own moves; all moves are then counted in. Documents in a batch are thus
independent, and a token's random number follows from its position, so it does not matter which thread takes
which. It also lets one thread work on several documents in turn, which hides each draw's latency.
"""

from typing import Any, NamedTuple

import numpy as np

from annai.topics.lda import machine as m
from annai.topics.lda.compiling import Array, aligned_zeros, compiled, inlined, size

_ONE, _ULP = np.float32(1), np.float32(2**-24)
_SPINS = 2000
_HELD = 3
"""Documents that a thread works on in turn."""
# A thread's scratch memory has these rows over topics, and then two for each document that it holds.
_INVERSES, _INVERSES_WITHOUT, _ALPHA, _SUMS, _SHARED_ROWS = range(5)


class Chain(NamedTuple):
    """The sampler's state. Rows over topics are padded to whole sets of lanes."""

    starts: Array
    """Where each document's tokens begin. None is empty."""
    words: Array
    """Each token's word, in order within a document, and one more so that there is always a next."""
    topics: Array
    batches: Array
    """The first document of each batch's share for each worker."""
    tables: Array
    """Copies × words × topics: counts plus the prior, without eta. Threads that share one slow each other."""
    totals: Array
    """Copies × topics: the sums of each table."""
    topic_count: int
    topic_at: Array
    """The topics in the order that a draw counts them in: down each lane, then across."""


class Teamwork(NamedTuple):
    arrivals: Array
    moves: Array
    """For the last two batches and each thread: word, old topic and new topic of the tokens that moved."""
    move_counts: Array


@compiled
def sweep(chain: Chain, team: Teamwork, thread: int, priors: Array, keys: Array) -> None:
    """One sweep for each (alpha, eta) and random key. Every thread of the team must call this."""
    threads, copies = team.move_counts.shape[1], len(chain.tables)
    table, totals = chain.tables[thread % copies], chain.totals[thread % copies]
    scratch = aligned_zeros(_SHARED_ROWS + 2 * _HELD, table.shape[1])
    awaited = side = 0
    for number in range(len(keys)):
        for share in range(thread, len(chain.batches) - 1, threads):
            moves, move_counts, side = team.moves[side], team.move_counts[side], 1 - side
            move_counts[thread] = _resample(
                chain, table, totals, scratch, share, priors[number], keys[number], moves[thread]
            )
            awaited = _meet(team.arrivals, awaited + threads)
            if thread < copies:
                _count_in(table, totals, moves, move_counts)
            if copies < threads:
                awaited = _meet(team.arrivals, awaited + threads)


@compiled
def _meet(arrivals: Array, awaited: int) -> int:
    m.count_up(arrivals)
    spins = 0
    while m.current(arrivals) < awaited:
        spins += 1
        if spins > _SPINS:
            m.give_way()
    return awaited


@compiled
def _count_in(table: Array, totals: Array, moves: Array, move_counts: Array) -> None:
    for thread in range(len(moves)):
        for index in range(size(move_counts[thread])):
            word, old, new = moves[thread, index, 0], moves[thread, index, 1], moves[thread, index, 2]
            table[word, old] -= _ONE
            table[word, new] += _ONE
            totals[old] -= 1
            totals[new] += 1


@compiled
def _resample(
    chain: Chain,
    table: Array,
    totals: Array,
    scratch: Array,
    share: int,
    prior: Array,
    key: int,
    moves: Array,
) -> int:
    """Draw a topic for each token of one thread's share of a batch. Returns how many moved."""
    starts, words, topics, batches, _, _, topic_count, topic_at = chain
    first, end = batches[share], batches[share + 1]
    alpha, eta = prior[0], prior[1]
    for topic in range(topic_count):
        scratch[_INVERSES, topic] = 1 / (totals[topic] + np.float64(eta) * len(table))
        scratch[_INVERSES_WITHOUT, topic] = 1 / (max(totals[topic] - 1, 0.0) + np.float64(eta) * len(table))
        scratch[_ALPHA, topic] = alpha
    width = table.shape[1]
    shared, word_rows, stride = m.address_of(scratch), m.address_of(table), width * m.FLOAT_BYTES
    # For each held document: its next token, its end, and where that token's word counts are.
    hands = np.zeros((_HELD, 3), np.int64)
    document, moved, idle = first, size(0), 0
    while idle < _HELD:
        idle = 0
        for hand in range(_HELD):
            token, source, row = hands[hand, 0], hands[hand, 2], size(_SHARED_ROWS + 2 * hand)
            own = shared + (_SHARED_ROWS + 2 * hand) * stride
            if token == hands[hand, 1]:
                if document == end:
                    idle += 1
                    continue
                token, hands[hand, 1] = starts[document], starts[document + 1]
                source = word_rows + words[size(token)] * stride
                document += 1
                for lane in range(0, width, m.WIDTH):
                    m.store(own, lane, m.load(shared + _ALPHA * stride, lane))
                for other in range(token, hands[hand, 1]):
                    scratch[row, topics[size(other)]] += _ONE
            word, following, old = words[size(token)], words[size(token + 1)], topics[size(token)]
            upcoming = word_rows + following * stride
            _weigh(shared, own, source, upcoming, width, old, eta)
            new = topics[size(token)] = topic_at[_draw(shared + _SUMS * stride, width, _uniform(key, token))]
            scratch[row, old] -= _ONE
            scratch[row, new] += _ONE
            scratch[row + size(1), new] += _ONE
            hands[hand, 0] = token + 1
            hands[hand, 2] = upcoming + (own + stride - upcoming) * (following == word)
            moves[moved, 0], moves[moved, 1], moves[moved, 2] = word, old, new
            moved += size(old != new)
    return int(moved)


@inlined
def _weigh(shared: int, own: int, source: int, upcoming: int, width: int, old: int, eta: float) -> None:
    """Sum each lane's weights, with the token's old topic counted out. Takes four addresses.

    `own` has the document's counts plus alpha, and then a copy of the word's counts for when it repeats.
    """
    stride = width * m.FLOAT_BYTES
    total, smoothing, one = m.spread(0), m.spread(eta), m.spread(1)
    for lane in range(0, width, m.WIDTH):
        m.prefetch(upcoming, lane)
        document, word = m.load(own, lane), m.load(source, lane)
        document = m.replaced(document, old - lane, m.subtract(document, one))
        word = m.replaced(word, old - lane, m.subtract(word, one))
        m.store(own + stride, lane, word)
        inverse = m.load(shared + _INVERSES * stride, lane)
        inverse = m.replaced(inverse, old - lane, m.load(shared + _INVERSES_WITHOUT * stride, lane))
        total = m.add(total, m.multiply(m.add(word, smoothing), m.multiply(document, inverse)))
        m.store(shared + _SUMS * stride, lane, total)


@inlined
def _draw(sums: int, width: int, chance: float) -> int:
    """How many topics come before the drawn one. Which wins cannot be predicted, so there is no branch."""
    across = m.running_sums(m.load(sums, width - m.WIDTH))
    limits = m.subtract(m.spread(m.last(across) * chance), m.shifted(across))
    passed = size(0)
    for lane in range(0, width, m.WIDTH):
        passed += size(m.count_at_most(m.load(sums, lane), limits))
    return int(passed)


@inlined
def _uniform(key: int, token: int) -> Any:
    """SplitMix64's number at this position."""
    bits = size(key) + size(token) * size(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> size(30))) * size(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> size(27))) * size(0x94D049BB133111EB)
    return np.float32(np.int32(bits >> size(40))) * _ULP
