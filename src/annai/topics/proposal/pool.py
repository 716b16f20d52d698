"""Candidates, indexed so that all can be scored against a user at once."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annai.topics.proposal.candidates import Candidate
from annai.topics.proposal.expansion import Expansion

_SUBJECT_WEIGHT = 2.0
_CURIOSITY = 0.05
"""Everyone's interest in every word, which lets a trend count by itself."""
_SHOWN_REASONS = 3
# A row and a weight travel as one number, since joining arrays is the cost of scoring.
_NOTHING = np.zeros(0, np.complex128)


class Reasons(NamedTuple):
    """The words that gave a candidate the most of its score."""

    interests: list[str]
    trends: list[str]


class Pool:
    """A candidate with term vector S scores (interest ∘ trend) · S. S is TF-IDF, of unit length."""

    def __init__(
        self,
        candidates: Sequence[Candidate],
        expansions: Iterable[Expansion] = (),
        trends: Mapping[str, float] | None = None,
    ) -> None:
        self.candidates, self._expansions = candidates, list(expansions)
        holders = defaultdict(list)
        for row, each in enumerate(candidates):
            for word in each.words:
                holders[word].append(row)
        self._rarity = {
            word: math.log((len(candidates) + 1) / (len(rows) + 0.5)) for word, rows in holders.items()
        }
        self._vectors = [self._vector(each) for each in candidates]
        self._postings = {
            word: np.array([complex(row, self._vectors[row][word]) for row in rows])
            for word, rows in holders.items()
        }
        # A word said a hundred times as often is not a hundred times as good to talk about.
        self._trends = {
            word: 1 + math.log(ratio) for word, ratio in (trends or {}).items() if word in holders
        }
        self._reach = lru_cache(50_000)(self._reach_of)
        self._hits = lru_cache(50_000)(self._hits_of)
        self.trend_scores = _CURIOSITY * self._summed(
            [self._postings[word] for word in self._trends], [factor - 1 for factor in self._trends.values()]
        )

    def scores(self, interests: Mapping[str, float]) -> NDArray[np.float64]:
        """Of every candidate, by interest alone, with each word raised by its trend. Add `trend_scores`."""
        weights = np.fromiter(interests.values(), float)
        weights = np.sign(weights) * np.sqrt(
            np.abs(weights)
        )  # a word said often is not worth as many said once
        return self._summed(
            list(map(self._hits, interests)), weights / max(float(np.linalg.norm(weights)), 1)
        )

    def holding(self, words: Iterable[str]) -> NDArray[np.intp]:
        """The rows of the candidates with any of the words."""
        return np.concatenate(
            [_NOTHING, *(self._postings.get(word, _NOTHING) for word in words)]
        ).real.astype(np.intp)

    def reasons(self, interests: Mapping[str, float], rows: Iterable[int]) -> list[Reasons]:
        sources = defaultdict(list)
        for word, weight in interests.items():
            for reached, share in self._reach(word).items() if weight > 0 else ():
                sources[reached].append((word, share * weight**0.5))
        found = []
        for vector in map(self._vectors.__getitem__, rows):
            gains = [
                (gain * vector[word], source)
                for word in vector.keys() & sources.keys()
                for source, gain in sources[word]
            ]
            trends = [
                ((self._trends[word] - 1) * vector[word], word)
                for word in vector.keys() & self._trends.keys()
            ]
            found.append(Reasons(_best(gains), _best(trends)))
        return found

    def reasons_for(self, interests: Mapping[str, float], row: int) -> Reasons:
        """The same for one candidate, without a pass over every interest's relatives."""
        words = self._vectors[row].keys()
        near = {word: weight for word, weight in interests.items() if not words.isdisjoint(self._reach(word))}
        return self.reasons(near, [row])[0]

    def _vector(self, candidate: Candidate) -> dict[str, float]:
        weights = {word: self._rarity[word] for word in candidate.words}
        for word in candidate.subjects:
            weights[word] *= _SUBJECT_WEIGHT
        length = math.hypot(*weights.values())
        return {word: weight / length for word, weight in weights.items()}

    def _reach_of(self, word: str) -> dict[str, float]:
        """The candidates' words that an interest in this one is an interest in, and how much."""
        reached = {other: share for each in self._expansions for other, share in each.related(word)} | {
            word: 1.0
        }
        return {
            other: share * self._trends.get(other, 1) * self._rarity[other] ** 0.5
            for other, share in reached.items()
            if other in self._postings
        }

    def _hits_of(self, word: str) -> NDArray[np.complex128]:
        scaled = (
            self._postings[other].real + 1j * share * self._postings[other].imag
            for other, share in self._reach(word).items()
        )
        return np.concatenate([_NOTHING, *scaled])

    def _summed(
        self, hits: list[NDArray[np.complex128]], weights: Sequence[float] | NDArray[np.float64]
    ) -> NDArray[np.float64]:
        joined = np.concatenate([_NOTHING, *hits])
        gains = joined.imag * np.repeat(weights, np.fromiter(map(len, hits), int))
        return np.bincount(joined.real.astype(np.intp), gains, len(self.candidates)).astype(float, copy=False)


def _best(scored: list[tuple[float, str]]) -> list[str]:
    return list(dict.fromkeys([word for _, word in sorted(scored, reverse=True)]))[:_SHOWN_REASONS]
