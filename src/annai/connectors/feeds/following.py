"""A feed's posts for ever, across reconnections."""

import time
from collections import OrderedDict
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from datetime import UTC, datetime
from typing import Protocol

from annai.connectors.feeds.endpoints import Endpoint
from annai.connectors.feeds.link import Link, open_link
from annai.connectors.feeds.policy import FAILURES, DropError, Policy, Retries
from annai.corpora.posts import Post

Events = AsyncGenerator[tuple[Post | None, str | None], None]
"""For each sign of life, the post if there is one, and the cursor after it."""

DEFAULT_POLICY = Policy()
_REMEMBERED_IDS = 50_000


class Feed(Protocol):
    name: str
    """Stable, and free of secrets."""
    endpoint: Endpoint

    def events(self, link: Link, cursor: str | None) -> Events:
        """What one connection brings."""


async def follow(
    feed: Feed, cursor: str | None, on_notice: Callable[[str], None], *, policy: Policy = DEFAULT_POLICY
) -> AsyncGenerator[tuple[Post, str | None], None]:
    """Each post once, with the cursor that resumes after it. Only `FeedError` ends it."""
    retries = Retries(feed.name, feed.endpoint, policy, on_notice, has_worked=cursor is not None)
    seen: OrderedDict[str, None] = OrderedDict()
    while True:
        started = time.monotonic()
        failure: Exception = DropError("the server closed the connection")
        try:
            async with open_link(retries) as link, aclosing(feed.events(link, cursor)) as events:
                async for post, position in events:
                    cursor, retries.has_worked = position, True
                    if post is None or post.id in seen:
                        continue
                    seen[post.id] = None
                    if len(seen) > _REMEMBERED_IDS:
                        seen.popitem(last=False)
                    retries.failures = 0
                    # A post dated ahead would end the present period early.
                    yield Post(min(post.time, datetime.now(UTC)), post.text, post.id), cursor
        except FAILURES as error:
            failure = error
        if time.monotonic() - started > policy.steady_s:
            retries.has_worked, retries.failures = True, 0
        await retries.wait_after(failure)
