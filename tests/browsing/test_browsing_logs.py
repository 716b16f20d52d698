"""Every format of log and directory gives the same sessions, and faults are counted."""

import gzip
import json
import sqlite3
import tarfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from urllib.parse import quote
from zoneinfo import ZoneInfo

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annai.corpora.directories import Listing, read_directory
from annai.errors import AnnaiError
from annai.topics.browsing import Directory, read_sessions

TOKYO = ZoneInfo("Asia/Tokyo")
START = datetime(2024, 4, 13, 9, 30, tzinfo=TOKYO)
NEWS, BALL, FOOD = "http://news.example/", "http://news.example/sports/", "http://food.example/"
LISTINGS = [Listing("報道", NEWS, "新聞"), Listing("報道/野球", BALL, "A&B"), Listing("料理", FOOD, "和食")]
VISITS = [
    ("007", START, NEWS + "a?token=secret"),
    ("佐", START + timedelta(seconds=5), FOOD),
    ("007", START + timedelta(seconds=1799), "http://unlisted.example/"),
    ("007", START + timedelta(seconds=3598), BALL + "today"),
    ("007", START + timedelta(seconds=5398), FOOD),
]
SESSIONS = [("007", 0, [NEWS, BALL]), ("007", 5398, [FOOD]), ("佐", 5, [FOOD])]


def read(*paths, listings=LISTINGS, **options):
    directory = Directory(listings)
    found = read_sessions(paths, directory, TOKYO, workers=1, **options)
    return found.tally, [
        (found.names[user], start / 1000 - START.timestamp(), directory.urls.gather(pages.indices).to_list())
        for user, start, pages in zip(found.users, found.starts, found.pages, strict=True)
    ]


def table(spell=datetime.isoformat, row="{},{},{}\n", header=("user", "time", "url"), visits=VISITS):
    return row.format(*header) + "".join(row.format(user, spell(time), url) for user, time, url in visits)


def squid(user, time, url, status=200):
    return (
        f"{time.timestamp():.3f}     12 192.0.2.1 TCP_MISS/{status} 9 GET {url} {user} DIRECT/- text/html\n"
    )


def apache(user, time, url):
    return f'192.0.2.1 - {user} [{time:%d/%b/%Y:%H:%M:%S %z}] "GET {url} HTTP/1.1" 200 9 "-" "a \\"b\\""\n'


def saved(folder, content, name="log"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


ROWS = [{"user": user, "time": time.timestamp(), "URL": url} for user, time, url in VISITS]
SPELLINGS = {
    "squid": "".join(squid(*visit) for visit in VISITS),
    "apache": "".join(apache(*visit) for visit in VISITS),
    "gzip": gzip.compress(table().encode()),
    "json lines": "\n".join(map(json.dumps, ROWS)),
    "json array": json.dumps(ROWS, indent=1),
    "shift_jis": table(header=("ユーザー", "日時", "URL"), row="{},{},{}\r\n").encode("cp932"),
    "utf-16": table(row="{}\t{}\t{}\r\n").encode("utf-16"),
    "title rows": "\ufeff閲覧記録;;\n;;\n" + table(row="{};{};{}\n") + ";;\n",
    "quoted": table(row='"{}","{}","{}","two\nlines"\n').replace('"two\nlines"', "note", 1),
    "padded": table(row='{} , {} , "{}"\n'),
    "joined files": table(visits=VISITS[3:]) + table(visits=VISITS[:3]),
    "utc": table(lambda time: f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z"),
    "local": table(lambda time: f"{time:%Y/%m/%d %H:%M:%S}"),
    "japanese": table(lambda time: f"{time.year}年{time.month}月{time.day}日 {time:%H時%M分%S秒}"),
    "compact": table(lambda time: f"{time:%Y%m%d%H%M%S}"),
    "milliseconds": table(lambda time: int(time.timestamp() * 1000)),
    "day apart": table(lambda time: f"{time:%Y-%m-%d,%H:%M:%S}", header=("user", "date,time", "url")),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_sessions(tmp_path, spelling):
    tally, sessions = read(saved(tmp_path, SPELLINGS[spelling]))
    assert (sessions, tally.requests, tally.matched, tally.malformed) == (SESSIONS, 5, 4, 0)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [("user", "time", "url"), *((u, time.replace(tzinfo=None), url) for u, time, url in VISITS)]:
        book.active.append(row)
    book.save(tmp_path / "log.xlsx")
    assert read(tmp_path / "log.xlsx")[1] == SESSIONS


@pytest.mark.parametrize("name", ["History", "places.sqlite"])
def test_a_history_is_read_while_its_browser_locks_it(tmp_path, name):
    path = tmp_path / "007" / name
    path.parent.mkdir()
    pages, visits, epoch, journal = {
        "History": ("urls", "visits(url, visit_time)", 11_644_473_600, "TRUNCATE"),
        "places.sqlite": ("moz_places", "moz_historyvisits(place_id, visit_date)", 0, "WAL"),
    }[name]
    with closing(sqlite3.connect(path, isolation_level=None)) as browser:
        browser.executescript(
            f"PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode={journal};"
            f"CREATE TABLE {pages}(id, url); CREATE TABLE {visits};"
        )
        for number, (_, time, url) in enumerate(visit for visit in VISITS if visit[0] == "007"):
            browser.execute(f"INSERT INTO {pages} VALUES (?, ?)", (number, url))
            browser.execute(
                f"INSERT INTO {visits} VALUES (?, ?)", (number, int(time.timestamp() + epoch) * 10**6)
            )
        assert read(path)[1] == SESSIONS[:2]


@pytest.mark.parametrize("spelling", ["squid", "apache", "json lines", "local"])
@pytest.mark.parametrize("fault", [b"hunter2", b'a,"hunter2', b"a,http://u:hunter2@h/,b", b"{\x81 hunter2}"])
def test_a_malformed_line_is_counted_and_masked(tmp_path, spelling, fault):
    lines = SPELLINGS[spelling].encode().split(b"\n")
    tally, sessions = read(saved(tmp_path, b"\n".join([*lines[:2], b"", fault, *lines[2:]])))
    assert (sessions, tally.malformed, tally.samples[0].line) == (SESSIONS, 1, 4)
    assert "hunter" not in str(tally.samples[0][1:])


def test_lines_are_numbered_and_sessions_joined_across_blocks(tmp_path):
    lines = [squid("a", START + timedelta(seconds=second), NEWS + "x" * 200) for second in range(40_000)]
    tally, sessions = read(saved(tmp_path, "".join([*lines, "cut off"])))
    assert (sessions, tally.requests, tally.samples[0].line) == ([("a", 0, [NEWS])], 40_000, 40_001)


def test_a_cell_of_several_lines_may_straddle_blocks(tmp_path):
    row = f'a,{START},{NEWS},"{"x" * 2000}\n{"y" * 20_000}"\n'
    tally, _ = read(saved(tmp_path, "user,time,url,title\n" + row * 450))
    assert (tally.requests, tally.malformed) == (450, 0)


def test_a_refused_login_is_no_user(tmp_path):
    tally, sessions = read(saved(tmp_path, squid("hunter2", START, NEWS, 407) + SPELLINGS["squid"]))
    assert (sessions, tally.challenges) == (SESSIONS, 1)


def test_a_server_log_takes_the_host_of_the_directory_or_its_own(tmp_path):
    line = apache("-", START, "/sports/a.html")
    assert read(saved(tmp_path, line), listings=LISTINGS[:2])[1] == [("192.0.2.1", 0, [BALL])]
    assert read(saved(tmp_path, f"news.example:443 {line}"))[1] == [("192.0.2.1", 0, [BALL])]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no request"),
        ("user,time,url\n", "no request"),
        ("some prose\n", "is not a Squid"),
        ("user,url\na,b\n", "log:1: has no column called time"),
        ("user,time,url\na,01/02/2024 10:00,b\n", "log:2: .*either way round"),
        (b"SQLite format 3\0broken", "browser's history"),
    ],
)
def test_an_unusable_log_names_the_cause(tmp_path, content, message):
    with pytest.raises(AnnaiError, match=message):
        read(saved(tmp_path, content))


@settings(max_examples=40)
@given(st.sampled_from(["squid", "local", "json lines"]), st.binary(max_size=30))
def test_no_line_spoils_the_others(tmp_path_factory, spelling, noise):
    content = SPELLINGS[spelling].replace("佐", "z").encode() + b"\nx" + noise.replace(b"\n", b"") + b"\n"
    tally, _ = read(saved(tmp_path_factory.mktemp("noise"), content))
    assert (tally.requests, tally.malformed) == (5, 1)


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 60)), min_size=2), st.integers(1, 9))
def test_sessions_do_not_depend_on_order_or_files(tmp_path_factory, requests, gap):
    folder = tmp_path_factory.mktemp("logs")
    lines = [squid(user, START + timedelta(seconds=second), NEWS) for user, second in requests]
    logs = [saved(folder, "".join(lines[half::2]), str(half)) for half in (0, 1)]
    firsts = {(u, s) for u, s in requests if not any(u == v and s - gap < t < s for v, t in requests)}
    assert read(*logs, gap_s=gap)[1] == [(user, second, [NEWS]) for user, second in sorted(firsts)]


HOSTS = st.sampled_from(["a.example", "b.a.example", "aa.example"])
PAGES = st.tuples(HOSTS, st.lists(st.sampled_from(["x", "xx", "X", "東京", "a b"]), max_size=3).map(tuple))


@given(
    st.lists(PAGES, min_size=1, unique=True),
    PAGES,
    st.sampled_from(["https://{}", "http://u:p@www.{}:8080", "{}:443", "HTTP://WWW.{}."]),
    st.sampled_from(["", "/", "?next=http://a.example/x/", "#/x", ";id=1/x"]),
)
def test_the_longest_prefix_of_whole_segments_matches(listed, visited, origin, tail):
    urls = {page: "/".join(["http:/", page[0], *page[1]]) for page in listed}
    host, path = visited
    prefixes = [(host, path[:depth]) for depth in range(len(path), -1, -1)]
    url = "/".join([origin.format(host.upper()), *map(quote, path)]) + tail
    directory = Directory(Listing("c", each) for each in urls.values())
    assert directory.match([url]) == [next((urls[each] for each in prefixes if each in urls), None)]


@given(st.lists(st.text("a.:/@%?#;] \n東", max_size=12)))
def test_any_text_can_be_looked_up(urls):
    assert Directory(LISTINGS).match([*urls, BALL]) == [None] * len(urls) + [BALL]


def test_domains_folder_pages_and_queries():
    listed = ["http://u:p;q@a.example/d/index.html?key=1", "http://v.example/w?v=1", "http://v.example/w?v=2"]
    directory = Directory(
        [Listing("c", "d.example", subdomains=True), *(Listing("c", url) for url in listed)]
    )
    found = directory.match(["http://x.y.d.example/p", "xd.example", "a.example/d/e", "v.example/w?v=3"])
    assert found == ["d.example", None, "http://a.example/d/index.html", None]


def test_dumps_and_tables_give_the_same_listings(tmp_path):
    pages = "".join(
        f'<ExternalPage about="{url}">\n<d:Title>{title.replace("&", "&amp;")}</d:Title>\n'
        f"<d:Description>a & b</d:Description><topic>{category}</topic></ExternalPage>"
        for category, url, title, _ in LISTINGS
    )
    rdf = saved(tmp_path, gzip.compress(f'<?xml version="1.0"?>\n<RDF>{pages}</RDF>'.encode()), "content.gz")
    rows = "".join(f"{category},{url},{title}\n" for category, url, title, _ in LISTINGS)
    plain = saved(tmp_path, f"カテゴリ,URL,title\n{rows}".encode("cp932"), "directory.csv")
    (dump := tmp_path / "curlie").mkdir()
    sites = saved(
        dump, "".join(f"{e.url}\t{e.title}\t\t{n}\n" for n, e in enumerate(LISTINGS)), "rdf-J-c.tsv"
    )
    saved(dump, "".join(f"{n}\t{e.category}\t1\t\n" for n, e in enumerate(LISTINGS)), "rdf-J-s.tsv")
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(dump, "curlie-rdf")
    for path in (rdf, plain, dump, sites, tmp_path / "all.tar.gz"):
        assert list(read_directory(path)) == LISTINGS
