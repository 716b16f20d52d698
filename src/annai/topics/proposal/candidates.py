"""The topics that could be raised, from tables, text files and feeds."""

from collections.abc import Iterator
from datetime import tzinfo
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from annai.corpora.documents import read_documents
from annai.corpora.feed_entries import is_feed, read_feed_entries
from annai.corpora.files import read_blocks
from annai.errors import DataError, InputError
from annai.nlu.normalize import normalize_prose
from annai.topics.grave import is_grave
from annai.topics.proposal.interests import words_of

NEWS = "ニュース"
"""A word that every item of a feed has."""
_MOST_TEXT = 2000


class Candidate(NamedTuple):
    id: str | int
    title: str
    text: str
    words: list[str]
    subjects: list[str]
    """The words that it is about. They count double, and take the user's likes and dislikes."""
    key: str
    """Short, and the same for the same topic from any source."""
    is_grave: bool
    opener: str = ""
    category: str = ""
    url: str = ""
    time: float | None = None
    """When a feed's item was published."""


def candidate(
    id: str | int,
    title: str,
    text: str,
    *,
    opener: str = "",
    category: str = "",
    keywords: str = "",
    url: str = "",
) -> Candidate:
    text = text[:_MOST_TEXT]
    listed = normalize_prose(f"{keywords} {category}").split()
    subjects = list(dict.fromkeys([*listed, *words_of(f"{title}\n{keywords}")]))
    words = list(
        dict.fromkeys([*subjects, *words_of(opener if opener and keywords else f"{opener}\n{text}")])
    )
    key = blake2b((opener or title or text).encode(errors="replace"), digest_size=5).hexdigest()
    grave = is_grave(f"{title}\n{opener}\n{text}")
    return Candidate(id, title, text, words, subjects or words, key, grave, opener, category, url)


def read_candidates(path: Path, zone: tzinfo) -> Iterator[Candidate]:
    if path.is_file() and is_feed(next(read_blocks(path), b"")):
        try:
            yield from feed_candidates(b"".join(read_blocks(path)), zone)
        except InputError as error:
            raise DataError(path, str(error)) from error
        return
    for each in read_documents([path]):
        extras = {name: each.field(name) for name in ("opener", "category", "keywords")}
        yield candidate(each.id, each.title, each.text, url=each.url, **extras)


def feed_candidates(data: bytes, zone: tzinfo) -> Iterator[Candidate]:
    for entry in read_feed_entries(data, zone):
        made = candidate(entry.id, entry.title, entry.summary, url=entry.link)
        yield made._replace(
            words=[*made.words, NEWS] if NEWS not in made.words else made.words,
            time=entry.time.timestamp() if entry.time else None,
        )
