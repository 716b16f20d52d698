import gzip
import json
import zipfile
from datetime import UTC, date, datetime, timedelta

import pytest
from openpyxl import Workbook

from annai.corpora.feed_entries import FeedEntry, read_feed_entries
from annai.corpora.posts import Post, read_posts, zone_named
from annai.errors import DataError, InputError

TOKYO = zone_named("Asia/Tokyo")
MORNING = datetime(2022, 8, 12, 9, tzinfo=TOKYO)
MIDNIGHT = MORNING.replace(hour=0)


@pytest.fixture
def read(tmp_path):
    def run(content, name="posts.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_posts(tmp_path / name, TOKYO, **options))

    return run


@pytest.mark.parametrize(
    "written",
    [
        "2022-08-12T09:00:00", "2022-08-12T00:00:00.000Z", "2022/8/12 9:00", "2022/08/12 09:00:00 JST",
        "2022年8月12日 9時", "２０２２年８月１２日（金）９時００分", "令和4年8月12日 午前9時",
        "2022/8/12(金) 9:00:00.0", "Fri Aug 12 00:00:00 +0000 2022", "Fri, 12 Aug 2022 00:00:00 -0000",
        "Thu, 11 Aug 2022 20:00:00 EDT", "Fri Aug 12 2022 09:00:00 GMT+0900 (日本標準時)",
        "2022-08-12 00:00:00 UTC", "Aug 12, 2022 9:00 AM", "12.08.2022 09:00", "20220812090000",
        1660262400, 1660262400.0, "1660262400000", 1660262400000000, 44785.375,
    ],
)  # fmt: skip
def test_spellings_of_a_time(read, written):
    assert read(json.dumps({"time": written, "text": "台風"})) == [Post(MORNING, "台風")]


@pytest.mark.parametrize("written", ["2022-08-12", "2022/8/12", "2022年8月12日", "20220812", "44785"])
def test_a_bare_date_is_read_in_the_zone(read, written):
    assert read(f"日付,本文\n{written},台風\n".encode("cp932")) == [Post(MIDNIGHT, "台風")]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("01/02/2024", "'01/02/2024' has day and month either way round; put the year first"),
        ("22/8/12", "write the year in full"),
        ("9:00", "lacks a year"),
        ("8月12日", "cannot be read"),
        ("2022-08", "lacks a year, month or day"),
        ("2022", "cannot be read"),
        ("2022/2/30", "cannot be read"),
        ("0001-01-01T00:00:00Z", "cannot be read"),
        ("1.66E+12", "lost digits"),
        ("2022-08-12 09:00 IST", "'IST' is not clear"),
    ],
)
def test_a_time_is_never_guessed(read, written, message):
    with pytest.raises(DataError, match=f"posts.csv:3: .*{message}"):
        read(f"time,text\n2022-08-12,雨\n{written},台風\n", on_undated=print)


def test_hours_past_midnight(read):
    assert read("time,text\n2022/8/11 25:30,台風\n")[0].time == MIDNIGHT + timedelta(hours=1.5)


def test_the_day_and_the_clock_in_two_columns(read):
    posts = read("date,time,text\n2022/8/12,9:00,台風\n2022/8/12,,雨\n")
    assert posts == [Post(MORNING, "台風"), Post(MIDNIGHT, "雨")]


def test_excel_cells(tmp_path):
    workbook = Workbook()
    for row in [
        ("ID", "Created_At", "Text"),
        (7, datetime(2022, 8, 12, 9), "台風"),
        (8, date(2022, 8, 12), 110),
    ]:
        workbook.active.append(row)
    workbook.save(tmp_path / "posts.xlsx")
    posts = list(read_posts(tmp_path / "posts.xlsx", TOKYO))
    assert posts == [Post(MORNING, "台風", "7"), Post(MIDNIGHT, "110", "8")]


def test_an_id_that_was_rounded_is_no_id(read):
    posts = read("id,time,text\n1.5578E+18,20220812,雨\n12.0,20220812,風\nnan,20220812,雪\n")
    assert [post.id for post in posts] == ["", "12", ""]


def test_empty_and_undated_rows(read):
    rows = [{"time": "soon", "text": " "}, {"time": None, "text": None}, {"text": "雨"}]
    rows += [{"time": time, "text": "台風"} for time in (None, "NaT", "", "2022-08-12")]
    content = gzip.compress("\n".join(map(json.dumps, rows)).encode())
    undated = []
    assert read(content, "posts.jsonl.gz", on_undated=undated.append) == [Post(MIDNIGHT, "台風")]
    assert [error.line for error in undated] == [3, 4, 5, 6]
    with pytest.raises(DataError, match=r"gz:3: the post '雨' has no time"):
        read(content, "posts.jsonl.gz")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("when,text\n2022-08-12,雨\n", "no column of times"),
        ('{"time": "2022-08-12", "words": "雨"}', ':1: the row has no "text"'),
        ('{"time": "2022-08-12", "text": ["雨"]}', ":1: the text is a JSON list"),
        ("<!DOCTYPE html><p>雨</p>", "not an RSS or Atom feed"),
        ('window.YTD.like.part0 = [{"like": {"fullText": "雨"}}]', "name the archive's tweets.js"),
    ],
)
def test_files_of_something_else(read, content, message):
    with pytest.raises(DataError, match=message):
        read(content, on_undated=lambda error: None)


def archive_part(part, *texts):
    tweets = [
        {
            "tweet": {
                "id_str": f"{part}{index}",
                "created_at": "Fri Aug 12 00:00:00 +0000 2022",
                "full_text": text,
            }
        }
        for index, text in enumerate(texts)
    ]
    return f"window.YTD.tweets.part{part} = {json.dumps(tweets, indent=2, ensure_ascii=False)}"


def test_an_x_archive_in_each_form(tmp_path):
    with zipfile.ZipFile(tmp_path / "archive.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/tweets-part10.js", archive_part(10, "雪"))
        archive.writestr("data/tweets-part2.js", archive_part(2, "風"))
        archive.writestr("data/tweets.js", archive_part(0, "RT @someone: 拡散", "雨 &amp; 雷"))
        archive.writestr("data/deleted-tweets.js", archive_part(0, "消した"))
        archive.extractall(tmp_path / "unpacked")
    posts = [Post(MORNING, "雨 & 雷", "x:01"), Post(MORNING, "風", "x:20"), Post(MORNING, "雪", "x:100")]
    for name in ("archive.zip", "unpacked", "unpacked/data"):
        assert list(read_posts(tmp_path / name, TOKYO)) == posts
    assert list(read_posts(tmp_path / "unpacked/data/tweets-part2.js", TOKYO)) == posts[1:2]


def test_what_is_not_an_archive(read, tmp_path):
    with pytest.raises(DataError, match=r"holds no data/tweets\.js"):
        list(read_posts(tmp_path, TOKYO))
    with pytest.raises(DataError, match="not a readable zip"):
        read(b"PK\x03\x04 cut short", "archive.zip")
    with pytest.raises(DataError, match="cannot be read"):
        list(read_posts(tmp_path / "absent.csv", TOKYO))


RSS = """<?xml version="1.0" encoding="{encoding}"?>
<rss version="2.0"><channel><link>https://news.example/</link>
<item><guid isPermaLink="false">1</guid><title>台風①</title><link>https://news.example/1</link>
<description>&lt;p&gt;雨が&lt;b&gt;強い&lt;/b&gt;&lt;script&gt;x()&lt;/script&gt;&lt;/p&gt;</description>
<pubDate>Fri, 12 Aug 2022 09:00:00 JST</pubDate></item>
<item><title>日付なし</title><link>https://news.example/2</link></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>urn:a</id><title>1 &lt; 2</title>
<updated>2022-08-12T09:00:00</updated><content type="html">&lt;p&gt;本文&lt;/p&gt;</content></entry></feed>"""


@pytest.mark.parametrize(
    ("label", "codec"), [("UTF-8", "utf-8-sig"), ("Shift_JIS", "cp932"), ("UTF-16", "utf-16")]
)
def test_rss(read, label, codec):
    data = RSS.format(encoding=label).encode(codec)
    assert read_feed_entries(data) == [
        FeedEntry("台風①", "雨が強い", "https://news.example/1", "https://news.example/#1", MORNING),
        FeedEntry("日付なし", "", "https://news.example/2", "https://news.example/2", None),
    ]
    undated = []
    posts = read(data, "news.xml", on_undated=undated.append)
    assert posts == [Post(MORNING, "台風①\n雨が強い", "rss:https://news.example/#1")]
    assert "日付なし" in str(undated[0])


def test_atom(read):
    assert read(ATOM, "news.atom") == [Post(MORNING, "1 < 2\n本文", "rss:urn:a")]


def test_bytes_are_never_taken_for_an_address(services, tmp_path):
    (tmp_path / "news.atom").write_text(ATOM, encoding="utf-8")
    for address in (f"{services.url}/feed.xml", str(tmp_path / "news.atom")):
        with pytest.raises(InputError, match="not an RSS or Atom feed"):
            read_feed_entries(address.encode())
    assert not services.requests


@pytest.mark.parametrize(
    ("name", "hours"), [("Asia/Tokyo", 9), ("jst", 9), ("utc", 0), ("+09:00", 9), ("UTC-3:30", -3.5)]
)
def test_zones(name, hours):
    offset = datetime(2022, 8, 12, tzinfo=UTC).astimezone(zone_named(name)).utcoffset()
    assert offset == timedelta(hours=hours)


@pytest.mark.parametrize("name", ["Tokyo", "Asia", "", "../zone", "+99:00"])
def test_unknown_zones(name):
    with pytest.raises(InputError, match="such as Asia/Tokyo"):
        zone_named(name)
