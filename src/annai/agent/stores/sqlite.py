"""Conversations in an SQLite file. A statement takes microseconds, so each runs on the event loop."""

import asyncio
import hashlib
import os
import sqlite3
import sys
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from annai.agent.stores.base import FORMAT_VERSION, Commit, Listener, Stored
from annai.errors import StoreError

_APPLICATION_ID = 0x616E6E61
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS conversations (
    id TEXT PRIMARY KEY, user TEXT NOT NULL, expires REAL NOT NULL, due REAL,
    turns INTEGER NOT NULL, state BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS conversations_by_user ON conversations (user);
CREATE INDEX IF NOT EXISTS conversations_by_due ON conversations (due) WHERE due IS NOT NULL;
CREATE TABLE IF NOT EXISTS turns (
    conversation TEXT NOT NULL, number INTEGER NOT NULL, record BLOB NOT NULL, UNIQUE (conversation, number)
);
CREATE TABLE IF NOT EXISTS receipts (key TEXT PRIMARY KEY, conversation TEXT NOT NULL, value BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS receipts_by_conversation ON receipts (conversation);
CREATE TABLE IF NOT EXISTS profiles (user TEXT PRIMARY KEY, profile BLOB NOT NULL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_SAVE = """
INSERT INTO conversations VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
SET expires = excluded.expires, due = excluded.due, turns = excluded.turns, state = excluded.state
"""
_KEEP_RECEIPT = "REPLACE INTO receipts VALUES (?, ?, ?)"
_ORPHANED_PROFILE = (
    "DELETE FROM profiles WHERE user = ? AND NOT EXISTS (SELECT 1 FROM conversations WHERE user = ?)"
)
_LOCK_POLL_S = 0.002
_BATCH = 1000


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._listener: Listener | None = None
        self._unsaved: list[tuple[Commit, asyncio.Future[None]]] = []
        with self._faults():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
            self._database = sqlite3.connect(path, isolation_level=None)
            self._check_format()
            self._database.executescript("PRAGMA secure_delete = ON")
            # In WAL mode, NORMAL survives the death of the process. A power cut can lose the last turns.
            self._database.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {_SCHEMA}")
            self._locks = os.open(f"{path}-locks", os.O_RDWR | os.O_CREAT, 0o600)

    async def lock(self, conversation: str) -> Stored | None:
        while not _set_lock(self._locks, conversation, held=True):
            await asyncio.sleep(_LOCK_POLL_S)
        rows = self._rows("SELECT turns, state, user, expires FROM conversations WHERE id = ?", conversation)
        if rows and rows[0][3] <= time.time():
            await self.erase(conversation)
            return None
        return Stored(*rows[0][:3]) if rows else None

    async def unlock(self, conversation: str) -> None:
        _set_lock(self._locks, conversation, held=False)

    async def save(self, commit: Commit) -> None:
        """The turns that end in one round of the event loop share a transaction."""
        loop = asyncio.get_running_loop()
        if not self._unsaved:
            loop.call_soon(self._flush)
        self._unsaved.append((commit, saved := loop.create_future()))
        await saved

    def _flush(self) -> None:
        batch, self._unsaved = self._unsaved, []
        failure = None
        try:
            with self._faults(), self._database as database:
                database.execute("BEGIN IMMEDIATE")
                for (conversation, (turns, state, user), record, expires, due, receipt, profile), _ in batch:
                    database.execute("INSERT INTO turns VALUES (?, ?, ?)", (conversation, turns, record))
                    database.execute(_SAVE, (conversation, user, expires, due, turns, state))
                    if receipt:
                        database.execute(_KEEP_RECEIPT, (receipt[0], conversation, receipt[1]))
                    if profile is not None:
                        self._set_profile(user, profile)
        except Exception as error:
            failure = error
        for _, saved in batch:
            if not saved.cancelled():
                saved.set_exception(failure) if failure else saved.set_result(None)

    async def read(self, conversation: str) -> Stored | None:
        query = "SELECT turns, state, user FROM conversations WHERE id = ? AND expires > ?"
        return next((Stored(*row) for row in self._rows(query, conversation, time.time())), None)

    async def records(self, conversation: str, first: int, last: int) -> list[bytes]:
        query = "SELECT record FROM turns WHERE conversation = ? AND number BETWEEN ? AND ? ORDER BY number"
        return [record for (record,) in self._rows(query, conversation, first, last)]

    async def receipt(self, key: str) -> bytes | None:
        query = (
            "SELECT value FROM receipts JOIN conversations ON id = conversation WHERE key = ? AND expires > ?"
        )
        return next((value for (value,) in self._rows(query, key, time.time())), None)

    async def keep_receipt(self, conversation: str, key: str, value: bytes, expires: float) -> None:
        self._rows(_KEEP_RECEIPT, key, conversation, value)

    async def profile(self, user: str) -> bytes | None:
        return next(
            (value for (value,) in self._rows("SELECT profile FROM profiles WHERE user = ?", user)), None
        )

    async def keep_profile(self, user: str, profile: bytes) -> None:
        self._set_profile(user, profile)

    def _set_profile(self, user: str, profile: bytes) -> None:
        if profile:
            self._rows("REPLACE INTO profiles VALUES (?, ?)", user, profile)
        else:
            self._rows("DELETE FROM profiles WHERE user = ?", user)

    async def due(self, now: float) -> list[str]:
        query = "SELECT id FROM conversations WHERE due <= ? ORDER BY due LIMIT ?"
        return [conversation for (conversation,) in self._rows(query, now, _BATCH)]

    async def conversations(self, user: str | None = None) -> AsyncIterator[str]:
        query = "SELECT id FROM conversations" + ("" if user is None else " WHERE user = ?")
        for (conversation,) in self._rows(query, *([] if user is None else [user])):
            yield conversation

    async def erase(self, conversation: str) -> None:
        with self._faults(), self._database as database:
            database.execute("BEGIN IMMEDIATE")
            database.execute("DELETE FROM turns WHERE conversation = ?", (conversation,))
            database.execute("DELETE FROM receipts WHERE conversation = ?", (conversation,))
            owners = database.execute(
                "DELETE FROM conversations WHERE id = ? RETURNING user", (conversation,)
            )
            database.executemany(_ORPHANED_PROFILE, [user * 2 for user in owners.fetchall()])

    async def expired(self) -> AsyncIterator[str]:
        """Read a batch at a time, since an index on the expiry would slow every turn."""
        [(last,)] = self._rows("SELECT coalesce(max(rowid), 0) FROM conversations")
        query = "SELECT id FROM conversations WHERE rowid > ? AND rowid <= ? AND expires <= ?"
        for start in range(0, last, _BATCH):
            for (conversation,) in self._rows(query, start, start + _BATCH, time.time()):
                yield conversation
            await asyncio.sleep(0)

    async def scrub(self) -> None:
        self._rows("PRAGMA wal_checkpoint(TRUNCATE)")

    async def publish(self, conversation: str, record: bytes) -> None:
        if self._listener:
            self._listener(conversation, record)

    async def listen(self, listener: Listener) -> None:
        self._listener = listener

    async def close(self) -> None:
        self._database.close()
        os.close(self._locks)

    def _check_format(self) -> None:
        [(application,)], [(version,)] = (
            self._rows("PRAGMA application_id"),
            self._rows("PRAGMA user_version"),
        )
        if application != _APPLICATION_ID and self._rows("SELECT 1 FROM sqlite_master"):
            raise StoreError(f"{self._path} is another program's database; name a new file")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{self._path} has format {version}, and this annai reads {FORMAT_VERSION}; upgrade annai"
            )

    def _rows(self, statement: str, *values: object) -> list[Any]:
        with self._faults():
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise StoreError(
                f"{self._path} cannot be used ({error}); check the file and the free space"
            ) from error


def _set_lock(descriptor: int, conversation: str, *, held: bool) -> bool:
    """Locks one byte of a file, which the system frees if the process dies."""
    if sys.platform == "win32":  # the turn's number is unique, so there the second of two writers fails
        return True
    import fcntl

    offset = int.from_bytes(hashlib.blake2b(conversation.encode(), digest_size=7).digest())
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN, 1, offset)
    except (BlockingIOError, PermissionError):
        return False
    return True
