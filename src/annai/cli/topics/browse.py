"""`annai topics browse`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from annai.cli.streams import progress
from annai.cli.topics.options import Out, Published, Scheduler, Seed, Workers, finish, prepare

_SHOWN_SAMPLES = 5


def browse(
    logs: Annotated[
        list[Path],
        typer.Argument(metavar="LOG...", help="Squid, Apache or nginx logs, browser histories, or tables."),
    ],
    directory: Annotated[
        Path, typer.Option(metavar="FILE", help="A table of category and url, or a DMOZ or Curlie dump.")
    ],
    out: Out,
    attributes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table about the users, for the map's axes.")
    ] = None,
    topics: Annotated[int, typer.Option(metavar="N", help="How many topics to find.")] = 24,
    top: Annotated[int, typer.Option(metavar="N", help="Recommendations for each user.")] = 10,
    gap: Annotated[float, typer.Option(metavar="SECONDS", help="The silence that ends a session.")] = 1800,
    site: Annotated[
        str | None, typer.Option(metavar="HOST", help="The host of a web server's log, which has only paths.")
    ] = None,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Of times that name none.")] = "Asia/Tokyo",
    last_session: Annotated[
        bool, typer.Option("--last-session", help="Score on each user's last session, not a later period.")
    ] = False,
    published: Published = False,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Profile users from a browsing log and a web directory, and recommend pages to them."""
    from annai.corpora.directories import read_directory
    from annai.corpora.times import zone_named
    from annai.corpora.user_attributes import read_attributes
    from annai.topics.browsing import BrowseSettings, Directory, analyse, read_sessions, write_results
    from annai.topics.browsing.analysis import RESULTS
    from annai.topics.spreading import connect

    settings = BrowseSettings(
        topics=topics,
        top=top,
        published=published,
        holdout="last-session" if last_session else "period",
        seed=seed,
        workers=workers,
    )
    zone, show = zone_named(timezone), progress()
    prepare(out, [*logs, directory, *filter(None, [attributes])], RESULTS)
    if scheduler is not None:
        connect(scheduler)
    known = read_attributes(attributes) if attributes else None
    show("Reading the directory", 0)
    pages = Directory(read_directory(directory), site)
    on_count = partial(show, "Matching the log")
    sessions = read_sessions(
        logs, pages, zone, gap_s=gap, workers=workers, scheduler=scheduler, on_count=on_count
    )
    analysis = analyse(sessions, pages, settings, known, show)
    write_results(analysis, out, zone)
    tally, scores = sessions.tally, analysis.evaluation.scores if analysis.evaluation else {}
    finish(
        out,
        f"Requests: {tally.requests:,}. Users: {len(sessions.names):,}. Sessions: {len(sessions.users):,}, "
        f"{sessions.hit_rate:.1%} of them with a match.",
        f"Left out as demands for credentials (401, 407): {tally.challenges:,}" if tally.challenges else "",
        f"Malformed lines, left out: {tally.malformed:,}" if tally.malformed else "",
        *(f"  {each.path}:{each.line}: {each.problem}" for each in tally.samples[:_SHOWN_SAMPLES]),
        "Weighted hit rate at 10:" if scores else "No user has a later session to score recommendations on.",
        *(f"  {score.hit_rate:.3f}  {name}" for name, score in scores.items()),
    )
