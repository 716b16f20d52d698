"""`annai places`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from annai.cli.streams import progress, write, write_json
from annai.errors import InputError

places = typer.Typer(help="Give the car agent places and roads.", no_args_is_help=True)
Routing = Annotated[bool, typer.Option(help="Build Valhalla's road graph, which takes minutes for a region.")]


@places.command("import")
def import_files(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="OpenStreetMap, GeoJSON, a table, or a national open set."),
    ],
    routing: Routing = True,
) -> None:
    """Add the places in these files. Importing a file again replaces what it gave before."""
    _import(files, routing)


@places.command()
def fetch(
    regions: Annotated[
        list[str] | None,
        typer.Option(
            "--region",
            metavar="NAME",
            help="Also its OpenStreetMap extract: kanto, kansai, hokkaido and so on, or japan.",
        ),
    ] = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Download from this folder instead.")
    ] = None,
    routing: Routing = True,
) -> None:
    """Download Japan's stations, municipalities, towns and natural features, and import them."""
    from annai.places import fetching

    urls = [*fetching.NATIONAL, *map(fetching.region_url, regions or ())]
    _import(fetching.fetch(urls, mirror=mirror, on_progress=progress()), routing)


@places.command("list")
def list_sources() -> None:
    """Print each imported file with its counts and its credit, as JSON Lines."""
    from annai.places.database import open_places

    if (database := open_places()) is None:
        raise InputError("no places have been imported; run annai places fetch, or annai places import FILE")
    for source in database.sources():
        write_json(
            sys.stdout, {name: getattr(source, name) for name in ("path", "places", "roads", "credit")}
        )


@places.command()
def remove(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="As they were imported.")],
) -> None:
    """Take out the places that came from these files."""
    from annai.places.importing import remove_places

    remove_places(files, on_progress=progress())


def _import(files: Sequence[Path], routing: bool) -> None:
    from annai.places import tiles
    from annai.places.importing import import_places

    imported = import_places(files, routing=routing, on_progress=progress())
    for path, count, roads, skipped, credit in imported:
        parts = [
            f"{count:,} places",
            roads and f"{roads:,} roads",
            skipped and f"{skipped:,} left out as closed or unplaced",
        ]
        write(sys.stderr, f"{path.name}: {', '.join(map(str, filter(None, parts)))}. {credit}".strip())
    if routing and any(each.roads for each in imported) and not tiles.can_build():
        advice = "install 'annai[routing]' on Python 3.12 or newer and import again, or give --router URL"
        write(sys.stderr, f"The roads can be drawn. To route on them, {advice}.")
