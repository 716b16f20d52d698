"""The items of an RSS or Atom feed."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any, NamedTuple

from annai.corpora.files import MAX_DOCUMENT_LENGTH, read_blocks
from annai.corpora.tables import Rows, cell
from annai.corpora.times import time_of
from annai.errors import DataError, InputError

ID_PREFIX = "rss:"
_START = re.compile(r"\W*<(?:\?xml|!--|!doctype|rss|feed|rdf:RDF)", re.IGNORECASE)
# What is labelled Shift_JIS is in practice Windows' superset, with ① and ㈱.
_SHIFT_JIS = re.compile(rb"""\A(<\?xml[^>]*encoding=["'])shift.jis""", re.IGNORECASE)


class FeedEntry(NamedTuple):
    title: str
    summary: str
    """Plain text."""
    link: str
    id: str
    """Never empty, and distinct between feeds."""
    time: datetime | None = None

    @property
    def text(self) -> str:
        if self.summary.startswith(self.title):
            return self.summary
        return f"{self.title}\n{self.summary}".strip()


def is_feed(head: bytes) -> bool:
    """Going by a file's first bytes."""
    return bool(_START.match(head[:200].replace(b"\0", b"").decode("ascii", "ignore")))


def read_feed_entries(data: bytes, zone: tzinfo = UTC) -> list[FeedEntry]:
    """A feed's items, in its order. One whose time is missing or unreadable has none."""
    entries = []
    for entry, written_time in _items(data):
        time = None
        with suppress(InputError):
            time = time_of(written_time, zone)
        entries.append(entry._replace(time=time))
    return entries


def feed_rows(path: Path) -> Rows:
    """A file's items as rows of `time`, `text` and `id`. Their lines are not known, and are given as 0."""
    data = bytearray()
    for block in read_blocks(path):
        data += block
        if len(data) > MAX_DOCUMENT_LENGTH:
            raise DataError(path, f"is a feed of over {MAX_DOCUMENT_LENGTH:,} bytes; split it into several")
    try:
        for entry, written_time in _items(bytes(data)):
            yield 0, {"time": written_time, "text": entry.text, "id": ID_PREFIX + entry.id}
    except InputError as error:
        raise DataError(path, str(error)) from error


def _items(data: bytes) -> Iterator[tuple[FeedEntry, str]]:
    """Each item, with its time as it is written."""
    import feedparser

    try:
        # Given anything but a stream, feedparser would open it as a path or a URL.
        parsed = feedparser.parse(io.BytesIO(_SHIFT_JIS.sub(rb"\1cp932", data)), sanitize_html=False)
    except Exception as error:  # feedparser passes on what its helpers raise at broken markup
        raise InputError(f"is not a readable RSS or Atom feed ({error}); correct its XML") from error
    if not parsed.get("version"):
        raise InputError("is not an RSS or Atom feed; give the feed itself, not the page that links to it")
    for item in parsed.entries:
        title = _plain(item.get("title_detail"))
        summary = _plain(item.get("summary_detail")) or _plain(next(iter(item.get("content", [])), None))
        link = item.get("link", "")
        identity = item.get("id") or link or hashlib.sha256(repr((title, summary)).encode()).hexdigest()[:16]
        if ":" not in identity:
            identity = f"{parsed.feed.get('link') or parsed.feed.get('title', '')}#{identity}"
        # feedparser's own reading of a time takes JST, and a missing zone, to be UTC.
        written_time = cell(dict(item), ("published", "updated", "created")) or ""
        yield FeedEntry(title, summary, link, identity), written_time


def _plain(detail: Any) -> str:
    from annai.corpora.web_pages import parse_html

    if not detail:
        return ""
    return parse_html(detail["value"]).text if "html" in detail["type"] else str(detail["value"]).strip()
