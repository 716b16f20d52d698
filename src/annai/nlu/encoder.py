"""Tokens as vectors: the sum of a learned row for each of their attributes."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, repeat

import numpy as np
from numpy.typing import NDArray

from annai.nlu.attributes import CONTEXT_SIZE, REACH, context_attributes, word_attributes
from annai.nlu.morphemes import Morpheme
from annai.nlu.preprocess import Utterance
from annai.nlu.traits import Traits

Floats = NDArray[np.float32]

_CACHED_BYTES = 12_000_000
_WINDOW = 2 * REACH + 1


class Encoder:
    """`table` has a row for each attribute, and a last row of zeros for every unknown one.

    To save memory it holds small integers, which count each unit's own `steps`.
    """

    def __init__(
        self, attributes: Sequence[str], table: NDArray[np.int8], steps: Floats, traits: Traits
    ) -> None:
        if table.shape != (len(attributes) + 1, len(steps)) or table.dtype != np.int8:
            raise ValueError("the encoder's weights do not fit its attributes")
        self.steps = steps
        self.table = table
        self._traits = traits
        self.rows = dict(zip(attributes, range(len(attributes)), strict=True))
        self._edge = bytes(2 * REACH * _WINDOW * len(steps))
        self._word_vectors = lru_cache(_CACHED_BYTES // max(len(self._edge) // REACH, 1))(
            self._word_vectors_afresh
        )

    def __call__(self, utterance: Utterance) -> Floats:
        """A row for each token."""
        count, units = len(utterance.tokens), len(self.steps)
        words = [
            self._word_vectors(word, senses[0].category if senses else "")
            for _, _, word, senses in utterance.tokens
        ]
        padded = b"".join([self._edge, *words, self._edge])
        # Each word holds a vector for each token in its reach, so a token's vectors lie on a diagonal.
        size = 2 * units
        strides = ((_WINDOW - 1) * size, _WINDOW * size, 2)
        given = np.ndarray((_WINDOW, count, units), np.int16, padded, (_WINDOW - 1) * size, strides)
        context = self._take(context_attributes(utterance)).reshape(count, CONTEXT_SIZE, units)
        vectors: Floats = (
            np.add.reduce(given, 0, np.int16) + np.add.reduce(context, 1, np.int16)
        ) * self.steps
        return vectors

    def _word_vectors_afresh(self, word: Morpheme, category: str) -> bytes:
        groups = word_attributes(word, category, self._traits.of(word))
        starts = [0, *accumulate(map(len, groups[:-1]))]
        return np.add.reduceat(self._take(list(chain(*groups))), starts, 0, np.int16).tobytes()

    def _take(self, attributes: Sequence[str]) -> NDArray[np.int8]:
        rows = np.fromiter(map(self.rows.get, attributes, repeat(-1)), np.intp, len(attributes))
        return self.table.take(rows, axis=0)
