"""The query extractor: a semi-Markov CRF that scores whole spans, given the intent."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annai.nlu.encoder import Floats

BEGIN, END, INSIDE = range(3)
# A span that scores less is never part of the best labelling in practice.
_LEAST_SCORE = -3.0
# The single best labelling leaves out more true spans than it adds false ones.
_SPAN_BONUS = 0.5


class Weights(NamedTuple):
    """The CRF's parameters. The label after the last stands for the start, and the end, of the text."""

    intents: Floats
    """intent × unit: added to each token's vector."""
    edges: Floats
    """label × (begin, end, inside) × unit: what a token adds to a span."""
    lengths: Floats
    """label × length."""
    priors: Floats
    """intent × label."""
    transitions: Floats
    """The label of one span × that of the next, however far it is."""
    endings: Floats
    """intent × the label of the last span."""


class Found(NamedTuple):
    """`tokens[first:stop]` have this label."""

    label: int
    first: int
    stop: int


_Path = tuple[float, tuple[Found, ...]]


class Extractor:
    """`extracting` says for each intent whether it has spans at all."""

    def __init__(self, weights: Weights, extracting: Sequence[bool]) -> None:
        self.weights = weights
        self.extracting = extracting
        self._edges = np.ascontiguousarray(weights.edges.transpose(1, 2, 0))
        self._lengths = np.ascontiguousarray(weights.lengths.T) + np.float32(_SPAN_BONUS)
        self._transitions = weights.transitions.tolist()

    def spans(self, vectors: Floats, intent: int) -> list[Found]:
        if not self.extracting[intent]:
            return []
        begin, end, inside = np.maximum(vectors + self.weights.intents[intent], 0) @ self._edges
        through = np.add.accumulate(inside)
        firsts, lasts, lengths = _bands(len(vectors), len(self._lengths))
        scores = (begin + inside - through + self.weights.priors[intent]).take(firsts, 0)
        scores += (end + through).take(lasts, 0)
        scores += self._lengths.take(lengths, 0)
        likely = (scores.ravel() > _LEAST_SCORE).nonzero()[0].tolist()
        places = map(divmod, likely, repeat(scores.shape[1]))
        candidates = [
            (label, firsts.item(span), lasts.item(span), scores.item(span, label)) for span, label in places
        ]
        return self._best(candidates, self.weights.endings[intent]) if candidates else []

    def _best(self, candidates: list[tuple[int, int, int, float]], endings: Floats) -> list[Found]:
        """Viterbi over the candidates, which are in the order of their first tokens."""
        ready: dict[int, _Path] = {-1: (0.0, ())}  # the best path so far, by its last label
        pending: list[_Path] = []
        position = 0

        def advance(to: float) -> None:
            for path in pending:
                last = path[1][-1]
                if last.stop <= to and (last.label not in ready or ready[last.label] < path):
                    ready[last.label] = path
            pending[:] = [path for path in pending if path[1][-1].stop > to]

        for label, first, last, score in candidates:
            if first > position:
                advance(position := first)
            total, spans = max(
                [
                    (total + self._transitions[before][label], spans)
                    for before, (total, spans) in ready.items()
                ]
            )
            pending.append((total + score, (*spans, Found(label, first, last + 1))))
        advance(np.inf)
        return list(max([(total + endings.item(label), spans) for label, (total, spans) in ready.items()])[1])


@lru_cache(maxsize=64)
def _bands(tokens: int, longest: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """The first token, last token and length less one of every span."""
    firsts, lengths = np.divmod(np.arange(tokens * longest), longest)
    inside = firsts + lengths < tokens
    return firsts[inside], (firsts + lengths)[inside], lengths[inside]
