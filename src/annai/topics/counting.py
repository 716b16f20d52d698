"""Texts as a matrix of word counts, made on all cores."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from annai.topics.spreading import spread
from annai.topics.words import content_words

Text = str | Sequence[str]
"""A text, or the words that it has been cut into."""

_CHUNK_LENGTH = 100_000
_CHUNKS_WORTH_WORKERS = 12


class Counts(NamedTuple):
    matrix: sparse.csr_matrix
    """Documents × words."""
    words: list[str]

    def only(self, kept: NDArray[np.bool_]) -> "Counts":
        return Counts(self.matrix[:, kept], [self.words[index] for index in np.flatnonzero(kept)])

    def under(self, words: list[str], width: int) -> sparse.csr_matrix:
        """The matrix with another vocabulary's columns, without the words that it lacks."""
        if words is self.words:
            return self.matrix
        columns = {word: column for column, word in enumerate(words)}
        targets = np.array([columns.get(word, -1) for word in self.words], np.int32)
        known = self.matrix[:, targets >= 0]
        moved = known.data, targets[targets >= 0][known.indices], known.indptr
        return sparse.csr_matrix(moved, shape=(known.shape[0], width)).sorted_indices()

    def document_frequencies(self) -> NDArray[np.intp]:
        return np.bincount(self.matrix.indices, minlength=len(self.words))


def count_words(
    texts: Iterable[Text],
    *,
    predicates: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    on_count: Callable[[int], None] = lambda done: None,
) -> Counts:
    """Texts are streamed, and words numbered as they first occur. `on_count` hears how many are done."""
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    indices, data, lengths = array("i"), array("i"), array("i", [0])
    for part in _counted(_chunks(texts), predicates, workers, scheduler):
        numbers = np.array([columns[word] for word in part.words], np.int32)
        indices.frombytes(numbers[part.matrix.indices].tobytes())
        data.frombytes(part.matrix.data.tobytes())
        lengths.extend(np.diff(part.matrix.indptr).tolist())
        on_count(len(lengths) - 1)
    cells = np.asarray(data), np.asarray(indices), np.cumsum(lengths)
    matrix = sparse.csr_matrix(cells, shape=(len(lengths) - 1, len(columns)))
    matrix.sort_indices()
    return Counts(matrix, list(columns))


def _chunks(texts: Iterable[Text]) -> Iterator[list[Text]]:
    chunk: list[Text] = []
    length = 0
    for text in texts:
        chunk.append(text)
        length += len(text) + 1
        if length >= _CHUNK_LENGTH:
            yield chunk
            chunk, length = [], 0
    if chunk:
        yield chunk


def _counted(
    chunks: Iterator[list[Text]], predicates: bool, workers: int | None, scheduler: str | None
) -> Iterable[Counts]:
    first = list(islice(chunks, _CHUNKS_WORTH_WORKERS))
    if len(first) < _CHUNKS_WORTH_WORKERS or not isinstance(first[0][0], str):
        workers = 1
    # Processes, since MeCab holds the GIL.
    counter = partial(_count_chunk, predicates=predicates)
    return spread(counter, chain(first, chunks), workers=workers, scheduler=scheduler)


def _count_chunk(texts: list[Text], predicates: bool) -> Counts:
    documents = [
        content_words(text, predicates=predicates) if isinstance(text, str) else text for text in texts
    ]
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    indices = np.fromiter(map(columns.__getitem__, chain.from_iterable(documents)), np.int32)
    cells = np.ones(len(indices), np.int32), indices, np.cumsum([0, *map(len, documents)])
    matrix = sparse.csr_matrix(cells, shape=(len(documents), len(columns)))
    matrix.sum_duplicates()
    return Counts(matrix, list(columns))
