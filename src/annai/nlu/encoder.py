"""Tokens as vectors: the sum of a learned row for each of their attributes."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from annai.nlu.attributes import CONTEXT_SIZE, REACH, context_attributes, word_attributes
from annai.nlu.morphemes import Morpheme
from annai.nlu.preprocess import Utterance
from annai.nlu.traits import Traits

Floats = NDArray[np.float32]

_CACHED_VALUES = 2_000_000


class Encoder:
    """`table` has a row for each attribute, and a last row of zeros for every unknown one.

    To save memory it holds small integers, which count each unit's own `steps`.
    """

    def __init__(
        self, attributes: Sequence[str], table: NDArray[np.int8], steps: Floats, traits: Traits
    ) -> None:
        if table.shape != (len(attributes) + 1, len(steps)):
            raise ValueError("the encoder's weights do not fit its attributes")
        self.steps = steps
        self.table = table
        self._traits = traits
        self.rows = dict(zip(attributes, range(len(attributes)), strict=True))
        words = _CACHED_VALUES // ((2 * REACH + 1) * max(table.shape[1], 1))
        self._word_vectors = lru_cache(words)(self._word_vectors_afresh)

    def __call__(self, utterance: Utterance) -> Floats:
        """A row for each token."""
        tokens = utterance.tokens
        count = len(tokens)
        context = self._take(context_attributes(utterance)).reshape(count, CONTEXT_SIZE, len(self.steps))
        vectors: Floats = np.add.reduce(context, axis=1)
        words = np.array(
            [self._word_vectors(word, senses[0].category if senses else "") for _, _, word, senses in tokens]
        )
        vectors += words[:, REACH]
        for distance in range(1, REACH + 1):
            vectors[:-distance] += words[distance:, REACH - distance]
            vectors[distance:] += words[:-distance, REACH + distance]
        vectors *= self.steps
        return vectors

    def _word_vectors_afresh(self, word: Morpheme, category: str) -> Floats:
        groups = word_attributes(word, category, self._traits.of(word))
        membership = _membership(tuple(map(len, groups)))
        vectors: Floats = membership @ self._take([attribute for group in groups for attribute in group])
        return vectors

    def _take(self, attributes: Sequence[str]) -> Floats:
        rows = np.fromiter(map(self.rows.get, attributes, repeat(-1)), np.intp, len(attributes))
        return self.table.take(rows, axis=0).astype(np.float32)


@lru_cache(maxsize=256)
def _membership(sizes: tuple[int, ...]) -> Floats:
    return np.repeat(np.eye(len(sizes), dtype=np.float32), sizes, axis=1)
