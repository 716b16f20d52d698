"""Counts by word that fade with time, in SQLite. Work follows the words in hand, not the table's size."""

import math
import sqlite3
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import orjson
from scipy import sparse

from annai.topics.lda.compiling import Array

LEAST_COUNT = 0.1
"""A word leaves when its largest count is under this."""

_NEGLIGIBLE = 0.01
_CELL = np.dtype([("column", "<u2"), ("count", "<f4")])


class FadingTable:
    """Fading only moves a clock: a row is scaled by how far the clock has gone since it was written."""

    def __init__(
        self, database: sqlite3.Connection, name: str, width: int, saved: dict[str, Any] | None
    ) -> None:
        self._database, self._name = database, name
        self._clock: float = saved["clock"] if saved else 0.0
        self.size: int = saved["size"] if saved else 0
        self.totals: Array = np.array(saved["totals"]) if saved else np.zeros(width)
        database.execute(
            f"CREATE TABLE IF NOT EXISTS {name} "
            "(word TEXT PRIMARY KEY, written REAL, leaves REAL, cells BLOB) WITHOUT ROWID"
        )
        database.execute(f"CREATE INDEX IF NOT EXISTS {name}_leaving ON {name} (leaves)")

    def saved(self) -> dict[str, Any]:
        return {"clock": self._clock, "size": self.size, "totals": self.totals.tolist()}

    def rows(self, words: Sequence[str]) -> sparse.csr_matrix:
        """Words × columns. A word that is not held has an empty row."""
        query = (
            "SELECT coalesce(written, 0), coalesce(cells, x'') "
            f"FROM json_each(?) LEFT JOIN {self._name} ON word = value ORDER BY json_each.key"
        )
        return self._decoded(self._database.execute(query, [orjson.dumps(words).decode()]).fetchall())

    def fade(self, kept: float) -> None:
        self._clock -= math.log(kept := max(kept, 1e-9))
        self.totals *= kept

    def add(self, words: Sequence[str], counts: sparse.csr_matrix, held: sparse.csr_matrix) -> None:
        """`held` is what `rows` now gives for these words. Those that have faded away then leave."""
        rows = (held + counts).astype(np.float32)
        rows.data[rows.data < _NEGLIGIBLE] = 0
        rows.eliminate_zeros()
        cells = np.empty(rows.nnz, _CELL)
        cells["column"], cells["count"] = rows.indices, rows.data
        packed, ends = cells.tobytes(), (rows.indptr * _CELL.itemsize).tolist()
        largest = rows.max(1).toarray().ravel().astype(float) if len(words) else np.zeros(0)
        leaves = (self._clock + np.log(np.maximum(largest, 1e-9) / LEAST_COUNT)).round(9).tolist()
        self._database.executemany(
            f"REPLACE INTO {self._name} VALUES (?, {self._clock!r}, ?, ?)",
            zip(words, leaves, (packed[start:end] for start, end in pairwise(ends)), strict=True),
        )
        leaving = f"DELETE FROM {self._name} WHERE leaves < ? RETURNING written, cells"
        gone = self._decoded(self._database.execute(leaving, [self._clock]).fetchall())
        self.size += int(np.count_nonzero(held.getnnz(1) == 0)) - gone.shape[0]
        self.totals = np.maximum(self.totals + (rows.astype(float) - held).sum(0).A1 - gone.sum(0).A1, 0)

    def _decoded(self, found: list[tuple[float, bytes]]) -> sparse.csr_matrix:
        written, packed = zip(*found, strict=True) if found else ((), ())
        lengths = np.fromiter(map(len, packed), int) // _CELL.itemsize
        cells = np.frombuffer(b"".join(packed), _CELL)
        counts = cells["count"] * np.repeat(np.exp(np.array(written, float) - self._clock), lengths)
        ends = np.append(0, np.cumsum(lengths))
        return sparse.csr_matrix((counts, cells["column"], ends), shape=(len(found), len(self.totals)))
