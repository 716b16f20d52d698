"""`annai topics stream`, `watch` and `trends`."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from annai.cli.streams import complain, progress, write
from annai.cli.topics.options import Out, Scheduler, Workers, finish, prepare
from annai.errors import DataError, InputError

Every = Annotated[str | None, typer.Option(metavar="day|week|month", help="The period. By default, day.")]
Zone = Annotated[
    str | None,
    typer.Option(metavar="ZONE", help="Of periods, and of times with none. By default, Asia/Tokyo."),
]
Topics = Annotated[int | None, typer.Option(metavar="N", help="By default, 48.")]
Language = Annotated[str, typer.Option(metavar="CODE", help="Of the posts to keep, or all.")]


def stream(
    posts: Annotated[
        list[Path], typer.Argument(metavar="POSTS...", help="Tables, JSON Lines, X archives, RSS or Atom.")
    ],
    out: Out,
    every: Every = None,
    timezone: Zone = None,
    topics: Topics = None,
    rho: Annotated[float | None, typer.Option(metavar="SHARE", help="Fix ρ; 1 is no smoothing.")] = None,
    vocabulary: Annotated[Path | None, typer.Option(metavar="FILE", help="Learn only these words.")] = None,
    published: Annotated[bool | None, typer.Option("--published", help="Follow the paper's recipe.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**32)] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Follow topics through time, with each period's hot words. With the same --out, it extends the run."""
    from annai.corpora.files import read_lines
    from annai.corpora.posts import read_posts
    from annai.nlu.normalize import normalize_prose
    from annai.topics.streams.run import open_stream

    words = vocabulary and tuple(sorted({normalize_prose(word) for _, word in read_lines(vocabulary)}))
    given = _given(
        every, timezone=timezone, topics=topics, rho=rho, vocabulary=words, published=published, seed=seed
    )
    prepare(out, posts, ["periods.jsonl"])
    show, undated = progress(), list[DataError]()
    with open_stream(out, workers=workers, scheduler=scheduler, **given) as run:
        show("Reading posts", 0)
        read = (post for path in posts for post in read_posts(path, run.zone, undated.append))
        intake, done = run.add(read), iter(range(sys.maxsize))
        if not (rows := run.update(on_period=lambda row: show("Fitting periods", next(done)))):
            raise undated[0] if undated else DataError(posts[0], "holds no posts; give rows of time and text")
    finish(
        out,
        f"{intake.new:,} new posts; {len(rows):,} periods from {rows[0]['period']} to {rows[-1]['period']}.",
        f"{intake.duplicates:,} were duplicates." if intake.duplicates else "",
        f"{intake.late:,} came after their period was finished, and were learned with the open one."
        if intake.late
        else "",
        f"{len(undated):,} had no time and were left out, the first at {undated[0].path}:{undated[0].line}."
        if undated
        else "",
        f"Hot words: {' '.join(rows[-1]['hot_words'])}" if rows[-1]["hot_words"] else "",
    )


def watch(
    feeds: Annotated[
        list[str],
        typer.Argument(
            metavar="FEED...", help="bluesky, mastodon:URL, misskey:URL, x:RULE or an RSS address."
        ),
    ],
    out: Out,
    every: Every = None,
    timezone: Zone = None,
    topics: Topics = None,
    language: Language = "ja",
    refresh: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="Between new results.")] = 600,
    workers: Workers = None,
) -> None:
    """Feed a stream from live sources, until Ctrl-C."""
    import asyncio

    from annai.connectors import watching
    from annai.connectors.feeds import open_feed
    from annai.topics.streams.run import open_stream

    for service in ("mastodon:", "misskey:", "x:"):
        if sum(spec.lower().startswith(service) for spec in feeds) > 1:
            raise InputError(
                f"a run has one token and connection for {service[:-1]}; give only one such feed"
            )
    with open_stream(out, workers=workers, **_given(every, timezone=timezone, topics=topics)) as run:
        opened = [open_feed(spec, language=_language(language), zone=run.zone) for spec in feeds]
        write(sys.stderr, f"Watching {', '.join(feed.name for feed in opened)}. Results go to {out}.")
        asyncio.run(watching.watch(run, opened, refresh, complain))


def trends(
    words: Annotated[list[str], typer.Argument(metavar="WORD...", help="Each costs a request.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where trends.json goes.")],
    language: Language = "ja",
) -> None:
    """Make a trend model from X's counts of these words: yesterday's beside those of the days before."""
    import asyncio

    from annai.connectors.feeds import word_counts
    from annai.topics.trends import trends_of_days

    prepare(out, [], [])
    found = trends_of_days(asyncio.run(word_counts(words, language=_language(language), on_notice=complain)))
    found.save(out)
    write(
        sys.stderr, ", ".join(f"{word} ×{ratio}" for word, ratio in found.ratios.items()) or "None has risen."
    )


def _given(every: str | None, **settings: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in {"every": every and every.lower(), **settings}.items()
        if value is not None
    }


def _language(code: str) -> str | None:
    return None if code.lower() == "all" else code.lower()
