"""A run over a post stream: taking posts in, and moving the model through their periods."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial
from hashlib import blake2b
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from annai.corpora.posts import Post, zone_named
from annai.errors import InputError
from annai.topics.counting import Counts, count_words
from annai.topics.lda.compiling import Array
from annai.topics.streams import state
from annai.topics.streams.model import StreamModel
from annai.topics.streams.results import write_results
from annai.topics.streams.settings import StreamSettings

Row = dict[str, Any]

MAX_PERIODS = 15_000
_POSTS_AT_ONCE = 50_000
_CLOCK_ERROR = timedelta(days=2)


class Intake(NamedTuple):
    new: int
    duplicates: int
    late: int
    """Of the new ones, those of a finished period. They are learned with the next."""


@contextmanager
def open_stream(
    folder: Path | str, *, workers: int | None = None, scheduler: str | None = None, **settings: Any
) -> Iterator["Stream"]:
    """Begin a run in the folder, or go on with the one there. The settings are `StreamSettings`' fields."""
    with state.opened(Path(folder)) as database:
        yield Stream(
            database, Path(folder), state.settings_of(database, Path(folder), settings), workers, scheduler
        )


class Stream:
    def __init__(
        self,
        database: sqlite3.Connection,
        folder: Path,
        settings: StreamSettings,
        workers: int | None,
        scheduler: str | None,
    ) -> None:
        self.settings, self.zone = settings, zone_named(settings.timezone)
        self._database, self._folder, self._workers, self._scheduler = database, folder, workers, scheduler

    def cursor(self, feed: str) -> str | None:
        return next(
            (
                cursor
                for (cursor,) in self._database.execute("SELECT cursor FROM cursors WHERE feed = ?", [feed])
            ),
            None,
        )

    def add(self, posts: Iterable[Post], cursors: Mapping[str, str] | None = None) -> Intake:
        """All or none, in any order. A post with another's text and id (or else time) is dropped."""
        database, opening, posts = self._database, self._first_open(), iter(posts)
        given = new = late = 0
        entry = partial(self._entry, Counter[tuple[datetime, str]]())
        seen = lru_cache(64)(lambda period: set(self._seen(period).tolist()))
        with state.transaction(database):
            while batch := sorted(map(entry, islice(posts, _POSTS_AT_ONCE))):
                given += len(batch)
                old = [each for each in batch if each[0] < opening and each[1] not in seen(each[0])]
                insert = "INSERT OR IGNORE INTO waiting VALUES (?, ?, ?)"
                late += database.executemany(insert, old).rowcount
                new += database.executemany(insert, (each for each in batch if each[0] >= opening)).rowcount
            database.executemany("REPLACE INTO cursors VALUES (?, ?)", (cursors or {}).items())
            self._check_span()
        return Intake(new + late, given - new - late, late)

    def update(
        self, open_from: datetime | None = None, on_period: Callable[[Row], None] = lambda row: None
    ) -> list[Row]:
        """Fit what waits, write the results, and return every period's row.

        The last period stays open, and so do all from `open_from` on: more posts may come, and they are then
        fitted again. Every other period is saved as it is finished.
        """
        database = self._database
        sizes = dict(database.execute("SELECT period, count(*) FROM waiting GROUP BY period").fetchall())
        first = self._first_open() or min(sizes, default=0)
        periods = range(first, max([*sizes, first]) + 1 if sizes else first)
        closing = min(periods.stop - 1, self._period_at(open_from) if open_from else periods.stop)
        batches = self._counted(periods, sizes)
        with state.transaction(database):
            model = StreamModel(database, self.settings, self._workers)
        for period in range(periods.start, closing):
            with state.transaction(database):
                on_period(self._finish(model, period, *next(batches)))
        with state.transaction(database, keep=False):
            for period in range(max(closing, periods.start), periods.stop):
                on_period(self._finish(model, period, *next(batches)))
            rows = [
                orjson.loads(row) for (row,) in database.execute("SELECT row FROM finished ORDER BY period")
            ]
        database.executescript("PRAGMA incremental_vacuum")
        if rows:
            write_results(self._folder, rows, self.settings)
            model.trends().save(self._folder)
        return rows

    def _finish(self, model: StreamModel, period: int, counts: Counts, origins: Array, keys: Array) -> Row:
        is_timely = origins == period
        outcome = model.step(period, counts, None if is_timely.all() else is_timely)
        row = {"period": str(self.settings.first_day(period)), **outcome._asdict()}
        row |= {"posts": int(is_timely.sum()), "late_posts": int((~is_timely).sum())}
        row["perplexity"] = outcome.perplexity and round(outcome.perplexity, 1)
        model.save()
        self._database.execute("INSERT INTO finished VALUES (?, ?)", [period, orjson.dumps(row)])
        self._database.execute("DELETE FROM waiting WHERE period <= ?", [period])
        for origin in np.unique(origins).tolist():
            known = np.append(self._seen(origin), keys[origins == origin]).astype("<i8")
            self._database.execute("REPLACE INTO seen VALUES (?, ?)", [origin, known.tobytes()])
        return row

    def _counted(self, periods: range, sizes: Mapping[int, int]) -> Iterator[tuple[Counts, Array, Array]]:
        """Each period's counts, and its posts' own periods and keys. Small periods are tokenised together."""
        start = periods.start
        while start < periods.stop:
            end, total = start, 0
            while end < periods.stop and total < _POSTS_AT_ONCE:
                end, total = end + 1, total + sizes.get(end, 0)
            where = f"FROM waiting WHERE period < {end} ORDER BY period, key"
            pairs = np.fromiter(
                self._database.execute(f"SELECT period, key {where}"), np.dtype((np.int64, 2))
            )
            texts = (text.decode() for (text,) in self._database.execute(f"SELECT text {where}"))
            counts = count_words(texts, workers=self._workers, scheduler=self._scheduler)
            # In alphabetical order, the words' numbers do not depend on which periods came together.
            words = sorted(counts.words)
            matrix = counts.under(words, len(words))
            bounds = [0, *np.searchsorted(pairs[:, 0], range(start + 1, end + 1))]
            for low, high in pairwise(bounds):
                own = Counts(matrix[low:high], words)
                yield own.only(own.document_frequencies() > 0), pairs[low:high, 0], pairs[low:high, 1]
            start = end

    def _entry(self, repeats: Counter[tuple[datetime, str]], post: Post) -> tuple[int, int, bytes]:
        name = post.id or str(post.time.timestamp())
        if not (post.id or post.time.hour or post.time.minute or post.time.second):
            # Many people say the same on one day, so under a bare date each repeat is a post of its own.
            repeats[post.time, post.text] += 1
            name += f"/{repeats[post.time, post.text]}"
        text, mark = (each.encode(errors="replace") for each in (post.text, f"{name}\n"))
        return (
            self._period_at(post.time),
            int.from_bytes(blake2b(mark + text, digest_size=8).digest(), signed=True),
            text,
        )

    def _period_at(self, time: datetime) -> int:
        local = time.astimezone(self.zone) if time.tzinfo else time
        return self.settings.period_of(local.date())

    def _first_open(self) -> int:
        first: int = self._database.execute("SELECT coalesce(max(period) + 1, 0) FROM finished").fetchone()[0]
        return first

    def _seen(self, period: int) -> Array:
        found = self._database.execute("SELECT keys FROM seen WHERE period = ?", [period]).fetchone()
        return np.frombuffer(found[0] if found else b"", "<i8")

    def _check_span(self) -> None:
        """One mistyped year would finish every period up to it."""
        query = "SELECT (SELECT min(period) FROM waiting), (SELECT max(period) FROM waiting)"
        first, last = self._database.execute(query).fetchone()
        if last is None:
            return
        days = self.settings.first_day(first), self.settings.first_day(last)
        if last > self._period_at(datetime.now(UTC) + _CLOCK_ERROR):
            raise InputError(
                f"a post is dated in the future, in the period from {days[1]}; correct or remove it"
            )
        if last - max(first, self._first_open()) >= MAX_PERIODS:
            raise InputError(
                f"the posts run from {days[0]} to {days[1]}, which is over {MAX_PERIODS:,} periods; "
                "correct the dates, or choose a longer period"
            )
