"""A run's state file: its settings, the posts that wait, and what each finished period gave."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import orjson
from filelock import FileLock, Timeout

from annai.errors import InputError, StoreError
from annai.topics.streams.settings import StreamSettings

FILE = "stream.sqlite"
FORMAT_VERSION = 1

_APPLICATION_ID = 0x616E6E73
_SCHEMA = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -131072;
BEGIN;
CREATE TABLE IF NOT EXISTS settings (json BLOB);
CREATE TABLE IF NOT EXISTS cursors (feed TEXT PRIMARY KEY, cursor TEXT);
CREATE TABLE IF NOT EXISTS waiting (period INTEGER, key INTEGER, text BLOB, UNIQUE (period, key));
CREATE TABLE IF NOT EXISTS finished (period INTEGER PRIMARY KEY, row BLOB);
CREATE TABLE IF NOT EXISTS seen (period INTEGER PRIMARY KEY, keys BLOB);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@contextmanager
def opened(folder: Path) -> Iterator[sqlite3.Connection]:
    """For one process at a time. Any fault of the file, then or later, becomes a `StoreError`."""
    path = folder / FILE
    try:
        with ExitStack() as stack:
            folder.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / ".lock", timeout=0))
            path.touch(mode=0o600)
            database = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            stack.callback(database.close)
            _check_format(database, path)
            database.executescript(_SCHEMA)
            yield database
    except Timeout:
        raise StoreError(f"another run is using {folder}; wait for it, or choose another --out") from None
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"{path} cannot be used ({error}); check the file and the free space") from error


@contextmanager
def transaction(database: sqlite3.Connection, *, keep: bool = True) -> Iterator[None]:
    database.execute("BEGIN IMMEDIATE")
    try:
        yield
        if keep:
            database.commit()
    finally:
        database.rollback()


def settings_of(database: sqlite3.Connection, folder: Path, given: Mapping[str, Any]) -> StreamSettings:
    """A run that has posts keeps its settings. Those not given are its own, or else the defaults."""
    has_posts = database.execute("SELECT 1 FROM waiting UNION ALL SELECT 1 FROM finished LIMIT 1").fetchone()
    if not has_posts:
        settings = StreamSettings(**given)
        with transaction(database):
            database.execute("DELETE FROM settings")
            database.execute("INSERT INTO settings VALUES (?)", [orjson.dumps(asdict(settings))])
        return settings
    saved = orjson.loads(database.execute("SELECT json FROM settings").fetchone()[0])
    saved["vocabulary"] = saved["vocabulary"] and tuple(saved["vocabulary"])
    for name, value in given.items():
        if saved.get(name) != value:
            began = "another vocabulary" if name == "vocabulary" else f"{name} = {saved.get(name)}"
            raise InputError(f"the run in {folder} began with {began}; keep to that, or choose another --out")
    return StreamSettings(**saved)


def _check_format(database: sqlite3.Connection, path: Path) -> None:
    (application,), (version,) = (
        database.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
    )
    if application != _APPLICATION_ID and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise StoreError(f"{path} is another program's database; choose another --out")
    if version > FORMAT_VERSION:
        raise StoreError(f"{path} has format {version}, and this annai reads {FORMAT_VERSION}; upgrade annai")
