"""Dated posts from a table, JSON Lines, an X archive or an RSS or Atom file."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any, NamedTuple

from annai.corpora.feed_entries import feed_rows, is_feed
from annai.corpora.files import read_blocks
from annai.corpora.tables import Rows, cell, read_rows
from annai.corpora.times import ROUNDED_NUMBER, time_of, zone_named
from annai.corpora.x_archive import archive_parts, is_archive
from annai.errors import DataError, InputError

__all__ = ["Post", "read_posts", "zone_named"]

_TEXT_COLUMNS = (
    *("text", "本文", "full_text", "content", "body", "tweet", "tweet text", "tweet_text", "post", "message"),
    *("テキスト", "投稿", "投稿内容", "内容", "ツイート", "ツイート本文", "ポスト本文"),
)
_DAY_COLUMNS = ("date", "day", "日付", "年月日", "投稿日")
_TIME_COLUMNS = (
    *("time", "created_at", "timestamp", "datetime", "日時", "投稿日時", "作成日時", "時刻", "投稿時刻"),
    *("createdat", "created at", "created", "posted_at", "published", "published_at", "pubdate", "時間"),
    *_DAY_COLUMNS,
)
_ID_COLUMNS = ("id_str", "id", "post_id", "tweet_id", "投稿id")
_NOTHING = frozenset(["", "nat", "nan", "null", "none", "na", "n/a", "#n/a", "-"])
_CLOCK = re.compile(r"(?:午[前後] ?)?\d\d?[:：時]")


class Post(NamedTuple):
    time: datetime
    """Always aware."""
    text: str
    id: str = ""


def read_posts(
    path: Path, zone: tzinfo, on_undated: Callable[[DataError], None] | None = None
) -> Iterator[Post]:
    """The posts that have text, in the file's order. A time with no zone is read in `zone`.

    A row with a blank time is a fault, unless `on_undated` is there to be told of it.
    """
    for source, rows in _sources(path):
        for line, row in rows:
            try:
                if not (text := _text(row)):
                    continue
                written = _written_time(row)
                if written.lower() not in _NOTHING:
                    yield Post(time_of(written, zone), text, _id(row))
                    continue
            except InputError as error:
                raise DataError(source, str(error), line or None) from error
            problem = f'the post {text[:20]!r} has no time; give one under "time", as 2025-04-01 09:30:00'
            undated = DataError(source, problem, line or None)
            if on_undated is None:
                raise undated
            on_undated(undated)


def _sources(path: Path) -> Iterator[tuple[Path, Rows]]:
    # A pipe can be read only once, so it is taken to hold rows.
    head = next(read_blocks(path), b"") if path.is_file() else b""
    if is_archive(path, head):
        yield from archive_parts(path)
    elif is_feed(head):
        yield path, feed_rows(path)
    else:
        yield path, _with_time_column(path, read_rows(path, _TEXT_COLUMNS))


def _with_time_column(path: Path, rows: Rows) -> Rows:
    """The rows. Where none can have a time, skipping them all as undated would hide the cause."""
    line = 0
    for line, row in rows:
        yield line, row
        if not row.keys().isdisjoint(_TIME_COLUMNS):
            yield from rows
            return
    if line:
        raise DataError(path, "has no column of times; add one called time, date or created_at")


def _text(row: dict[str, Any]) -> str:
    value = cell(row, _TEXT_COLUMNS)
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, dict | list):
        raise InputError("the text is a JSON list or object; give each post as one string")
    if row.keys().isdisjoint(_TEXT_COLUMNS):
        raise InputError('the row has no "text"; give the post under that name')
    is_missing = value is None or value != value  # pandas writes NaN
    return "" if is_missing else str(value)


def _written_time(row: dict[str, Any]) -> str:
    """The time, joined to its day where that has a column of its own."""
    value = cell(row, _TIME_COLUMNS)
    written = "" if value is None else str(value).strip()
    if (not written or _CLOCK.match(written)) and (day := cell(row, _DAY_COLUMNS)):
        return f"{str(day).removesuffix(' 00:00:00')} {written}".strip()
    return written


def _id(row: dict[str, Any]) -> str:
    """Empty where a spreadsheet has rounded it, since distinct ids then fall together."""
    value = cell(row, _ID_COLUMNS)
    written = "" if value is None else str(value)
    return (
        "" if written.lower() in _NOTHING or ROUNDED_NUMBER.fullmatch(written) else written.removesuffix(".0")
    )
