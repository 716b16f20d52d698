"""Where a server keeps its conversations."""

import hashlib
import os
from pathlib import Path

from annai import storage
from annai.agent.stores.base import Store
from annai.errors import InputError

__all__ = ["Store", "open_store", "store_address"]


async def open_store(address: str) -> Store:
    """A Redis URL, or the path of an SQLite file."""
    scheme, has_scheme, _ = address.partition("://")
    if has_scheme and scheme in ("redis", "rediss", "unix"):
        from annai.agent.stores.redis import RedisStore

        return await RedisStore.open(address)
    if has_scheme:
        raise InputError(f"--store takes a file or a redis:// URL, and not {scheme}://")
    from annai.agent.stores.sqlite import SqliteStore

    return SqliteStore(Path(address))


def store_address(written: str | None, project: Path | None) -> str:
    """A URL or an absolute path. By default each project has a file, since user ids can coincide."""
    if written:
        path = written.removeprefix("sqlite:///")  # as in SQLAlchemy
        return path if "://" in path else str(Path(path).expanduser().absolute())
    name = "carnav"
    if project is not None:
        folder = project.resolve()
        name = f"{folder.name}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"
    return str(storage.home() / "conversations" / f"{name}.sqlite")
