"""The topics of new documents, with the topics' words held fixed.

This is the sampler's update with expected counts in place of draws (CVB0, Asuncion et al. 2009). It has no
noise, so a document's mixture does not depend on a seed or on the documents beside it.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse

from annai.topics.lda import machine as m
from annai.topics.lda.compiling import Array, aligned_zeros, compiled, padded_zeros, size

_PASSES = 16
_LEAST_SHARE_WORDS = 2000


def probabilities_of(table: Array, eta: float, totals: Array) -> Array:
    """Words × topics, padded for `infer`: each word's probability in each topic. `totals` include eta."""
    probabilities = padded_zeros(*table.shape)
    inside = probabilities[:, : table.shape[1]]
    np.add(table, np.float32(eta), out=inside)
    inside /= totals.astype(np.float32)
    return probabilities


def infer(counts: sparse.csr_matrix, probabilities: Array, alpha: Array, workers: int) -> Array:
    """Documents × topics, each row summing to one."""
    mixtures = np.empty((counts.shape[0], len(alpha)), np.float32)
    arrays = counts.indptr.astype(np.int64), counts.indices.astype(np.uint32), counts.data.astype(np.float32)
    fixed = probabilities, alpha.astype(np.float32), mixtures
    shares = max(1, min(workers, counts.nnz // _LEAST_SHARE_WORDS))
    if shares == 1:
        _infer(0, len(mixtures), *arrays, *fixed)
        return mixtures
    bounds = [
        *np.searchsorted(counts.indptr, np.arange(shares) * counts.nnz // shares).tolist(),
        len(mixtures),
    ]
    with ThreadPoolExecutor(shares) as threads:
        list(threads.map(lambda first, end: _infer(first, end, *arrays, *fixed), bounds[:-1], bounds[1:]))
    return mixtures


@compiled
def _infer(
    first: int,
    end: int,
    starts: Array,
    words: Array,
    counts: Array,
    probabilities: Array,
    alpha: Array,
    mixtures: Array,
) -> None:
    width = probabilities.shape[1]
    longest = 0
    for document in range(first, end):
        longest = max(longest, starts[document + 1] - starts[document])
    # The document's counts plus alpha, a word's new weights, and then each word's shares of the topics.
    scratch = aligned_zeros(2 + longest, width)
    own, table, stride = m.address_of(scratch), m.address_of(probabilities), width * m.FLOAT_BYTES
    for document in range(first, end):
        start, length = starts[document], starts[document + 1] - starts[document]
        scratch[: 2 + length] = 0
        for topic in range(len(alpha)):
            scratch[0, topic] = alpha[topic]
        for _ in range(_PASSES):
            for index in range(length):
                word, shares = table + words[size(start + index)] * stride, own + (2 + index) * stride
                total = m.spread(0)
                for lane in range(0, width, m.WIDTH):
                    weights = m.multiply(
                        m.load(word, lane), m.subtract(m.load(own, lane), m.load(shares, lane))
                    )
                    m.store(own + stride, lane, weights)
                    total = m.add(total, weights)
                scale = m.spread(np.float32(1) / m.last(m.running_sums(total)))
                count = m.spread(counts[size(start + index)])
                for lane in range(0, width, m.WIDTH):
                    fresh = m.multiply(m.load(own + stride, lane), scale)
                    change = m.multiply(m.subtract(fresh, m.load(shares, lane)), count)
                    m.store(own, lane, m.add(m.load(own, lane), change))
                    m.store(shares, lane, fresh)
        mass = 0.0
        for topic in range(len(alpha)):
            scratch[0, topic] = max(scratch[0, topic], alpha[topic])  # rounding can take it below
            mass += scratch[0, topic]
        for topic in range(len(alpha)):
            mixtures[document, topic] = scratch[0, topic] / mass
