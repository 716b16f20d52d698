"""The forms that a corpus may take, each as a matrix of counts."""

from array import array
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from annai.errors import InputError
from annai.topics.counting import Counts, count_words

Corpus = Any
"""Texts, lists of words, a gensim corpus, or a scipy or numpy matrix of documents × words."""

MAX_TOKENS = 2_000_000_000


def read_corpus(corpus: Corpus, *, predicates: bool, workers: int | None) -> Counts | sparse.csr_matrix:
    """Only a corpus that spells its words gives `Counts`. It is read once, so it may be a generator."""
    if isinstance(corpus, Counts):
        return corpus
    if isinstance(corpus, str | bytes):
        raise InputError("a corpus is a list of texts; put a single text in a list")
    if sparse.issparse(corpus):
        return _checked(sparse.csr_matrix(corpus))
    if getattr(corpus, "ndim", 1) == 2:
        if (dense := np.asarray(corpus)).dtype.kind not in "biuf":
            raise InputError("a table of texts is not a corpus; give its one column of text")
        return _checked(sparse.csr_matrix(dense))
    documents, opening = iter(corpus), []
    try:
        for document in documents:
            opening.append(document)
            if len(document):
                break
        if opening and len(opening[-1]) and not isinstance(next(iter(opening[-1])), str):
            return _checked(_from_bags(chain(opening, documents)))
        return count_words(chain(opening, documents), predicates=predicates, workers=workers)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"each document must be a text, a list of words or a list of (word id, count) ({error})"
        ) from error


def _from_bags(bags: Iterator[Iterable[tuple[int, float]]]) -> sparse.csr_matrix:
    indices, data, starts = array("I"), array("d"), array("q", [0])
    for bag in bags:
        for word, count in bag:
            indices.append(word)
            data.append(count)
        starts.append(len(indices))
    return sparse.csr_matrix((data, indices, starts), shape=(len(starts) - 1, max(indices) + 1))


def _checked(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    """A copy, with whole counts and each document's words in order."""
    if not np.all((matrix.data >= 0) & (matrix.data == np.floor(matrix.data))):
        raise InputError(
            "counts must be whole numbers, and not negative; give raw counts, not TF-IDF weights"
        )
    if matrix.data.sum(dtype=float) > MAX_TOKENS:
        raise InputError(f"the corpus has over {MAX_TOKENS:,} tokens; fit on a sample of it")
    counts = matrix.astype(np.int32)
    counts.sum_duplicates()
    counts.eliminate_zeros()
    return counts
