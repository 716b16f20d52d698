"""Counts and samples that take the same memory for any length of log."""

import heapq
import math
import pickle
import re
import sqlite3
from collections.abc import Iterator
from typing import Generic, TypeVar

from annai.nlu.normalize import key_of

T = TypeVar("T")

_BUFFERED = 2000
_PUNCTUATION = re.compile(r"[\W_]+")


def utterance_key(text: str) -> str:
    """The same for texts that differ only in width, case, kana or punctuation."""
    return _PUNCTUATION.sub("", key_of(text))


class Tally(Generic[T]):
    """Exact counts, kept on disk, with the first item seen under each key."""

    def __init__(self) -> None:
        self._buffer: dict[str, tuple[int, float, T]] = {}
        self._database = sqlite3.connect("")
        self._database.create_function("damped", 1, math.log1p, deterministic=True)
        self._database.execute("CREATE TABLE tally (key TEXT UNIQUE, count INT, weight REAL, item BLOB)")

    def add(self, key: str, item: T, weight: float = 1.0) -> None:
        count, weight, item = self._buffer.get(key, (0, weight, item))
        self._buffer[key] = count + 1, weight, item
        if len(self._buffer) >= _BUFFERED:
            self._flush()

    def ranked(self, limit: int = -1) -> Iterator[tuple[T, int]]:
        """Items with their counts, the largest product of weight and damped count first."""
        self._flush()
        query = "SELECT item, count FROM tally ORDER BY weight * damped(count) DESC, rowid LIMIT ?"
        return ((pickle.loads(item), count) for item, count in self._database.execute(query, [limit]))

    def close(self) -> None:
        self._database.close()

    def _flush(self) -> None:
        self._database.executemany(
            "INSERT INTO tally VALUES (?, ?, ?, ?) "
            "ON CONFLICT (key) DO UPDATE SET count = count + excluded.count",
            ((key, count, weight, pickle.dumps(item)) for key, (count, weight, item) in self._buffer.items()),
        )
        self._buffer.clear()


class Earliest(Generic[T]):
    """The items with the lowest line numbers, and how many there were in all."""

    def __init__(self, limit: int) -> None:
        self.total = 0
        self._limit = limit
        self._heap: list[tuple[int, int, T]] = []

    def add(self, line: int, item: T) -> None:
        self.total += 1
        push = heapq.heappush if len(self._heap) < self._limit else heapq.heappushpop
        push(self._heap, (-line, -self.total, item))

    def items(self) -> list[T]:
        return [item for _, _, item in sorted(self._heap, reverse=True)]
