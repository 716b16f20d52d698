"""The topics that the agent has to tell, and the choice of one."""

import os
import time
import zlib
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from annai.corpora.talk import EVERGREEN
from annai.errors import DataError
from annai.topics.proposal import shelf
from annai.topics.proposal.candidates import Candidate, read_candidates
from annai.topics.proposal.expansion import loaded_expansions
from annai.topics.proposal.interests import Interests
from annai.topics.proposal.pool import Pool, Reasons
from annai.topics.trends import FILE as TRENDS_FILE
from annai.topics.trends import Trends

_NEWS_LASTS_S = 7 * 86_400
_NEWS_BONUS = 0.03
_TRENDS_LAST_DAYS = 7
"""After their period's end."""
_RECHECK_S = 60
_CHANCE = 0.01
_SAME_CATEGORY = 0.3
_RECENT_WEIGHT = 16
_MOST_READ = 300
_LIKED = 0.05
"""A score under this is too little to give as the reason."""


class Pick(NamedTuple):
    candidate: Candidate
    reasons: Reasons


class Stock:
    def __init__(self, candidates: list[Candidate], trends: list[Trends], now: float) -> None:
        """Grave topics are left out, and so are those with a word that is trending for a grave reason."""
        fresh = [
            each
            for each in trends
            if (date.fromtimestamp(now) - each.day).days < each.days + _TRENDS_LAST_DAYS
        ]
        grave = {word for each in fresh for word in each.grave}
        kept = {
            each.key: each
            for each in candidates
            if not each.is_grave and grave.isdisjoint(each.words) and now - (each.time or now) < _NEWS_LASTS_S
        }
        self.candidates, self._rows = list(kept.values()), {key: row for row, key in enumerate(kept)}
        ratios = {word: ratio for each in fresh for word, ratio in each.ratios.items()}
        self._pool = Pool(self.candidates, loaded_expansions(), ratios)
        self._base = self._pool.trend_scores + [_NEWS_BONUS * bool(each.time) for each in self.candidates]
        self._chances = np.tile([zlib.crc32(key.encode()) for key in kept], 2) * (_CHANCE / 2**32)
        self._categories = np.unique(
            [each.category or each.key for each in self.candidates], return_inverse=True
        )[1]

    def get(self, key: str) -> Candidate | None:
        return self.candidates[self._rows[key]] if key in self._rows else None

    def pick(
        self,
        interests: Interests,
        recent: Mapping[str, float],
        avoided: list[str],
        seed: str,
        subject: list[str],
    ) -> Pick | None:
        """The best that is unheard, with one of the `subject`'s words and no other `avoided` one."""
        wanted = interests.words | {
            word: max(interests.words.get(word, 0), 0) + _RECENT_WEIGHT * weight
            for word, weight in (dict.fromkeys(subject, 10.0) or recent).items()
        }
        liking = self._pool.scores(wanted)
        told = [self._rows[key] for key in interests.told if key in self._rows]
        if told and not subject:  # ten facts about cats in a row would tire even their owner
            liking[(self._categories == self._categories[told[-1]]) & (liking > 0)] *= _SAME_CATEGORY
        start = zlib.crc32(seed.encode(errors="replace")) % (len(liking) + 1)
        scores = liking + self._base + self._chances[start : start + len(liking)]
        scores[told] = -np.inf
        scores[self._pool.holding(word for word in avoided if word not in subject)] = -np.inf
        rows = self._pool.holding(subject) if subject else np.arange(len(scores))
        if (
            subject and len(rows) <= _MOST_READ
        ):  # one that names the subject goes before one that is filed under it
            scores[rows] += [
                any(word in self.candidates[row].title + self.candidates[row].opener for word in subject)
                for row in rows
            ]
        if not len(rows) or scores[best := int(rows[scores[rows].argmax()])] == -np.inf:
            return None
        reasons = self._pool.reasons_for(wanted, best)
        return Pick(
            self.candidates[best], reasons if liking[best] >= _LIKED else reasons._replace(interests=[])
        )


def stock() -> Stock:
    """Built anew when a source changes, and each hour, so that news and trends go stale."""
    folder = shelf.folder()
    return _stock(
        folder,
        _stamp(folder),
        _trend_stamps(folder, int(time.monotonic() // _RECHECK_S)),
        time.time() // 3600,
    )


@lru_cache(maxsize=1)
def _stock(*stamps: object) -> Stock:
    sources, trends = shelf.sources(), []
    for source in sources:
        with suppress(DataError):  # a stream's folder may have gone
            trends += [Trends.load(Path(source.address))] if source.kind == "trends" else []
    own = [each for source in sources for each in shelf.candidates_of(source)]
    return Stock([*evergreen(), *own], trends, time.time())


@cache
def evergreen() -> list[Candidate]:
    return list(read_candidates(EVERGREEN, UTC))


@lru_cache(maxsize=1)
def _trend_stamps(folder: Path, minute: int) -> tuple[int, ...]:
    return tuple(
        _stamp(Path(source.address, TRENDS_FILE)) for source in shelf.sources() if source.kind == "trends"
    )


def _stamp(path: Path) -> int:
    """Files are replaced whole, which changes their folder's time too."""
    try:
        return os.stat(path).st_mtime_ns  # noqa: PTH116 - pathlib would double the cost
    except OSError:
        return 0
