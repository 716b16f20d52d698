"""What a conversation store does. It keeps bytes, and knows nothing of agents."""

from collections.abc import AsyncIterator, Callable
from typing import NamedTuple, Protocol

FORMAT_VERSION = 1

Listener = Callable[[str, bytes], None]


class Stored(NamedTuple):
    turns: int
    state: bytes
    user: str


class Commit(NamedTuple):
    """One turn, saved whole or not at all."""

    conversation: str
    stored: Stored
    record: bytes
    expires: float
    due: float | None = None
    """When its next reminder is."""
    receipt: tuple[str, bytes] | None = None
    profile: bytes | None = None
    """The user's new one."""


class Store(Protocol):
    """A process asks for a conversation's lock once at a time. Writing needs that lock."""

    async def lock(self, conversation: str) -> Stored | None:
        """Wait for other processes to finish with a conversation, and read it."""

    async def unlock(self, conversation: str) -> None: ...

    async def save(self, commit: Commit) -> None: ...

    async def read(self, conversation: str) -> Stored | None: ...

    async def records(self, conversation: str, first: int, last: int) -> list[bytes]:
        """Of these turns and those between. Turns count from 1."""

    async def receipt(self, key: str) -> bytes | None:
        """What was kept to recognise a message that comes again."""

    async def keep_receipt(self, conversation: str, key: str, value: bytes, expires: float) -> None: ...

    async def profile(self, user: str) -> bytes | None:
        """It goes with the last of the user's conversations."""

    async def keep_profile(self, user: str, profile: bytes) -> None:
        """An empty one is erased."""

    async def due(self, now: float) -> list[str]:
        """Some of the conversations that have a reminder to fire."""

    def conversations(self, user: str | None = None) -> AsyncIterator[str]: ...

    async def erase(self, conversation: str) -> None: ...

    def expired(self) -> AsyncIterator[str]:
        """Those that still take up space. Locking one erases it."""

    async def scrub(self) -> None:
        """Remove the copies of erased data that the store can reach."""

    async def publish(self, conversation: str, record: bytes) -> None:
        """Tell the listener of every process that serves this store."""

    async def listen(self, listener: Listener) -> None: ...

    async def close(self) -> None: ...
