"""The query extractor: a semi-Markov CRF that scores whole spans, given the intent."""

from collections.abc import Sequence
from functools import lru_cache
from heapq import heappop, heappush
from math import exp, log
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annai.nlu.encoder import Floats

BEGIN, END, INSIDE = range(3)
# A span that scores less is too unlikely to matter.
_LEAST_SCORE = -3.5
_MOST_SURPRISE = -log(0.3)
_END_OF_TEXT = 1 << 30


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


_Candidate = tuple[int, int, int, float]
"""First token, stop, label and score."""


class Extractor:
    """`extracting` says for each intent whether it has spans at all."""

    def __init__(self, weights: Weights, extracting: Sequence[bool]) -> None:
        self.weights = weights
        self.extracting = extracting
        self._edges = np.ascontiguousarray(weights.edges.transpose(1, 2, 0))
        self._lengths = np.ascontiguousarray(weights.lengths.T)
        self._follows = np.exp(weights.transitions).tolist()
        self._precedes = np.exp(weights.transitions.T).tolist()
        self._endings = np.exp(weights.endings).tolist()

    def spans(self, vectors: Floats, intent: int) -> list[Found]:
        if not self.extracting[intent]:
            return []
        begin, end, inside = np.maximum(vectors + self.weights.intents[intent], 0) @ self._edges
        through = np.add.accumulate(inside)
        firsts, lasts, lengths = _bands(len(vectors), len(self._lengths))
        scores = (begin + inside - through + self.weights.priors[intent]).take(firsts, 0)
        scores += (end + through).take(lasts, 0)
        scores += self._lengths.take(lengths, 0)
        likely = (scores.ravel() > _LEAST_SCORE).nonzero()[0]
        if not len(likely):
            return []
        spans, labels = np.divmod(likely, scores.shape[1])
        columns = (firsts.take(spans), lasts.take(spans) + 1, labels, scores.take(likely))
        candidates = list(zip(*[column.tolist() for column in columns], strict=True))
        return self._likeliest(candidates, self._endings[intent])

    def _likeliest(self, candidates: list[_Candidate], endings: list[float]) -> list[Found]:
        """By each span's probability over all labellings, which errs less than the best labelling."""
        closed = [*candidates, (_END_OF_TEXT, _END_OF_TEXT, -1, 0)]
        *before, total = _path_scores(
            closed, [*self._precedes[:-1], endings], self._follows[-1][:-1] + endings[-1:]
        )
        mirrored = [(-stop, -first, label, score) for first, stop, label, score in candidates]
        ordered = sorted(mirrored)
        after = dict(zip(ordered, _path_scores(ordered, self._follows, endings), strict=True))
        ranked = [
            (surprise, first, stop, label)
            for (first, stop, label, score), leading, image in zip(candidates, before, mirrored, strict=True)
            if (surprise := total + score - leading - after[image]) < _MOST_SURPRISE
        ]
        found: list[Found] = []
        taken: set[int] = set()
        for _, first, stop, label in sorted(ranked):
            if taken.isdisjoint(range(first, stop)):
                taken.update(range(first, stop))
                found.append(Found(label, first, stop))
        return sorted(found, key=attrgetter("first"))


def _path_scores(
    candidates: list[_Candidate], links: list[list[float]], openings: list[float]
) -> list[float]:
    """For each candidate, in the order of the text, the log odds of all labellings that end with it.

    `links[label]` has its odds after each other label, and `openings[label]` its odds as the first span.
    """
    ready: dict[int, float] = {}  # the odds of the labellings so far, by their last label, over e^shift
    shift, empty = 0.0, 1.0
    pending: list[tuple[int, int, float]] = []
    totals = []
    for first, stop, label, score in candidates:
        while pending and pending[0][0] <= first:
            _, last, total = heappop(pending)
            if total > shift:
                scale, shift = exp(shift - total), total
                ready, empty = {each: odds * scale for each, odds in ready.items()}, empty * scale
            ready[last] = ready.get(last, 0) + exp(total - shift)
        own, odds = links[label], empty * openings[label]
        for last, leading in ready.items():
            odds += leading * own[last]
        totals.append(total := shift + log(odds) + score)
        heappush(pending, (stop, label, total))
    return totals


@lru_cache(maxsize=64)
def _bands(tokens: int, longest: int) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """The first token, last token and length less one of every span."""
    firsts, lengths = np.divmod(np.arange(tokens * longest), longest)
    inside = firsts + lengths < tokens
    return firsts[inside], (firsts + lengths)[inside], lengths[inside]
