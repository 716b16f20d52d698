"""Conversations in Redis, for several processes or hosts.

Processes queue for a conversation with tickets. A ticket lapses unless it is renewed, so a killed process
holds nobody up for long, and a turn is saved only while its ticket is first in the queue.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from annai.agent.stores.base import FORMAT_VERSION, Commit, Listener, Stored
from annai.errors import MissingExtraError, StoreError

try:
    from redis import RedisError
    from redis.asyncio import BlockingConnectionPool, Redis
except ImportError as error:
    raise MissingExtraError("a Redis store", "redis") from error

_LEASE_MS = 3000
_RENEW_EVERY_S = 0.5
_LOCK_POLL_S = 0.003
_TIMEOUT_S = 5
_CONNECTIONS = 64
_BATCH = 1000
_DUE = "annai:due"

_LOCK = """
local queue, state, ticket = KEYS[1], KEYS[2], ARGV[1]
redis.call('SET', ticket, 1, 'PX', ARGV[2])
if not redis.call('LPOS', queue, ticket) then redis.call('RPUSH', queue, ticket) end
redis.call('EXPIRE', queue, 86400)
while redis.call('EXISTS', redis.call('LINDEX', queue, 0)) == 0 do redis.call('LPOP', queue) end
if redis.call('LINDEX', queue, 0) ~= ticket then return false end
return redis.call('HMGET', state, 'turns', 'state', 'user')
"""
_UNLOCK = "redis.call('LREM', KEYS[1], 1, ARGV[1]); redis.call('DEL', ARGV[1])"
_SAVE = """
local queue, state, turns, receipts, owned, dues, profile = unpack(KEYS)
local ticket, id, number, snapshot, user, record, expires, due, learned, key, value = unpack(ARGV)
if redis.call('LINDEX', queue, 0) ~= ticket then return false end
redis.call('HSET', state, 'turns', number, 'state', snapshot, 'user', user)
if number == '1' then redis.call('DEL', turns) end
redis.call('RPUSH', turns, record)
redis.call('SADD', owned, id)
if due == '' then redis.call('ZREM', dues, id) else redis.call('ZADD', dues, due, id) end
if key then
    redis.call('SET', key, value, 'PXAT', expires)
    redis.call('SADD', receipts, key)
end
for _, name in ipairs({state, turns, receipts}) do redis.call('PEXPIREAT', name, expires) end
if redis.call('PTTL', owned) < redis.call('PTTL', state) then redis.call('PEXPIREAT', owned, expires) end
if learned == '' then redis.call('DEL', profile)
elseif learned ~= '-' then redis.call('SET', profile, learned) end
redis.call('PEXPIRE', profile, redis.call('PTTL', owned))
return true
"""


class RedisStore:
    def __init__(self, url: str) -> None:
        pool = BlockingConnectionPool.from_url(
            url,
            max_connections=_CONNECTIONS,
            timeout=_TIMEOUT_S,
            socket_timeout=_TIMEOUT_S,
            socket_connect_timeout=_TIMEOUT_S,
        )
        self._redis: Any = Redis.from_pool(pool)
        self._lock, self._unlock, self._save = map(self._redis.register_script, (_LOCK, _UNLOCK, _SAVE))
        # Channels, unlike keys, are common to all of a server's databases.
        self._channel = f"annai:pushed:{pool.connection_kwargs.get('db', 0)}"
        self._tickets: dict[str, str] = {}
        self._tasks = [asyncio.create_task(self._renew())]

    @classmethod
    async def open(cls, url: str) -> "RedisStore":
        with _faults():
            store = cls(url)
        try:
            with _faults():
                await store._redis.set("annai:format", FORMAT_VERSION, nx=True)
                version = int(await store._redis.get("annai:format"))
            if version > FORMAT_VERSION:
                raise StoreError(
                    f"Redis holds format {version}, and this annai reads {FORMAT_VERSION}; upgrade annai"
                )
        except StoreError:
            await store.close()
            raise
        return store

    async def lock(self, conversation: str) -> Stored | None:
        ticket = self._tickets[conversation] = f"annai:ticket:{os.urandom(12).hex()}"
        keys = [f"annai:queue:{conversation}", f"annai:state:{conversation}"]
        with _faults():
            while not (fields := await self._lock(keys, [ticket, _LEASE_MS])):
                await asyncio.sleep(_LOCK_POLL_S)
        return _stored(fields)

    async def unlock(self, conversation: str) -> None:
        with suppress(RedisError, OSError):  # then the ticket lapses
            await self._unlock([f"annai:queue:{conversation}"], [self._tickets.pop(conversation)])

    async def save(self, commit: Commit) -> None:
        conversation, (turns, state, user), record, expires, due, receipt, profile = commit
        keys = [f"annai:{kind}:{conversation}" for kind in ("queue", "state", "turns", "receipts")]
        values: list[Any] = [
            self._tickets[conversation],
            conversation,
            turns,
            state,
            user,
            record,
            int(expires * 1000),
            due or "",
            "-" if profile is None else profile,
        ]
        values += [f"annai:receipt:{receipt[0]}", receipt[1]] if receipt else []
        with _faults():
            if not await self._save([*keys, f"annai:user:{user}", _DUE, f"annai:profile:{user}"], values):
                raise StoreError("the conversation's lock lapsed during the turn; send the message again")

    async def read(self, conversation: str) -> Stored | None:
        with _faults():
            return _stored(await self._redis.hmget(f"annai:state:{conversation}", Stored._fields))

    async def records(self, conversation: str, first: int, last: int) -> list[bytes]:
        with _faults():
            return (
                list(await self._redis.lrange(f"annai:turns:{conversation}", max(first, 1) - 1, last - 1))
                if last
                else []
            )

    async def receipt(self, key: str) -> bytes | None:
        with _faults():
            value: bytes | None = await self._redis.get(f"annai:receipt:{key}")
        return value

    async def keep_receipt(self, conversation: str, key: str, value: bytes, expires: float) -> None:
        name, receipts, until = f"annai:receipt:{key}", f"annai:receipts:{conversation}", int(expires * 1000)
        with _faults():
            await (
                self._redis.pipeline()
                .set(name, value, pxat=until)
                .sadd(receipts, name)
                .pexpireat(receipts, until)
                .execute()
            )

    async def profile(self, user: str) -> bytes | None:
        with _faults():
            value: bytes | None = await self._redis.get(f"annai:profile:{user}")
        return value

    async def keep_profile(self, user: str, profile: bytes) -> None:
        name = f"annai:profile:{user}"
        with _faults():
            await (self._redis.set(name, profile, keepttl=True) if profile else self._redis.delete(name))

    async def due(self, now: float) -> list[str]:
        with _faults():
            return [name.decode() for name in await self._redis.zrangebyscore(_DUE, "-inf", now, 0, _BATCH)]

    async def conversations(self, user: str | None = None) -> AsyncIterator[str]:
        with _faults():
            if user is None:
                keys = {key async for key in self._redis.scan_iter("annai:state:*", _BATCH)}
                names = {key.removeprefix(b"annai:state:") for key in keys}
            else:
                names = await self._redis.smembers(f"annai:user:{user}")
        for name in sorted(names):
            yield name.decode()

    async def erase(self, conversation: str) -> None:
        keys = [f"annai:{kind}:{conversation}" for kind in ("state", "turns", "receipts")]
        with _faults():
            stored, receipts = await self.read(conversation), await self._redis.smembers(keys[-1])
            erasing = self._redis.pipeline().delete(*keys, *receipts).zrem(_DUE, conversation)
            await erasing.srem(
                f"annai:user:{stored.user if stored else conversation}", conversation
            ).execute()

    async def expired(self) -> AsyncIterator[str]:
        """None: Redis frees them itself."""
        nothing: list[str] = []
        for conversation in nothing:
            yield conversation

    async def scrub(self) -> None:
        """Redis's own files are its operator's to rewrite."""

    async def publish(self, conversation: str, record: bytes) -> None:
        with _faults():
            await self._redis.publish(self._channel, record + b"\n" + conversation.encode())

    async def listen(self, listener: Listener) -> None:
        subscription = self._redis.pubsub(ignore_subscribe_messages=True)
        with _faults():
            await subscription.subscribe(self._channel)
        self._tasks.append(asyncio.create_task(_relay(subscription, listener)))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)
        await self._redis.aclose()

    async def _renew(self) -> None:
        while True:
            await asyncio.sleep(_RENEW_EVERY_S)
            renewals = self._redis.pipeline(transaction=False)
            for ticket in self._tickets.values():
                renewals.pexpire(ticket, _LEASE_MS)
            with suppress(RedisError, OSError):
                await renewals.execute()


async def _relay(subscription: Any, listener: Listener) -> None:
    async with subscription:
        while True:
            try:
                if message := await subscription.get_message(timeout=1):
                    record, _, conversation = message["data"].partition(b"\n")
                    listener(conversation.decode(), record)
            except (RedisError, OSError):
                await asyncio.sleep(1)  # the next read subscribes again


def _stored(fields: list[Any]) -> Stored | None:
    turns, state, user = fields
    return Stored(int(turns), state, user.decode()) if turns else None


@contextmanager
def _faults() -> Iterator[None]:
    try:
        yield
    except (RedisError, OSError, ValueError) as error:
        raise StoreError(
            f"Redis cannot be used ({error}); check that it runs, and the --store URL"
        ) from error
