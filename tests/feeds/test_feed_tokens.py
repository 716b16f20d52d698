import logging
import traceback

import pytest
from feeds.stand_ins import TOKEN, Refusal, Turn, running_services

from annai.connectors.feeds import open_feed
from annai.errors import FeedError, InputError

GUARDED = ["x", "mastodon", "misskey"]
MARK = "s3cret"


def variable(name):
    return f"ANNAI_{name.upper()}_TOKEN"


@pytest.mark.parametrize("name", GUARDED)
def test_a_bad_token_is_fatal_and_never_shown(services, take, notices, monkeypatch, caplog, name):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv(variable(name), f"wrong+{MARK}/=&")
    with pytest.raises(FeedError, match=rf"401 \(refused.*set {variable(name)}") as raised:
        take(services.specs[name], 1)
    assert raised.value.__context__ is None
    feed = open_feed(services.specs[name])
    shown = [*traceback.format_exception(raised.value), *notices, caplog.text, repr(vars(feed))]
    assert MARK not in "".join(shown)


@pytest.mark.parametrize("name", GUARDED)
def test_notices_hide_the_token(services, take, notices, name):
    services.publish("台風")
    long_quote = {"message": "x" * 365 + TOKEN}
    services.script += [Refusal(500, {"error": f"\x1b[2J{TOKEN}"}), Refusal(500, long_quote), Turn(posts=0)]
    take(services.specs[name], 1)
    assert "[2J[hidden]" in "".join(notices)
    assert not any(MARK in notice or "\x1b" in notice for notice in notices)


@pytest.mark.parametrize("name", GUARDED)
def test_a_token_follows_no_redirect(services, take, name):
    with running_services() as other:
        services.script.append(Refusal(307, headers={"Location": f"{other.url}/streaming?i={TOKEN}"}))
        with pytest.raises(FeedError, match="not sent through a redirect"):
            take(services.specs[name], 1)
        assert not other.requests


def test_mastodon_may_refuse_a_token_after_connecting(services, take):
    services.script.append(Turn(first=[{"error": "missing scope", "status": 401}]))
    with pytest.raises(FeedError, match=r"missing scope.*ANNAI_MASTODON_TOKEN"):
        take(services.specs["mastodon"], 1)


@pytest.mark.parametrize("spec", ["x:台風", "mastodon:http://social.example", "misskey:ws://notes.example"])
def test_no_token_goes_out_in_clear_text(services, monkeypatch, spec):
    monkeypatch.setenv("ANNAI_X_URL", "http://x.example")
    with pytest.raises(InputError, match="clear text"):
        open_feed(spec)


def test_nor_to_a_streaming_host_in_clear_text(services, take, monkeypatch):
    with running_services() as streaming:
        services.streaming_url = streaming.url.replace("http://127.0.0.1", "ws://localhost")
        monkeypatch.setattr("annai.connectors.feeds.endpoints.is_loopback", lambda host: host == "127.0.0.1")
        with pytest.raises(FeedError, match=r"streaming address.*clear text"):
            take(services.specs["mastodon"], 1)
        assert not streaming.requests


@pytest.mark.parametrize(("token", "message"), [("", "is not set"), (f"Bearer {MARK}", "the token alone")])
@pytest.mark.parametrize("name", ["x", "mastodon"])
def test_an_unusable_token(services, monkeypatch, name, token, message):
    monkeypatch.setenv(variable(name), token)
    with pytest.raises(InputError, match=message) as raised:
        open_feed(services.specs[name])
    assert MARK not in str(raised.value)


@pytest.mark.parametrize(
    "spec", [f"misskey:wss://notes.example/streaming?i={MARK}", f"https://me:{MARK}@news.example/feed"]
)
def test_a_secret_in_a_spec_is_refused(spec):
    with pytest.raises(InputError, match="in the environment") as raised:
        open_feed(spec)
    assert MARK not in str(raised.value)


def test_the_key_of_a_private_feed_is_not_in_its_name():
    names = {open_feed(f"https://news.example/feed?key={MARK}{number}").name for number in (1, 2)}
    assert len(names) == 2
    assert MARK not in "".join(names)
