"""Where a server keeps its conversations."""

import hashlib
import os
from pathlib import Path

from annai import storage
from annai.agent.stores.base import Store
from annai.errors import InputError

__all__ = ["Store", "default_store", "open_store"]


async def open_store(address: str) -> Store:
    """A Redis URL, or the path of an SQLite file."""
    scheme, has_scheme, rest = address.partition("://")
    if has_scheme and scheme in ("redis", "rediss", "unix"):
        from annai.agent.stores.redis import RedisStore

        return await RedisStore.open(address)
    if has_scheme and scheme != "sqlite":
        raise InputError(f"--store takes a file or a redis:// URL, and not {scheme}://")
    from annai.agent.stores.sqlite import SqliteStore

    # As in SQLAlchemy, sqlite:///name is relative and sqlite:////name is absolute.
    return SqliteStore(Path(rest.removeprefix("/") if has_scheme else address).expanduser())


def default_store(project: Path | None) -> Path:
    """Each project has a file of its own, since two may well have users with the same id."""
    name = "carnav"
    if project is not None:
        folder = project.resolve()
        name = f"{folder.name}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"
    return storage.home() / "conversations" / f"{name}.sqlite"
