"""Feeding a stream from live sources, until the program is stopped."""

import asyncio
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import aclosing, suppress
from datetime import UTC, datetime, timedelta

from annai.connectors.feeds import Feed, follow
from annai.corpora.posts import Post
from annai.topics.streams.run import Stream

_SAVE_EVERY_S = 1
_MOST_UNSAVED = 500_000
_GRACE = timedelta(hours=1)
"""A period stays open for so long after its end."""


async def watch(
    stream: Stream, feeds: Sequence[Feed], refresh_s: float, on_notice: Callable[[str], None]
) -> None:
    """Posts are saved with their cursors every second, and the results are written anew every `refresh_s`."""
    arrived: asyncio.Queue[tuple[Post, str, str | None]] = asyncio.Queue(_MOST_UNSAVED)
    stopping = asyncio.Event()
    for each in (signal.SIGINT, signal.SIGTERM):
        with suppress(NotImplementedError):  # on Windows
            asyncio.get_running_loop().add_signal_handler(each, stopping.set)

    async def listen(feed: Feed, cursor: str | None) -> None:
        try:
            async with aclosing(follow(feed, cursor, on_notice)) as posts:
                async for post, following in posts:
                    await arrived.put((post, feed.name, following))
        finally:
            stopping.set()

    listeners = [asyncio.create_task(listen(feed, stream.cursor(feed.name))) for feed in feeds]
    due, unfitted, is_last = time.monotonic() + min(refresh_s, 10), 0, False
    while not is_last:
        with suppress(TimeoutError):
            await asyncio.wait_for(stopping.wait(), _SAVE_EVERY_S)
        if is_last := stopping.is_set():
            for listener in listeners:
                listener.cancel()
        batch = [arrived.get_nowait() for _ in range(arrived.qsize())]
        cursors = {name: cursor for _, name, cursor in batch if cursor}
        # Off the event loop, or the connections would stall.
        unfitted += (await asyncio.to_thread(stream.add, [post for post, _, _ in batch], cursors)).new
        if unfitted and (is_last or time.monotonic() >= due):
            latest = (await asyncio.to_thread(stream.update, datetime.now(UTC) - _GRACE))[-1]
            on_notice(f"{latest['period']}: {latest['posts']:,} posts. {' '.join(latest['hot_words'])}")
            due, unfitted = time.monotonic() + refresh_s, 0
    for outcome in await asyncio.gather(*listeners, return_exceptions=True):
        if isinstance(outcome, Exception):
            raise outcome
