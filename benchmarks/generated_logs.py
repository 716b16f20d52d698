"""Generated browsing logs with planted interests. No person made these visits."""

from typing import NamedTuple

import numpy as np
import polars as pl

START_MS = 1_711_929_600_000
DAYS = 120
PAGES_IN_SESSION = 8
REQUESTS_FOR_PAGE = 6
UNLISTED_SHARE = 0.25
COMMON_SHARE = 0.3
INTERESTS = 24


class Planted(NamedTuple):
    interests: np.ndarray
    """Users × 2. The first draws 70% of the visits that follow an interest."""
    shelves: list[np.ndarray]
    """For each interest, the directory's rows from the most visited down."""


def plant(directory: pl.DataFrame, users: int, random) -> Planted:
    """Each interest is a share of one top-level category's pages."""
    tops = directory["category"].str.split("/").list.first().rank("dense").to_numpy() - 1
    kinds = int(tops.max()) + 1
    parts = -(-INTERESTS // kinds)
    shelves = [
        random.permutation(np.flatnonzero(tops == each % kinds)[each // kinds :: parts])
        for each in range(INTERESTS)
    ]
    return Planted(random.integers(INTERESTS, size=(users, 2)), shelves)


def zipf(size, count, random):
    return (size ** random.random(count)).astype(int) - 1


def days(directory: pl.DataFrame, planted: Planted, records: int, random):
    """A frame of `user`, `ms` and `url` for each day, in order of time.

    A page view is a request for a listed URL, or for an unlisted site, and several for files under it.
    """
    common = random.permutation(len(directory))
    for day in range(DAYS):
        count = records * (day + 1) // DAYS - records * day // DAYS
        views = count // REQUESTS_FOR_PAGE + 1
        sessions = views // PAGES_IN_SESSION + 1
        session = random.integers(sessions, size=views)
        user = random.integers(len(planted.interests), size=sessions)[session]
        seen_ms = random.integers(85_000_000, size=sessions)[session] + random.integers(1_200_000, size=views)
        interest = planted.interests[user, (random.random(sessions) < 0.3).astype(int)[session]]
        rows = common[zipf(len(common), views, random)]
        follows_interest = random.random(views) >= COMMON_SHARE
        for each, shelf in enumerate(planted.shelves):
            own = follows_interest & (interest == each)
            rows[own] = shelf[zipf(len(shelf), own.sum(), random)]
        unlisted = "https://host" + pl.Series(zipf(10**6, views, random)).cast(pl.String) + ".example/"
        pages = unlisted.zip_with(
            pl.Series(random.random(views) < UNLISTED_SHARE), directory["url"].gather(rows)
        )
        view, step = np.divmod(np.arange(count), REQUESTS_FOR_PAGE)
        frame = pl.DataFrame({"user": user[view], "page": pages.gather(view), "step": step})
        page, number = pl.col("page"), pl.lit(pl.Series(random.integers(1000, size=count)))
        file = pl.format("{}/files/{}.png?v={}", page.str.strip_chars_end("/"), number % 20, number)
        yield frame.select(
            "user",
            ms=pl.Series(START_MS + day * 86_400_000 + seen_ms[view] + 130 * step),
            url=pl.when(pl.col("step") == 0).then(page).otherwise(file),
        ).sort("ms")


def write_log(path, directory: pl.DataFrame, records: int, users: int, seed=0) -> Planted:
    """As a table for .csv, .tsv and .jsonl, as a combined log for .combined, and otherwise as Squid's."""
    random = np.random.default_rng(seed)
    directory = directory.filter(~pl.col("url").str.contains(r'[\s",]'))
    planted = plant(directory, users, random)
    time, user, ms = pl.from_epoch("ms", "ms").dt.replace_time_zone("UTC"), pl.col("user"), pl.col("ms")
    client = pl.format("10.0.{}.{}", user // 256, user % 256)
    lines = {
        ".log": pl.format(
            "{}.{} {} {} TCP_MISS/200 {} GET {} - HIER_DIRECT/192.0.2.1 text/html",
            ms // 1000, (ms % 1000).cast(pl.String).str.zfill(3), (ms % 997).cast(pl.String).str.pad_start(6),
            client, ms % 9973, "url",
        ),
        ".combined": pl.format(
            '{} - - [{}] "GET {} HTTP/1.1" 200 {} "-" "Mozilla/5.0 (X11; Linux x86_64)"',
            client, time.dt.strftime("%d/%b/%Y:%H:%M:%S %z"), "url", ms % 9973,
        ),
    }  # fmt: skip
    with path.open("wb") as file:
        for number, frame in enumerate(days(directory, planted, records, random)):
            if path.suffix in lines:
                frame.select(lines[path.suffix]).write_csv(file, include_header=False, quote_style="never")
                continue
            table = frame.select(
                user=pl.format("u{}", user), time=time.dt.strftime("%Y-%m-%dT%H:%M:%S%:z"), url="url"
            )
            if path.suffix == ".jsonl":
                table.write_ndjson(file)
            else:
                table.write_csv(
                    file, include_header=not number, separator="," if path.suffix == ".csv" else "\t"
                )
    return planted
