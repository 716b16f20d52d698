"""Word vectors as traits, so that a model needs neither the vectors nor gensim once it is trained."""

import gzip
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.cluster import MiniBatchKMeans
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from annai.errors import DataError, ModelError
from annai.nlu.encoder import Floats

MOST_WORDS = 200_000
"""Vector files list the most frequent words first, and only so many are read."""

_CLUSTERS = (50, 200, 800)
_AXES = 60
_STRONG = 1.4


def vector_traits(path: Path, seed: int) -> Iterator[tuple[str, str]]:
    """Each word with its cluster at three sizes, and the principal axes on which it stands out."""
    words, vectors = _read(path)
    axes = PCA(min(_AXES, *vectors.shape), whiten=True, random_state=seed).fit_transform(normalize(vectors))
    for row, axis in zip(*np.nonzero(abs(axes) > _STRONG), strict=True):
        yield words[row], f"{'+' if axes[row, axis] > 0 else '-'}{axis}"
    for size in _CLUSTERS:
        clustering = MiniBatchKMeans(min(size, len(words)), n_init=1, batch_size=4096, random_state=seed)
        with warnings.catch_warnings(action="ignore"):  # of duplicate vectors
            clusters = clustering.fit_predict(normalize(axes))
        yield from ((word, f"{size}/{cluster}") for word, cluster in zip(words, clusters, strict=True))


def _read(path: Path) -> tuple[list[str], Floats]:
    try:
        from gensim import models, utils
    except ImportError as error:
        raise ModelError("word vectors need gensim; install it with: pip install 'annai[vectors]'") from error
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            head = file.read(4096)
        first_line, _, rest = head.partition(b"\n")
        if head.startswith(b"\x80"):
            saved = utils.SaveLoad.load(str(path))
            keyed = getattr(saved, "wv", saved)
        elif head.startswith((793712314).to_bytes(4, "little")):  # fastText's magic number
            keyed = models.fasttext.load_facebook_vectors(str(path))
        else:
            keyed = models.KeyedVectors.load_word2vec_format(
                str(path),
                binary=len(first_line.split()) == 2
                and bool(rest[:200].partition(b"\n")[0].partition(b" ")[2].strip(b"0123456789.eE+- \r")),
                no_header=len(first_line.split()) > 2,
                limit=MOST_WORDS,
            )
        return [str(word) for word in keyed.index_to_key[:MOST_WORDS]], keyed.vectors[:MOST_WORDS]
    except Exception as error:  # gensim lets any low-level error out
        raise DataError(
            path, f"cannot be read as word vectors ({error}); give a gensim or word2vec file"
        ) from error
