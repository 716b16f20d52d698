"""Word vectors as traits, so that a model needs neither the vectors nor gensim once it is trained."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from annai.corpora.word_vectors import read_vectors

_CLUSTERS = (50, 200, 800)
_AXES = 60
_STRONG = 1.4


def vector_traits(path: Path, seed: int) -> Iterator[tuple[str, str]]:
    """Each word with its cluster at three sizes, and the principal axes on which it stands out."""
    words, vectors = read_vectors(path)
    axes = PCA(min(_AXES, *vectors.shape), whiten=True, random_state=seed).fit_transform(normalize(vectors))
    for row, axis in zip(*np.nonzero(abs(axes) > _STRONG), strict=True):
        yield words[row], f"{'+' if axes[row, axis] > 0 else '-'}{axis}"
    for size in _CLUSTERS:
        clustering = MiniBatchKMeans(min(size, len(words)), n_init=1, batch_size=4096, random_state=seed)
        with warnings.catch_warnings(action="ignore"):  # of duplicate vectors
            clusters = clustering.fit_predict(normalize(axes))
        yield from ((word, f"{size}/{cluster}") for word, cluster in zip(words, clusters, strict=True))
