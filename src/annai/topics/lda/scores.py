"""How good a set of topics is, on documents that it was not fitted to."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from annai.topics.lda.compiling import Array, compiled, size


class Coherence(NamedTuple):
    """Mean NPMI over pairs of top words, from -1 (never in one document) to 1 (always together)."""

    mean: float
    by_topic: list[float]
    missing: list[str]
    """Top words that the documents lack. Their pairs are left out, and a topic with no pair scores 0."""


def coherence(counts: sparse.csr_matrix, tops: list[Array], words: list[str]) -> Coherence:
    holders = (counts > 0).astype(float).tocsc()
    total = counts.shape[0]
    scores, missing = [], set[str]()
    for top in tops:
        together = (holders[:, top].T @ holders[:, top]).toarray() / max(total, 1)
        alone = together.diagonal()
        missing.update(words[word] for word in top[alone == 0])
        first, second = np.nonzero(np.triu(np.outer(alone, alone), 1))
        joint = together[first, second]
        with np.errstate(divide="ignore", invalid="ignore"):
            npmi = np.log(joint / (alone[first] * alone[second])) / -np.log(joint)
        scores.append(float(np.select([joint == 0, joint == 1], [-1, 1], npmi).mean()) if len(joint) else 0.0)
    return Coherence(float(np.mean(scores)), scores, sorted(missing))


def halves(counts: sparse.csr_matrix) -> tuple[sparse.csr_matrix, sparse.csr_matrix]:
    """Each document's tokens dealt in turn into a half to infer its topics from, and a half to score."""
    ends = np.cumsum(counts.data, dtype=np.int64)
    seen, scored = counts.copy(), counts.copy()
    scored.data = (ends // 2 - (ends - counts.data) // 2).astype(counts.dtype)
    seen.data -= scored.data
    seen.eliminate_zeros()
    scored.eliminate_zeros()
    return seen, scored


def chances(counts: sparse.csr_matrix, mixtures: Array, probabilities: Array) -> Array:
    """The probability of each stored cell's word in its document. `probabilities` is words × topics."""
    return _chances(counts.indptr.astype(np.int64), counts.indices.astype(np.uint32), mixtures, probabilities)


@compiled
def _chances(starts: Array, words: Array, mixtures: Array, probabilities: Array) -> Array:
    found = np.zeros(len(words))
    for document in range(len(mixtures)):
        for cell in range(size(starts[document]), size(starts[document + 1])):
            chance = 0.0
            for topic in range(mixtures.shape[1]):
                chance += mixtures[document, topic] * probabilities[words[cell], topic]
            found[cell] = chance
    return found
