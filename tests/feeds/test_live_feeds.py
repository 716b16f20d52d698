import json
import threading
from datetime import UTC, datetime, timedelta

import pytest
from feeds.stand_ins import (
    FIRST_TIME,
    STREAMS,
    Item,
    Refusal,
    Turn,
    mastodon_frame,
    running_services,
    x_frame,
)

from annai.connectors.feeds import open_feed
from annai.errors import FeedError, InputError

TEXTS = ["台風が来る", "雨 & 風 <強い>", "電車が止まった", "晴れてきた"]
FEEDS = [*STREAMS, "rss"]


def texts(taken):
    return [post.text for post, _ in taken]


@pytest.fixture
def busy(services):
    for text in TEXTS:
        services.publish(text)
    return services


@pytest.mark.parametrize("name", FEEDS)
def test_posts_have_their_time_and_a_prefixed_id(busy, take, name):
    posts = [post for post, _ in take(busy.specs[name], 4)]
    assert [post.text for post in posts] == TEXTS
    assert posts[0].time.replace(microsecond=0) == FIRST_TIME + timedelta(seconds=1)
    assert len({post.id for post in posts}) == 4
    assert {post.id.partition(":")[0] for post in posts} == {name.removesuffix("_v1")}


@pytest.mark.parametrize("ending", ["close", "cut"])
@pytest.mark.parametrize("name", STREAMS)
def test_a_drop_neither_loses_nor_repeats_a_post(busy, take, notices, name, ending):
    busy.script += [Turn(posts=2, then=ending), Turn(posts=2, then=ending)]
    assert texts(take(busy.specs[name], 4)) == TEXTS
    assert sum("trying again" in notice for notice in notices) == 2


@pytest.mark.parametrize("name", STREAMS)
def test_a_stall_is_a_drop(busy, take, notices, name):
    busy.script.append(Turn(posts=1, then="stall"))
    assert texts(take(busy.specs[name], 4, stall_s=0.1, attempts=100)) == TEXTS
    assert any("gone silent" in notice for notice in notices)


@pytest.mark.parametrize("name", FEEDS)
def test_rate_limits_and_outages_are_waited_out(busy, take, notices, name):
    busy.script += [Refusal(429, headers={"Retry-After": "0"}), Refusal(429), *[Refusal(503, "<html>")] * 4]
    assert texts(take(busy.specs[name], 4)) == TEXTS
    assert sum("answered 429" in notice for notice in notices) == 2


@pytest.mark.parametrize("name", STREAMS)
def test_reposts_other_languages_and_junk_are_left_out(services, take, notices, name):
    services.publish("拡散", is_repost=True)
    services.publish("a storm", language="en")
    services.publish("untagged", language=None)
    services.publish("  ")
    services.publish("地震", language=None)
    services.publish("揺れた", language="ja-JP")
    services.script.append(Turn(first=["{broken", "[1]", {"event": "delete", "payload": "1"}]))
    assert texts(take(services.specs[name], 2)) == ["地震", "揺れた"]
    assert sum("not JSON" in notice for notice in notices) == 1
    assert texts(take(services.specs[name], 2, language=None)) == ["a storm", "untagged"]


@pytest.mark.parametrize(
    ("name", "visibility"),
    [("mastodon", "unlisted"), ("mastodon", "private"), ("misskey", "home"), ("misskey", "followers")],
)
def test_only_public_posts(services, take, name, visibility):
    services.publish("内緒", visibility=visibility)
    services.publish("公開 12:30:45 :blob_cat::wave:")
    assert texts(take(services.specs[name], 1)) == ["公開 12:30:45"]


@pytest.mark.parametrize("name", STREAMS)
def test_an_oversized_message_ends_only_its_connection(busy, take, notices, name):
    busy.script.append(Turn(first=[{"padding": "x" * 5000}]))
    assert texts(take(busy.specs[name], 4, max_message_bytes=2000)) == TEXTS
    assert any("trying again" in notice for notice in notices)


def test_a_post_dated_ahead_is_dated_now(services, take):
    services.publish("未来から", datetime(2999, 1, 1, tzinfo=UTC))
    assert take(services.specs["mastodon"], 1)[0][0].time <= datetime.now(UTC)


@pytest.mark.parametrize("name", ["bluesky", "bluesky_v1"])
def test_jetstream_resumes_after_the_cursor(busy, take, name):
    _, (_, cursor) = take(busy.specs[name], 2)
    assert texts(take(busy.specs[name], 2, cursor)) == TEXTS[2:]
    assert busy.requests[-1].query["cursor"] == cursor


def test_the_cursor_moves_past_posts_that_are_left_out(services, take):
    services.publish("a storm", language="en")
    services.publish("台風")
    services.script.append(Turn(posts=1))
    take(services.specs["bluesky"], 1)
    assert [request.query.get("cursor") for request in services.requests] == [None, "1"]


@pytest.mark.parametrize("name", ["bluesky", "bluesky_v1"])
def test_a_cursor_that_is_too_old_gives_what_is_left(services, take, notices, name):
    for days, text in enumerate(TEXTS):
        services.publish(text, FIRST_TIME + timedelta(days))
    ((_, cursor),) = take(services.specs[name], 1)
    services.oldest_kept = 3
    assert texts(take(services.specs[name], 2, cursor)) == TEXTS[2:]
    assert sum("some posts are missed" in notice for notice in notices) == 1


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        ("bluesky", {"$type": "error", "error": "GoingAway"}),
        ("x", {"errors": [{"title": "GoingAway", "disconnect_type": "UpstreamOperationalDisconnect"}]}),
    ],
)
def test_an_error_frame_is_a_drop(busy, take, notices, name, frame):
    busy.script.append(Turn(first=[frame]))
    assert texts(take(busy.specs[name], 4)) == TEXTS
    assert "GoingAway" in notices[-1]


def test_x_adds_its_rule_once_and_ignores_other_rules(busy, take):
    others = [{"id": "1", "value": "cats"}, {"id": "2", "value": "dogs"}]
    busy.rules += others
    busy.script += [Turn(first=[x_frame(Item(99, "猫", FIRST_TIME), "1")], posts=1)]
    assert texts(take(busy.specs["x"], 4)) == TEXTS
    assert busy.rules == [*others, {"id": "3", "value": "台風 lang:ja", "tag": "annai"}]


def test_x_gives_the_whole_of_a_long_post(services, take):
    frame = x_frame(Item(1, "長い…", FIRST_TIME))
    frame["data"]["note_tweet"] = {"text": "長い話の全文"}
    services.script.append(Turn(first=[frame]))
    assert texts(take(services.specs["x"], 1)) == ["長い話の全文"]


def test_x_refuses_a_rule(services, take):
    with pytest.raises(FeedError, match=r"no match for \(.*correct the address or the rule"):
        take("x:(台風", 1)


@pytest.mark.parametrize("refusal", [Refusal(402), Refusal(429, {"title": "UsageCapExceeded"})])
def test_spent_credit_is_fatal(services, take, refusal):
    services.script.append(refusal)
    with pytest.raises(FeedError, match="add credit"):
        take(services.specs["x"], 1)


def test_mastodon_streams_from_the_host_that_it_names(services, take):
    with running_services() as streaming:
        services.streaming_url = streaming.url.replace("http", "ws")
        streaming.publish("別のホスト")
        assert texts(take(services.specs["mastodon"], 1)) == ["別のホスト"]


def test_a_content_warning_is_part_of_the_text(services, take):
    frame = mastodon_frame(Item(1, "本文", FIRST_TIME))
    frame["payload"] = json.dumps(json.loads(frame["payload"]) | {"spoiler_text": "注意"})
    services.script.append(Turn(first=[frame]))
    assert texts(take(services.specs["mastodon"], 1)) == ["注意\n本文"]


def test_misskey_needs_no_token(busy, take, monkeypatch):
    monkeypatch.delenv("ANNAI_MISSKEY_TOKEN")
    assert texts(take(busy.specs["misskey"], 1)) == TEXTS[:1]
    assert not busy.requests[0].query


def test_rss_polls_on_condition_and_resumes(busy, take):
    taken = take(busy.url + "/feed.xml", 4)
    assert [cursor is None for _, cursor in taken] == [True, True, True, False]
    later = threading.Timer(0.1, busy.publish, ["続報"])
    later.start()
    assert texts(take(busy.specs["rss"], 1, taken[-1][1])) == ["続報"]
    assert busy.requests[-1].headers["If-None-Match"] == '"4"'
    assert busy.requests[-1].headers["If-Modified-Since"] == "Fri, 12 Aug 2022 00:00:00 GMT"


def test_rss_follows_a_redirect(busy, take):
    busy.script.append(Refusal(301, headers={"Location": "/feed.xml?moved"}))
    assert texts(take(busy.specs["rss"], 4)) == TEXTS


def test_rss_has_a_size_limit(busy, take):
    with pytest.raises(FeedError, match="over 100 bytes"):
        take(busy.specs["rss"], 1, max_document_bytes=100)


@pytest.mark.parametrize("refusal", [Refusal(404), Refusal(200, "<html><p>ようこそ</p></html>")])
@pytest.mark.parametrize("name", ["bluesky", "misskey", "rss"])
def test_a_wrong_address_is_fatal_unless_it_has_worked(busy, take, name, refusal):
    busy.script += [refusal, refusal]
    with pytest.raises(FeedError, match="check the address"):
        take(busy.specs[name], 1)
    assert take(busy.specs[name], 1, cursor="1")


def test_a_server_that_never_stays_connected_is_given_up(services, take):
    services.script += [Turn(posts=0)] * 4
    with pytest.raises(FeedError, match="check the address, ANNAI_MASTODON_TOKEN and the network"):
        take(services.specs["mastodon"], 1)


def test_a_failed_tls_handshake_is_given_up(services, take):
    with pytest.raises(FeedError, match=r"cannot connect to 127\.0\.0\.1.*check the address"):
        take(services.specs["rss"].replace("http", "https"), 1)


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        (
            "bluesky",
            "bluesky:wss://jetstream.us-east.bsky.network/xrpc/network.bsky.jetstream.subscribeEvents",
        ),
        ("Bluesky:wss://relay.example/subscribe/", "bluesky:wss://relay.example/subscribe"),
        ("mastodon:Social.example", "mastodon:https://social.example"),
        ("misskey:wss://notes.example/streaming", "misskey:https://notes.example"),
        ("https://news.example/a.xml#top", "rss:https://news.example/a.xml"),
        ("x: from:someone", "x:from:someone"),
    ],
)
def test_names(services, spec, name):
    assert open_feed(spec).name == name


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("twitter", "no feed called 'twitter'"),
        ("x:", "no rule"),
        ("mastodon", "mastodon:https://HOST"),
        ("rss:file:///feed.xml", "not valid"),
        ("rss:https://news..example/", "not valid"),
        ("misskey:https://notes.example:port", "not valid"),
    ],
)
def test_faulty_specs(services, spec, message):
    with pytest.raises(InputError, match=message):
        open_feed(spec)
