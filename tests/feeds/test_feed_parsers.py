"""Whatever a file or a server holds, it is read rightly or refused with annai's own error."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import format_datetime

import pytest
from feeds import stand_ins
from feeds.stand_ins import FIRST_TIME, Item, Turn
from hypothesis import given
from hypothesis import strategies as st

from annai.corpora.feed_entries import read_feed_entries
from annai.corpora.times import time_of, zone_named
from annai.errors import InputError

TOKYO = zone_named("Asia/Tokyo")
SPELLINGS = [
    datetime.isoformat,
    format_datetime,
    lambda time: f"{time.year}/{time.month}/{time.day} {time.hour}:{time:%M:%S}",
    lambda time: f"{time.year}年{time.month}月{time.day}日{time.hour}時{time.minute}分{time.second}秒",
    lambda time: f"{time.astimezone(UTC):%a %b %d %H:%M:%S +0000 %Y}",
    lambda time: f"{time:%d %B %Y %I:%M:%S %p}",
    lambda time: str(int(time.timestamp()) * 1000),
    lambda time: str((time.timestamp() + 9 * 3600) / 86_400 + 25_569),
]
TIME_PIECES = [
    "2022",
    "8",
    "12",
    "99",
    "9" * 30,
    "-",
    "/",
    ":",
    ".",
    " ",
    "+",
    "年",
    "月",
    "時",
    "T",
    "GMT",
    "e",
]
FEED_PIECES = [
    "<item>", "</item>", "<title>", "</title>", "<description>", "<guid>", "</guid>", "<pubDate>", "\0",
    "</pubDate>", "<link/>", "<![CDATA[", "]]>", "&#xD800;", "&#99999999999;", "&amp;", "台風", "2022-08-12",
]  # fmt: skip
FRAMES = {
    "bluesky": stand_ins.bluesky_v2_frame,
    "bluesky_v1": stand_ins.bluesky_v1_frame,
    "mastodon": stand_ins.mastodon_frame,
    "misskey": stand_ins.misskey_frame,
    "x": stand_ins.x_frame,
}


@given(st.integers(400_000_000, 4_000_000_000), st.sampled_from(SPELLINGS))
def test_a_time_survives_each_spelling(seconds, spell):
    time = datetime.fromtimestamp(seconds, TOKYO)
    assert time_of(spell(time), TOKYO) == time


@given(st.lists(st.sampled_from(TIME_PIECES), max_size=12).map("".join) | st.text(max_size=12))
def test_any_text_is_an_aware_time_or_refused(text):
    with suppress(InputError):
        assert time_of(text, TOKYO).utcoffset() is not None


@given(st.lists(st.sampled_from(FEED_PIECES), max_size=12).map("".join))
def test_any_markup_is_entries_or_refused(markup):
    with suppress(InputError):
        entries = read_feed_entries(f'<rss version="2.0"><channel><item>{markup}'.encode())
        assert all(entry.id for entry in entries)


def damaged(value):
    """Each copy of a JSON value with one part of it replaced."""
    yield from [None, 7, "", [], [None], {}, {"text": 7}]
    if isinstance(value, str) and value.startswith("{"):
        yield from map(json.dumps, damaged(json.loads(value)))
    if isinstance(value, list):
        yield from ([part] for part in damaged(value[0]))
    if isinstance(value, dict):
        yield from (value | {name: part} for name in value for part in damaged(value[name]))


@pytest.mark.parametrize("name", FRAMES)
def test_no_damaged_frame_stops_a_feed(services, take, name):
    frames = [json.dumps(frame) for frame in damaged(FRAMES[name](Item(99, "noise", FIRST_TIME, "en")))]
    services.script.append(Turn(first=frames))
    services.publish("台風")
    assert take(services.specs[name], 1)[0][0].text == "台風"
