"""How many posts on X held a word, day by day."""

import asyncio
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta

from yarl import URL

from annai.connectors.feeds.following import DEFAULT_POLICY
from annai.connectors.feeds.link import Json, Link, detail_of, open_link
from annai.connectors.feeds.policy import (
    FAILURES,
    Policy,
    Retries,
    StatusError,
    WrongServiceError,
    asked_wait,
)
from annai.connectors.feeds.x_stream import next_page, objects, x_endpoint
from annai.corpora.tables import cell
from annai.corpora.times import time_of
from annai.errors import InputError

DailyCounts = list[tuple[datetime, int]]

_RECENT = timedelta(days=7)
# X refuses an end that is less than ten seconds ago.
_JUST_NOW = timedelta(seconds=30)
_MAX_QUERY_LENGTH = {"recent": 512, "all": 1024}
_ENDS_A_PHRASE = re.compile(r'["“”＂\\＼\s]+')


async def word_counts(
    words: Iterable[str],
    *,
    start: datetime | None = None,
    end: datetime | None = None,
    language: str | None = "ja",
    on_notice: Callable[[str], None] = lambda notice: None,
    on_counts: Callable[[str, DailyCounts], None] = lambda word, counts: None,
    policy: Policy = DEFAULT_POLICY,
) -> dict[str, DailyCounts]:
    """Each word's posts per UTC day, oldest first and without reposts. By default, for the last 7 days.

    An earlier `start` uses the dearer archive, at a request per word and 31 days. `on_counts` gets each
    word as it is done, so that what has been paid for can be kept if a later request fails.
    """
    scope, span = _span(start, end)
    queries = {word: _query(word, language, _MAX_QUERY_LENGTH[scope]) for word in words}
    retries = Retries("X counts", x_endpoint(), policy, on_notice, is_endless=False)
    url = retries.endpoint.url / "2/tweets/counts" / scope
    answers: dict[str, DailyCounts] = {"": []}
    async with open_link(retries) as link:
        counter = _Counter(link, retries)
        for word, query in queries.items():
            if query not in answers:
                answers[query] = await counter.days(url, {"query": query, "granularity": "day"} | span)
            on_counts(word, list(answers[query]))
    return {word: list(answers[query]) for word, query in queries.items()}


class _Counter:
    def __init__(self, link: Link, retries: Retries) -> None:
        self._link = link
        self._retries = retries
        self._pause_s: float | None = None

    async def days(self, url: URL, query: dict[str, str]) -> DailyCounts:
        days: dict[datetime, int] = {}
        while query:
            try:
                page = await self._page(url.with_query(query))
                days.update(map(_bucket, objects(page, "data")))
            except FAILURES as error:
                failure = error
            else:
                self._retries.failures = 0
                query = next_page(page, query)
                continue
            await self._retries.wait_after(failure)
        return sorted(days.items())

    async def _page(self, url: URL) -> Json:
        if self._pause_s is not None:
            self._link.notify(f"the rate limit is spent; waiting {self._pause_s:.0f} s")
            await asyncio.sleep(self._pause_s + self._link.policy.first_delay_s)
            self._pause_s = None
        response, page = await self._link.fetch_json(url, self._retries.endpoint.bearer)
        self._pause_s = asked_wait(response.headers)
        if "data" not in page and "meta" not in page:
            raise StatusError(400, detail_of(page))
        return page


def _span(start: datetime | None, end: datetime | None) -> tuple[str, dict[str, str]]:
    """The cheaper endpoint that covers the span, and its parameters."""
    now = datetime.now(UTC)
    start, end = (time and time.astimezone(UTC) for time in (start, end))
    if (start or now - _RECENT) >= min(end or now, now):
        raise InputError("there are no days to count; give a start that is before both the end and now")
    times = {"start_time": start, "end_time": end if end and end < now - _JUST_NOW else None}
    scope = "all" if start and start < now - _RECENT + _JUST_NOW else "recent"
    return scope, {name: f"{time:%Y-%m-%dT%H:%M:%SZ}" for name, time in times.items() if time}


def _query(word: str, language: str | None, max_length: int) -> str:
    """Empty for a word with nothing to count. X ignores case, so one request serves every spelling."""
    if not (phrase := _ENDS_A_PHRASE.sub(" ", word).strip().lower()):
        return ""
    query = f'"{phrase}" -is:retweet' + (f" lang:{language}" if language else "")
    if len(query) > max_length:
        raise InputError(f"{word[:20]!r}… is too long for X's {max_length}-character query; shorten it")
    return query


def _bucket(bucket: Json) -> tuple[datetime, int]:
    try:
        return time_of(bucket["start"], UTC), int(cell(bucket, ("post_count", "tweet_count")))
    except (KeyError, TypeError, ValueError, InputError):
        raise WrongServiceError("a day in the answer has no start or no count") from None
