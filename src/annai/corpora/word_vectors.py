"""Files of word vectors: gensim's, word2vec's and fastText's."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annai.errors import DataError, MissingExtraError

MOST_WORDS = 200_000
"""Vector files list the most frequent words first, and only so many are read."""


def read_vectors(path: Path) -> tuple[list[str], NDArray[np.float32]]:
    try:
        from gensim import models, utils
    except ImportError as error:
        raise MissingExtraError("reading word vectors", "vectors") from error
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
