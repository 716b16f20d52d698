"""The agent's sources of topics and trends, under ANNAI_HOME."""

import time
from collections.abc import Callable, Iterable
from datetime import datetime
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import orjson

from annai import storage
from annai.errors import DataError, InputError
from annai.topics import trends
from annai.topics.proposal.candidates import Candidate, feed_candidates, read_candidates

FORMAT_VERSION = 1
MAX_CANDIDATES = 100_000
"""In one source."""


class Source(NamedTuple):
    address: str
    """A URL, or the absolute path of a file or of a stream's folder."""
    kind: str
    """feed, file or trends."""
    size: int
    read: float
    """When it was last read."""


def folder() -> Path:
    return storage.home() / "topics"


def add(address: str, fetch: Callable[[str], bytes]) -> Source:
    """Read a source, in place of what it gave before. A stream's trends are read whenever they change."""
    address, zone, now = _absolute(address), datetime.now().astimezone().tzinfo, time.time()
    assert zone
    found: Iterable[Candidate] = ()
    if "://" in address:
        # A feed that stops answering must not be told as news for ever.
        kind, found = (
            "feed",
            [each._replace(time=each.time or now) for each in feed_candidates(fetch(address), zone)],
        )
    elif Path(address, trends.FILE).exists():
        kind = "trends"
    else:
        kind, found = "file", read_candidates(Path(address), zone)
    candidates = []
    for each in found:
        if each.words:
            candidates.append(list(each))
        if len(candidates) > MAX_CANDIDATES:
            raise InputError(f"a source may have {MAX_CANDIDATES:,} topics; choose among those in {address}")
    count = len(trends.Trends.load(Path(address)).ratios) if kind == "trends" else len(candidates)
    source = Source(address, kind, count, now)
    storage.write_json_lines(
        _path(address), [{"format": FORMAT_VERSION, **source._asdict()}, {"candidates": candidates}]
    )
    return source


def remove(address: str) -> None:
    if not (path := _path(_absolute(address))).exists():
        raise InputError("that is not a source; annai topics sources list shows them")
    path.unlink()


def sources() -> list[Source]:
    return [_read(path, whole=False)[0] for path in sorted(folder().glob("*.jsonl"))]


def candidates_of(source: Source) -> list[Candidate]:
    return _read(_path(source.address), whole=True)[1]


def _read(path: Path, *, whole: bool) -> tuple[Source, list[Candidate]]:
    try:
        with path.open("rb") as file:
            fields = orjson.loads(file.readline())
            if (version := fields.pop("format")) != FORMAT_VERSION:
                raise DataError(
                    path, f"has format {version}, and this annai reads {FORMAT_VERSION}; upgrade annai"
                )
            return Source(**fields), list(
                map(Candidate._make, orjson.loads(file.readline())["candidates"])
            ) if whole else []
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise DataError(path, f"is damaged ({error}); delete it, and add its source again") from error


def _absolute(address: str) -> str:
    return address if "://" in address else str(Path(address).expanduser().resolve())


def _path(address: str) -> Path:
    return folder() / f"{blake2b(address.encode(errors='replace'), digest_size=8).hexdigest()}.jsonl"
