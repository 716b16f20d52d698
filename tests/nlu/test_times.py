import re
from datetime import date, datetime, timedelta, timezone
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annai.nlu.normalize import key_of
from annai.nlu.times import DURATION, ENGLISH_NUMBER, duration_seconds, english_number, find_times, resolve

NOW = datetime(2027, 1, 6, 10, 0, 0, 250, tzinfo=timezone(timedelta(hours=9)))  # a Wednesday
quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)

DATES = {
    "2027-01-06": "今日|きょう|今夜|今週|水曜|today|today's|this morning",
    "2027-01-07": "明日|あした|アシタ|明日の朝|木曜日|もくようび|7日|tomorrow|thursday|on the 7th",
    "2027-01-08": "明後日|今度の金曜|next friday|the day after tomorrow|in two days|第二金曜日",
    "2027-01-09": "週末|今週末|三日後|みっかご|this weekend|three days from now",
    "2027-01-05": "昨日|今週の火曜|1日前|yesterday|last tuesday",
    "2027-01-11": "来週|next week",
    "2027-01-12": "来週の火曜|火曜|tuesday next week|next week tuesday",
    "2027-01-13": "次の水曜日|一週間後|next wednesday|in a week|the thirteenth",
    "2027-01-23": "二週間後の土曜日|にじゅうさんにち|january twenty third",
    "2027-01-29": "今月の最後の金曜日|the last friday of the month",
    "2027-01-31": "月末|今月末|一月末",
    "2027-02-01": "来月の一日|ついたち|来月|the first of next month",
    "2027-02-10": "来月の十日|february ten|10 feb",
    "2027-03-05": "3月5日|三月五日|３月５日（金）|さんがついつか|令和9年3月5日"
    "|二千二十七年三月五日|2027-03-05|3/5"
    "|march fifth|the fifth of march|March 5th, 2027|march five twenty twenty seven|friday march 5|3/5/2027",
    "2027-08-13": "13日の金曜日",
    "2028-01-05": "1月5日|来年の1月5日|january fifth",
    "2028-02-29": "2月29日",
    "2019-05-01": "令和元年5月1日|first of may two thousand and nineteen",
}
TIMES = {
    "01-06T20:00": "今夜8時|今晩の八時|8時|はちじ|夜8時頃|午後8時|20時|こんやはちじ"
    "|tonight at eight|8pm|at eight"
    "|eight p. m.|eight o'clock|eight in the evening|tonight at 8 pm",
    "01-06T15:30": "午後3時半|3時半|今日の3時30分|ごごさんじはん|昼の3時半"
    "|half past three|three thirty pm|three thirty",
    "01-06T12:00": "正午|12時|午後12時|午後0時|お昼の12時|noon|12 pm",
    "01-06T10:10": "10分後|十分後|じゅっぷんご|あと10分|今から10分後"
    "|in ten minutes|ten minutes from now|ten past ten",
    "01-06T11:30": "1時間半後|in an hour and a half",
    "01-06T09:30": "30分前|今朝9時半|half an hour ago",
    "01-06T19:30": "19:30|７：３０|夕方7時半|7:30 pm|しちじさんじゅっぷん",
    "01-06T19:50": "8時10分前|8時の10分前|ten minutes to eight|at ten to eight",
    "01-06T13:00": "一時|午後一時|at one",
    "01-07T07:00": "明日の朝七時|朝7時|明日7時|午前7時|07:00|あしたのあさしちじ"
    "|tomorrow at seven|seven am tomorrow",
    "01-07T07:30": "7:30 am|tomorrow morning at seven thirty|7:30 a.m. tomorrow",
    "01-07T00:00": "夜12時|今夜12時|深夜0時|24時|午前0時|midnight|tonight at midnight|12 am",
    "01-07T01:00": "25時|今夜1時|今日の25時|tonight at 1 am",
    "01-12T17:00": "来週の火曜の午後5時|five pm on tuesday|next tuesday at five pm",
    "01-13T09:00": "水曜の午前9時|wednesday at 9 am",
    "03-05T19:30": "3月5日19時30分|2027/3/5 19:30|march 5 at 7:30 pm",
}
CASES = [(text, value, "date") for value, texts in DATES.items() for text in texts.split("|")] + [
    (text, f"2027-{value}:00+09:00", "time") for value, texts in TIMES.items() for text in texts.split("|")
]


def found(text):
    key = key_of(text)
    return [key[start:end] for start, end, _ in find_times(key)]


@pytest.mark.parametrize(("text", "value", "kind"), CASES)
def test_expressions_are_found_whole_and_resolved(text, value, kind):
    assert resolve(text, NOW) == value
    assert [match.kind for match in find_times(key_of(text))] == [kind]


@pytest.mark.parametrize(
    ("text", "expressions"),
    [
        ("今夜8時に知らせて", ["今夜8時"]),
        ("明日の3時から5時まで", ["明日の3時", "5時"]),
        ("月曜、火曜は休み", ["月曜", "火曜"]),
        ("明日の朝食", ["明日"]),
        ("明日正午に", ["明日正午"]),
        ("alexa午前六時", ["午前六時"]),
        ("十五分後に", ["十五分後"]),
        ("四日市に十日に着く", ["十日"]),
        ("あしたはちじにおこして", ["あしたはちじ"]),
        ("8時に10分間", ["8時"]),
        ("Wake me at 5 pm on Friday, please", ["5 pm on friday"]),
        ("may i book it for may fifth?", ["may fifth"]),
        ("a table for two tomorrow", ["tomorrow"]),
        ("café at noon", ["noon"]),
    ],
)
def test_expressions_inside_sentences(text, expressions):
    assert found(text) == expressions


@pytest.mark.parametrize(
    "text",
    "十分です|一時停止|一時的に|一時ストップ|3時間|日本|四日市|三日月|一日中|良い一日を|3日間"  # noqa: SIM905
    "|二、三日|五月雨|明日香村"
    "|とうきょう|きょうと|こんばんは|宝くじの売り場|アスファルト|いつか行こうか|99時|13月|朝"
    "|03-1234-5678|1/2カップ|きょうだい|1泊2日|会議の十分前"
    "|may i|second|the second one|wait a second|i am here|at five percent|good morning|ten minutes|".split(
        "|"
    ),
)
def test_lookalikes_are_not_times(text):
    assert found(text) == []
    assert resolve(text, NOW) is None


@pytest.mark.parametrize(
    "text",
    ["2月30日", "2027年2月29日", "午前15時", "8時70分", "明日の天気", "明日と今日", "in 999999999 years"],
)
def test_what_is_unreal_or_more_than_an_expression_has_no_value(text):
    assert resolve(text, NOW) is None


def test_the_supplied_clock_and_zone_decide():
    assert resolve("25時", NOW.replace(hour=0, minute=30)) == "2027-01-06T01:00:00+09:00"
    assert resolve("今夜8時", NOW.replace(hour=21)) == "2027-01-06T20:00:00+09:00"
    assert resolve("今夜8時", NOW.replace(tzinfo=None)) == "2027-01-06T20:00:00"
    assert resolve("1ヶ月後", NOW.replace(day=31)) == "2027-02-28"
    before_summer_time = datetime(2027, 3, 13, 23, tzinfo=ZoneInfo("America/New_York"))
    assert resolve("in four hours", before_summer_time) == "2027-03-14T04:00:00-04:00"
    assert resolve("tomorrow at 9 am", before_summer_time) == "2027-03-14T09:00:00-04:00"


@pytest.mark.parametrize(
    ("seconds", "texts"),
    [
        (
            5400,
            "1時間半|一時間三十分|1.5時間|90分間|いちじかんはん|1時間と30分"
            "|an hour and a half|one and a half hours",
        ),
        (5400, "1 hour 30 minutes|one hour and thirty minutes"),
        (900, "十五分"),
        (180, "さんぷん|三分|3 min|three minutes"),
        (600, "十分|ジュップン|ten minutes"),
        (1800, "half an hour|a half hour"),
        (900, "a quarter of an hour"),
        (14_400, "よじかん"),
        (150, "2分半|2分30秒"),
        (172_800, "2日間|two days|a couple of days"),
    ],
)
def test_durations(seconds, texts):
    for text in texts.split("|"):
        assert duration_seconds(text) == seconds, text
        assert re.search(DURATION, f"「{key_of(text)}」")[0] == key_of(text)


@pytest.mark.parametrize("text", ["", "田中さん", "3時", "十分です", "三分の一", "second", "a second chance"])
def test_lookalikes_are_not_durations(text):
    assert duration_seconds(text) is None
    assert re.search(DURATION, text) is None


@pytest.mark.parametrize(
    ("words", "value"),
    [
        ("zero", 0),
        ("Twenty-five", 25),
        ("seventeen", 17),
        ("two hundred", 200),
        ("a hundred and six", 106),
        ("one million two hundred thousand and five", 1_200_005),
        ("three point one four", 3.14),
        ("two and a half", 2.5),
        ("five five", None),
        ("a", None),
    ],
)
def test_english_numbers(words, value):
    assert english_number(words) == value


def test_english_numbers_are_whole_words():
    assert re.findall(ENGLISH_NUMBER, "someone often has sixty five tennis balls") == ["sixty five"]


@quick
@given(st.dates(date(1900, 1, 1), date(2199, 12, 31)), st.integers(13, 23), st.integers(0, 59))
def test_written_dates_round_trip(day, hour, minute):
    expected = f"{day}T{hour}:{minute:02}:00+09:00"
    assert resolve(f"{day.year}年{day.month}月{day.day}日{hour}時{minute}分", NOW) == expected
    assert resolve(f"{day} {hour}:{minute:02}", NOW) == expected


JAPANESE = [
    *"013一十千万時分日月年半前後の:/.",
    "時間",
    "今夜",
    "来週",
    "金曜",
    "じゅう",
    "よ",
    "く",
    "じ",
    "ぷん",
]
ENGLISH = [
    "0",
    "12",
    "31st",
    "a",
    "at",
    "in",
    "may",
    "twenty",
    "one",
    "second",
    "half",
    "past",
    "pm",
    "days",
    "ago",
]


@quick
@given(
    st.lists(st.sampled_from(JAPANESE), max_size=8).map("".join)
    | st.lists(st.sampled_from(ENGLISH), max_size=6).map(" ".join)
    | st.text(max_size=10)
)
def test_any_text_gives_ordered_spans_and_iso_values(text):
    key = key_of(text)
    matches = list(find_times(key))
    assert all(0 <= start < end <= len(key) for start, end, _ in matches)
    assert all(first.end <= second.start for first, second in pairwise(matches))
    for start, end, _ in matches:
        if value := resolve(key[start:end], NOW):
            datetime.fromisoformat(value)
    assert (duration_seconds(text) or 0) >= 0
