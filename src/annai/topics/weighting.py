"""TF-IDF, and vectors of unit length."""

import numpy as np
from scipy import sparse

from annai.topics.lda.compiling import Array


def inverse_frequencies(counts: sparse.csr_matrix) -> Array:
    return np.asarray(np.log((counts.shape[0] + 1) / (counts.getnnz(0) + 0.5)))


def tf_idf(counts: sparse.csr_matrix, rarity_power: float = 1) -> sparse.csr_matrix:
    """Rows of unit length, in which a repeated word counts by its logarithm."""
    weights = counts.astype(np.float32)
    weights.data = (
        (1 + np.log(weights.data)) * inverse_frequencies(counts)[weights.indices] ** rarity_power
    ).astype(np.float32)
    weights.data /= np.repeat(np.sqrt(weights.power(2).sum(1).A1), np.diff(weights.indptr))
    return weights


def unit_rows(vectors: Array) -> Array:
    """A row of zeros stays as it is."""
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))
