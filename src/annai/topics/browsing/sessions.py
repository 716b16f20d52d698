"""Logs as sessions of matched pages, made out of core.

Each part of a log is matched and cut into fragments of sessions wherever it is sent. The fragments wait on
disk, sorted by user into a few files, and the function that made them joins them one file at a time.
"""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from annai.corpora.logs.visits import MAX_SAMPLES, Malformed, Part, log_parts
from annai.errors import DataError, InputError
from annai.topics.browsing.directory import Directory
from annai.topics.browsing.index import NO_PAGE, Index
from annai.topics.lda.compiling import Array, compiled
from annai.topics.spreading import spread

_FILES = 32
_SPAN = np.dtype([("start", np.int64), ("end", np.int64), ("user", np.int32), ("page", np.int32)])


@dataclass
class Tally:
    requests: int = 0
    matched: int = 0
    challenges: int = 0
    malformed: int = 0
    samples: list[Malformed] = field(default_factory=list)


class Sessions(NamedTuple):
    """In order of user, and then of time."""

    names: list[str]
    users: Array
    """Each session's user, as an index into `names`."""
    starts: Array
    """Milliseconds since 1970."""
    pages: sparse.csr_matrix
    """Sessions × the directory's pages: whether the session matched the page."""
    tally: Tally

    @property
    def hit_rate(self) -> float:
        """The share of sessions with a match."""
        return float(np.mean(np.diff(self.pages.indptr) > 0))


class _Joined(NamedTuple):
    users: Array
    starts: Array
    ends: Array
    pages: sparse.csr_matrix


class _Matched(NamedTuple):
    names: list[str]
    spans: Array
    tally: Tally
    first_line: int | None
    lines: int


def read_sessions(
    logs: Iterable[Path],
    directory: Directory,
    zone: tzinfo,
    *,
    gap_s: float = 1800,
    workers: int | None = None,
    scheduler: str | None = None,
    on_count: Callable[[int], None] = lambda requests: None,
) -> Sessions:
    """A session ends at `gap_s` of silence. The order of the lines and of the files does not matter."""
    if not 0 < gap_s < 1e9:
        raise InputError(f"the gap is {gap_s}; give the seconds of silence that end a session, such as 1800")
    logs, gap = list(logs), max(1, round(gap_s * 1000))
    match = partial(_match, directory.index, len(directory), zone, gap)
    parts = chain.from_iterable(map(log_parts, logs))
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    tally = Tally()
    try:
        with tempfile.TemporaryDirectory(prefix="annai-") as scratch:
            for matched in _tallied(
                spread(match, parts, workers=workers, threads=True, scheduler=scheduler), tally
            ):
                _spill(
                    Path(scratch),
                    matched.spans,
                    np.array([numbers[name] for name in matched.names], np.int32),
                )
                on_count(tally.requests)
            files = (np.fromfile(file, _SPAN) for file in Path(scratch).iterdir())
            joined = [
                _join(spans["user"], spans["start"], spans["end"], spans["page"], len(directory), gap)
                for spans in files
            ]
    except OSError as error:
        problem = f"cannot hold the sessions ({error.strerror or error}); set TMPDIR to a disk with room"
        raise DataError(Path(tempfile.gettempdir()), problem) from error
    if not tally.requests:
        raise _nothing_read(logs, tally)
    names = sorted(numbers)
    ranks = np.argsort([numbers[name] for name in names])
    users = ranks[np.concatenate([each.users for each in joined])]
    starts = np.concatenate([each.starts for each in joined])
    pages = sparse.vstack([each.pages for each in joined], "csr")
    del joined
    order = np.argsort(users, kind="stable")
    return Sessions(names, users[order], starts[order], pages[order], tally)


def _match(index: Index, width: int, zone: tzinfo, gap: int, part: Part) -> _Matched:
    visits = part.visits(zone)
    pages = index.find(visits.urls)
    fragments = _join(visits.users, visits.times, visits.times, pages, width, gap)
    # A span for each page of a fragment, and one for a fragment that has none: it still prolongs a session.
    sizes = np.diff(fragments.pages.indptr)
    owners = np.concatenate([np.repeat(np.arange(len(sizes)), sizes), np.flatnonzero(sizes == 0)])
    spans = np.empty(len(owners), _SPAN)
    spans["user"], spans["start"], spans["end"] = (column[owners] for column in fragments[:3])
    spans["page"] = NO_PAGE
    spans["page"][: fragments.pages.nnz] = fragments.pages.indices
    matched = int(np.count_nonzero(pages != NO_PAGE))
    tally = Tally(len(pages), matched, visits.challenges, visits.malformed, visits.samples)
    return _Matched(visits.names, spans, tally, part.first_line, visits.lines)


def _tallied(parts: Iterator[_Matched], total: Tally) -> Iterator[_Matched]:
    line = 1
    for part in parts:
        line = part.first_line or line
        total.requests += part.tally.requests
        total.matched += part.tally.matched
        total.challenges += part.tally.challenges
        total.malformed += part.tally.malformed
        room = MAX_SAMPLES - len(total.samples)
        total.samples += [each._replace(line=line + each.line) for each in part.tally.samples[:room]]
        line += part.lines
        yield part


def _spill(folder: Path, spans: Array, numbers: Array) -> None:
    spans = spans.copy()
    spans["user"] = numbers[spans["user"]]
    files = (spans["user"] % _FILES).astype(np.uint8)
    bounds = np.cumsum(np.bincount(files, minlength=_FILES))
    for number, own in enumerate(np.split(spans.take(np.argsort(files, kind="stable")), bounds[:-1])):
        if len(own):
            with (folder / str(number)).open("ab") as file:
                file.write(own.data)


def _join(users: Array, starts: Array, ends: Array, pages: Array, width: int, gap: int) -> _Joined:
    """Spans of time, each with a page or none, as sessions in order of time."""
    users, starts, ends = (np.array(column) for column in (users, starts, ends))
    numbers, *sessions = _numbered(np.argsort(starts, kind="stable"), users, starts, ends, gap)
    found = np.flatnonzero(pages != NO_PAGE)
    cells = np.ones(len(found), bool), (numbers[found], pages[found])
    return _Joined(*sessions, sparse.csr_matrix(cells, (len(sessions[0]), width)))  # type: ignore[call-arg]


@compiled
def _numbered(order: Array, users: Array, starts: Array, ends: Array, gap: int) -> tuple[Array, ...]:
    """Each span's session, and each session's user, start and end."""
    latest = np.full(users.max() + 1 if len(users) else 0, -1, np.int32)
    numbers, firsts, lasts = np.empty(len(order), np.int32), np.empty_like(order), np.empty_like(ends)
    total = 0
    for span in order:
        session = latest[users[span]]
        if session < 0 or starts[span] - lasts[session] >= gap:
            session = latest[users[span]] = total
            firsts[session], lasts[session] = span, ends[span]
            total += 1
        lasts[session] = max(lasts[session], ends[span])
        numbers[span] = session
    return numbers, users[firsts[:total]], starts[firsts[:total]], lasts[:total].copy()


def _nothing_read(logs: list[Path], tally: Tally) -> Exception:
    if not tally.samples:
        return InputError(f"there is no request in {', '.join(map(str, logs))}; give a log that has some")
    first = tally.samples[0]
    return DataError(
        first.path, f"{first.problem} (none of {tally.malformed:,} lines can be read)", first.line
    )
