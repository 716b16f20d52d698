"""Putting rows in conversation order, on disk."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from annai.agent.replay.rows import Row

# A conversation in which any row lacks a time keeps the order of the file.
_IN_ORDER = """
    SELECT conversation, row FROM rows ORDER BY
        conversation,
        CASE WHEN conversation NOT IN (SELECT conversation FROM rows WHERE time IS NULL) THEN time END,
        rowid * ?
"""


def in_conversation_order(rows: Iterable[Row]) -> Iterator[tuple[bytes, bytes]]:
    """Each row's conversation and the row, pickled for a worker. All are read before the first is given."""
    rises = falls = 0

    def records() -> Iterator[tuple[bytes, float | None, bytes]]:
        nonlocal rises, falls
        last = None
        for row in rows:
            if row.time is not None and last is not None:
                rises, falls = rises + (row.time > last), falls + (row.time < last)
            last = row.time
            yield row.conversation.encode(errors="surrogatepass"), row.time, pickle.dumps(row)

    # With no name, SQLite uses a private file that is gone when the process ends, however it ends.
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE rows (conversation BLOB, time REAL, row BLOB)")
        database.executemany("INSERT INTO rows VALUES (?, ?, ?)", records())
        is_newest_first = falls > 1 and not rises
        yield from database.execute(_IN_ORDER, [-1 if is_newest_first else 1])
