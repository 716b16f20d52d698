"""The history files of Chrome and its relatives, and of Firefox."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

import polars as pl

from annai.corpora.files import plain_name
from annai.errors import DataError

SQLITE_SIGNATURE = b"SQLite format 3\0"

# Both count microseconds: Chrome from 1601, Firefox from 1970.
_QUERIES = {
    "visits": """SELECT CAST(visit_time / 1e6 - 11644473600 AS TEXT), urls.url
        FROM visits LEFT JOIN urls ON urls.id = visits.url ORDER BY visits.rowid""",
    "moz_historyvisits": """SELECT CAST(visit_date / 1e6 AS TEXT), url
        FROM moz_historyvisits AS visits LEFT JOIN moz_places ON moz_places.id = place_id
        ORDER BY visits.rowid""",
}
_OWN_NAMES = ("History", "places.sqlite")
_BATCH = 100_000


def history_frames(path: Path, pieces: Iterator[bytes]) -> Iterator[pl.DataFrame]:
    """A running browser locks its file, so a copy is read, with the journals that hold the newest visits."""
    name = plain_name(path)
    user = path.absolute().parent.name if name.name in _OWN_NAMES else name.stem
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "history")
        with copy.open("wb") as file:
            file.writelines(pieces)
        try:
            for journal in ("-wal", "-journal"):
                with suppress(FileNotFoundError):
                    shutil.copyfile(f"{path.resolve()}{journal}", f"{copy}{journal}")
            with closing(sqlite3.connect(copy)) as database:
                database.text_factory = lambda data: data.decode(errors="replace")
                visits = database.execute(_query(path, database))
                while rows := visits.fetchmany(_BATCH):
                    frame = pl.DataFrame(rows, {"time": pl.String, "url": pl.String}, orient="row")
                    yield frame.with_columns(user=pl.lit(user)).with_row_index("line")
        except (sqlite3.Error, OSError) as error:
            problem = f"cannot be read as a browser's history ({error}); close the browser and try again"
            raise DataError(path, problem) from error


def _query(path: Path, database: sqlite3.Connection) -> str:
    for (table,) in database.execute("SELECT name FROM sqlite_master").fetchall():
        if table in _QUERIES:
            return _QUERIES[table]
    raise DataError(path, "is a database with no visits; give Chrome's History or Firefox's places.sqlite")
