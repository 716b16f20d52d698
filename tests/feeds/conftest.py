import asyncio
from contextlib import aclosing
from dataclasses import replace

import pytest
from feeds.stand_ins import services  # noqa: F401

from annai.connectors.feeds import Policy, follow, open_feed

QUICK = Policy(first_delay_s=0.0001, longest_delay_s=0.01, poll_s=0.01)


@pytest.fixture
def policy():
    return QUICK


@pytest.fixture
def notices():
    return []


@pytest.fixture
def take(notices):
    """Follows a feed until it has given so many posts. Other keywords change the policy."""

    def run(spec, count, cursor=None, *, language="ja", **limits):
        async def collect():
            taken = []
            feed = open_feed(spec, language=language)
            posts = follow(feed, cursor, notices.append, policy=replace(QUICK, **limits))
            async with asyncio.timeout(20), aclosing(posts):
                while len(taken) < count:
                    taken.append(await anext(posts))
            return taken

        return asyncio.run(collect())

    return run
