"""`annai topics sources`."""

import sys
from typing import Annotated

import typer

from annai.cli.streams import complain, write, write_json
from annai.errors import AnnaiError, InputError

sources = typer.Typer(help="Give the agent topics and trends of your own.", no_args_is_help=True)
Addresses = Annotated[
    list[str], typer.Argument(metavar="SOURCE...", help="A file, a feed's address, or a stream's folder.")
]


@sources.command()
def add(addresses: Addresses) -> None:
    """Add sources. Adding one again replaces what it gave before."""
    for address in addresses:
        _add(address)


@sources.command()
def refresh() -> None:
    """Read every source again. A server does so for feeds each hour."""
    from annai.topics.proposal import shelf

    failures = 0
    for source in shelf.sources():
        try:
            _add(source.address)
        except AnnaiError as error:
            complain(str(error))
            failures += 1
    raise typer.Exit(1 if failures else 0)


@sources.command("list")
def list_sources() -> None:
    """Print each source, as JSON Lines."""
    from annai.topics.proposal import shelf

    for source in shelf.sources():
        write_json(sys.stdout, source._asdict())


@sources.command()
def remove(addresses: Addresses) -> None:
    """Take sources out, with what they gave."""
    from annai.topics.proposal import shelf

    for address in addresses:
        shelf.remove(address)


def _add(address: str) -> None:
    from annai.connectors.topic_sources import fetch, shown
    from annai.topics.proposal import shelf

    try:
        source = shelf.add(address, fetch)
    except InputError as error:
        raise InputError(f"{shown(address)}: {error}") from error
    write(
        sys.stderr,
        f"{shown(address)}: {source.size:,} {'trending words' if source.kind == 'trends' else 'topics'}",
    )
