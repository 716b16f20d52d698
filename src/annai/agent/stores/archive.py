"""Locking, exporting and erasing conversations, which takes no agent."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import orjson

from annai.agent.conversation import Json
from annai.agent.stores.base import Store, Stored
from annai.errors import BusyError

MAX_WAITING = 500
"""Messages that may queue for one conversation."""
_EXPORTED_TOGETHER = 500


class Archive:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._locks: dict[str, asyncio.Lock] = {}
        self._waiting: Counter[str] = Counter()

    @asynccontextmanager
    async def locked(self, conversation: str) -> AsyncIterator[Stored | None]:
        if self._waiting[conversation] >= MAX_WAITING:
            raise BusyError(f"{MAX_WAITING} messages are waiting in this conversation; wait for the answers")
        self._waiting[conversation] += 1
        try:
            async with self._locks.setdefault(conversation, asyncio.Lock()):
                try:
                    yield await self._store.lock(conversation)
                finally:
                    await self._store.unlock(conversation)
        finally:
            self._waiting[conversation] -= 1
            if not self._waiting[conversation]:
                del self._waiting[conversation], self._locks[conversation]

    async def conversations_of(self, user: str) -> list[str]:
        """A conversation's own id also names it."""
        owned = {name: await self._store.read(name) async for name in self._store.conversations(user)}
        names = [name for name, stored in owned.items() if stored and stored.user == user]
        return [*names, user] if user not in names and await self._store.read(user) else names

    async def listing(self) -> AsyncIterator[Json]:
        async for name in self._store.conversations():
            if stored := await self._store.read(name):
                yield {"conversation": name, "user": stored.user, "turns": stored.turns}

    async def export(self, user: str) -> AsyncIterator[Json]:
        """The user's profiles, and for each conversation a row with its state and then one for each turn."""
        if profile := await self._store.profile(user):
            yield {"user": user, "profiles": orjson.loads(profile)}
        for name in await self.conversations_of(user):
            if not (stored := await self._store.read(name)):
                continue
            yield {
                "conversation": name,
                "user": stored.user,
                "turns": stored.turns,
                "state": orjson.loads(stored.state),
            }
            for first in range(1, stored.turns + 1, _EXPORTED_TOGETHER):
                for record in await self._store.records(name, first, first + _EXPORTED_TOGETHER - 1):
                    yield {"conversation": name, **orjson.loads(record)}

    async def erase(self, user: str) -> int:
        """Returns how many conversations there were."""
        names = await self.conversations_of(user)
        # Locking also erases those that have expired, which are no longer listed.
        for name in {user, *[name async for name in self._store.conversations(user)]}:
            async with self.locked(name):
                if name in names:
                    await self._store.erase(name)
        await self._store.keep_profile(user, b"")
        await self._store.scrub()
        return len(names)

    async def sweep(self) -> None:
        """Erase what has expired."""
        async for name in self._store.expired():
            async with self.locked(name):
                await asyncio.sleep(0)
