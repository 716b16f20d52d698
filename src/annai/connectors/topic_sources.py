"""Fetching the feeds that the agent takes topics from."""

import asyncio
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from annai.errors import AnnaiError, FeedError

_MOST_BYTES = 16_000_000


def fetch(url: str) -> bytes:
    import urllib3

    try:
        retries = urllib3.Retry(connect=1, read=1, redirect=5)
        response = urllib3.request(
            "GET", url, headers={"User-Agent": "annai"}, retries=retries, timeout=20, preload_content=False
        )
        with response:
            body = response.read(_MOST_BYTES + 1)
    except urllib3.exceptions.HTTPError as error:
        raise FeedError(
            f"cannot reach {shown(url)} ({type(getattr(error, 'reason', error)).__name__}); check the address"
        ) from None
    if response.status != 200 or len(body) > _MOST_BYTES:
        problem = (
            f"answered {response.status}" if response.status != 200 else f"sent over {_MOST_BYTES:,} bytes"
        )
        raise FeedError(f"{shown(url)} {problem}; check the address")
    return body


def shown(address: str) -> str:
    """A private feed's address has its secret in the query or before the host."""
    parts = urlsplit(address) if "://" in address else None
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}" if parts else address


async def refresh_feeds(older_than_s: float, on_fault: Callable[[str], None]) -> None:
    """A feed that fails keeps what it gave before."""
    from annai.topics.proposal import shelf

    for source in shelf.sources():
        if source.kind == "feed" and time.time() - source.read >= older_than_s:
            try:
                await asyncio.to_thread(shelf.add, source.address, fetch)
            except AnnaiError as error:
                on_fault(f"The topics of {shown(source.address)} were not refreshed: {error}")
