"""`annai topics suggest` and `expand`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from annai.cli.streams import write, write_json_rows
from annai.errors import DataError, InputError


def suggest(
    likes: Annotated[Path, typer.Option(metavar="FILE", help="Rows of text, and optionally user and time.")],
    candidates: Annotated[
        Path, typer.Option(metavar="FILE", help="Rows of id and text, or an RSS or Atom file.")
    ],
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only each user's best.")] = None,
    trends: Annotated[Path | None, typer.Option(metavar="DIR", help="The --out folder of a stream.")] = None,
    expansion: Annotated[bool, typer.Option(help="Use what annai topics expand has loaded.")] = True,
    timezone: Annotated[str, typer.Option(metavar="ZONE", help="Of times with none.")] = "Asia/Tokyo",
) -> None:
    """Rank candidate topics for each user by interest × trend, and say why."""
    from annai.corpora.posts import zone_named
    from annai.topics.proposal import suggesting
    from annai.topics.proposal.candidates import read_candidates
    from annai.topics.proposal.expansion import loaded_expansions
    from annai.topics.trends import Trends

    zone = zone_named(timezone)
    ranked = suggesting.suggest(
        suggesting.read_likes(likes, zone),
        list(read_candidates(candidates, zone)),
        expansions=loaded_expansions() if expansion else (),
        trends=Trends.load(trends).ratios if trends else None,
        top=top,
    )
    write_json_rows(sys.stdout, (each._asdict() for each in ranked))


def expand(
    source: Annotated[str, typer.Argument(metavar="wordnet|wikipedia|snippets|vectors")],
    file: Annotated[Path | None, typer.Argument(help="Its data.")] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Stop using the source.")] = False,
) -> None:
    """Load a source of related words, so that an interest in one word reaches others."""
    from annai.topics.proposal.expansion import Expansion, path_of
    from annai.topics.proposal.relatives import READERS

    if (source := source.lower()) not in READERS:
        raise InputError(f"there is no source {source}; choose from {', '.join(READERS)}")
    if remove == bool(file):
        raise InputError("give either the source's file or --remove")
    if file is None:
        path_of(source).unlink(missing_ok=True)
        return
    if not len(expansion := Expansion.of(source, READERS[source](file))):
        raise DataError(file, f"relates no words as {source}; docs/proposal.md gives the formats")
    expansion.save()
    write(sys.stderr, f"{len(expansion):,} words now have relatives from {source}.")
