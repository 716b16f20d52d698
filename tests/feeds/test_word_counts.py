import asyncio
from datetime import UTC, datetime, timedelta

import pytest
from feeds.stand_ins import FIRST_TIME, Refusal

from annai.connectors.feeds import Policy, word_counts
from annai.connectors.feeds.policy import asked_wait
from annai.errors import FeedError, InputError


@pytest.fixture
def count(services, policy, notices):
    def run(*words, **options):
        return asyncio.run(word_counts(words, policy=policy, on_notice=notices.append, **options))

    return run


@pytest.mark.parametrize("field", ["post_count", "tweet_count"])
def test_the_archive_is_paged(services, count, field):
    services.count_field = field
    for days in (0, 0, 40):
        services.publish("台風", FIRST_TIME + timedelta(days, hours=3))
    days = count("台風", start=FIRST_TIME, end=FIRST_TIME + timedelta(70))["台風"]
    assert days == [(FIRST_TIME + timedelta(day), {0: 2, 40: 1}.get(day, 0)) for day in range(70)]
    assert len(services.requests_to("/counts/all")) == 3


@pytest.mark.parametrize("days", [None, 3])
def test_recent_days_cost_one_cheap_request_for_each_distinct_word(services, count, days):
    now = datetime.now(UTC)
    services.publish("EV の話", now - timedelta(1))
    counts = count("EV", "ev", "EV", " ", "雨", start=days and now - timedelta(days), end=now)
    totals = {word: sum(number for _, number in days) for word, days in counts.items()}
    assert totals == {"EV": 1, "ev": 1, " ": 0, "雨": 0}
    assert [request.path for request in services.requests] == ["/2/tweets/counts/recent"] * 2


def test_a_word_stays_text(services, count):
    count('a" OR from:b \\', "-is:reply", language=None)
    queries = [request.query["query"] for request in services.requests]
    assert queries == ['"a or from:b" -is:retweet', '"-is:reply" -is:retweet']


def test_faults_are_found_before_anything_is_billed(services, count):
    with pytest.raises(InputError, match="too long"):
        count("雨", "長" * 600)
    with pytest.raises(InputError, match="no days"):
        count("雨", start=FIRST_TIME, end=FIRST_TIME)
    assert not services.requests


def test_a_spent_limit_is_waited_for_between_requests(services, count, notices):
    services.count_headers = {"x-rate-limit-remaining": "0", "x-rate-limit-reset": "1660000000"}
    services.script.append(Refusal(429, headers=services.count_headers))
    assert list(count("雨", "風")) == ["雨", "風"]
    assert ["answered 429" in notices[0], "limit is spent" in notices[1], len(notices)] == [True, True, 2]


def test_what_was_paid_for_outlives_a_failure(services, count):
    kept = {}

    def keep(word, days):
        kept[word] = days
        services.script += [Refusal(503)] * 9

    with pytest.raises(FeedError, match=r"503.*try again later"):
        count("雨", "風", on_counts=keep)
    assert list(kept) == ["雨"]
    assert len(services.requests) == 1 + 4


def test_an_unknown_count_field_is_not_read_as_zero(services, count):
    services.count_field = "total"
    with pytest.raises(FeedError, match="no count"):
        count("雨")
    assert len(services.requests) == 1


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "90"}, 90),
        ({"Retry-After": "Fri, 12 Aug 2022 00:02:00 GMT"}, 120),
        ({"Retry-After": "9" * 400}, 86_400),
        ({"Retry-After": "soon"}, None),
        ({"x-rate-limit-remaining": "0", "x-rate-limit-reset": str(int(FIRST_TIME.timestamp()) + 600)}, 600),
        ({"x-rate-limit-remaining": "7", "x-rate-limit-reset": str(int(FIRST_TIME.timestamp()) + 600)}, None),
        ({"x-ratelimit-remaining": "0", "x-ratelimit-reset": "2022-08-12T00:05:00.000Z"}, 300),
        ({}, None),
    ],
)
def test_the_wait_that_a_server_asks_for(headers, seconds):
    assert asked_wait(headers | {"Date": "Fri, 12 Aug 2022 00:00:00 GMT"}) == seconds


@pytest.mark.parametrize(("failures", "least"), [(1, 1), (2, 2), (5, 16), (10, 320), (10_000, 320)])
def test_delays_double_with_jitter_up_to_a_cap(failures, least):
    delays = {Policy().delay(failures) for _ in range(20)}
    assert len(delays) > 1
    assert all(least <= delay <= least * 1.25 for delay in delays)
