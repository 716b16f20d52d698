"""An RSS or Atom feed, polled."""

import asyncio
import hashlib
from datetime import UTC, datetime, tzinfo

import orjson

from annai.connectors.feeds.endpoints import Endpoint, address_of, as_http
from annai.connectors.feeds.following import Events
from annai.connectors.feeds.link import Link, json_object
from annai.connectors.feeds.policy import WrongServiceError
from annai.corpora.feed_entries import ID_PREFIX, read_feed_entries
from annai.corpora.posts import Post
from annai.errors import InputError

_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class PolledFeed:
    """Its cursor holds the conditions for the next request, and a digest of each item last seen."""

    def __init__(self, address: str, zone: tzinfo) -> None:
        url = as_http(address_of(address, "rss:https://HOST/feed.xml", has_query=True))
        # A private feed's key sits in its query.
        self.name = f"rss:{url.with_query(None)}" + (
            f"#{_digest(url.query_string)}" if url.query_string else ""
        )
        self.endpoint = Endpoint(url)
        self._zone = zone

    async def events(self, link: Link, cursor: str | None) -> Events:
        while True:
            last = json_object(cursor or "") or {}
            response, data = await link.fetch(self.endpoint.url, last.get("conditions", {}))
            if response.status != 304:
                posts = await asyncio.to_thread(self._posts, data)
                seen = set(last.get("seen", []))
                fresh = [post for digest, post in posts.items() if digest not in seen]
                # Only the last post moves the cursor, so a run that stops before it loses none.
                for post in fresh[:-1]:
                    yield post, cursor
                conditions = {
                    condition: value
                    for name, condition in _CONDITIONS.items()
                    if (value := response.headers.get(name)) and value.isascii()
                }
                cursor = orjson.dumps({"conditions": conditions, "seen": list(posts)}).decode()
                yield fresh[-1] if fresh else None, cursor
            await asyncio.sleep(link.policy.poll_s)

    def _posts(self, data: bytes) -> dict[str, Post]:
        """Oldest first, under the digests of their ids. An item with no time is dated as it arrives."""
        try:
            entries = read_feed_entries(data, self._zone)
        except InputError as error:
            raise WrongServiceError("the answer is not an RSS or Atom feed") from error
        now = datetime.now(UTC)
        posts = sorted(Post(entry.time or now, entry.text, ID_PREFIX + entry.id) for entry in entries)
        return {_digest(post.id): post for post in posts if post.text}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
