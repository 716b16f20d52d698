"""`annai conversations`."""

import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from annai.cli.options import Project, StoreAddress
from annai.cli.streams import complain, write_json
from annai.errors import InputError

if TYPE_CHECKING:
    from annai.agent.stores import Store
    from annai.agent.stores.archive import Archive

conversations = typer.Typer(help="List, export and erase what a server has stored.", no_args_is_help=True)
User = Annotated[str, typer.Argument(metavar="USER", help="A user's id, or a conversation's.")]


@conversations.command("list")
def list_all(project: Project = None, store: StoreAddress = None) -> None:
    """Print each conversation with its user, as JSON Lines."""

    async def run(archive: "Archive") -> None:
        async for row in archive.listing():
            write_json(sys.stdout, row)

    _with_archive(project, store, run)


@conversations.command()
def export(user: User, project: Project = None, store: StoreAddress = None) -> None:
    """Print everything that is stored about a user, as JSON Lines."""

    async def run(archive: "Archive") -> None:
        if not await archive.conversations_of(user):
            raise _unknown(user)
        async for row in archive.export(user):
            write_json(sys.stdout, row)

    _with_archive(project, store, run)


@conversations.command()
def erase(user: User, project: Project = None, store: StoreAddress = None) -> None:
    """Erase everything that is stored about a user."""

    async def run(archive: "Archive") -> None:
        if not (count := await archive.erase(user)):
            raise _unknown(user)
        complain(f"Conversations erased: {count}.")

    _with_archive(project, store, run)


def _unknown(user: str) -> InputError:
    return InputError(f"nothing is stored for {user}; annai conversations list shows the ids")


def _with_archive(
    project: Path | None, address: str | None, job: Callable[["Archive"], Awaitable[None]]
) -> None:
    from annai.agent.stores.archive import Archive

    with_store(project, address, lambda store: job(Archive(store)))


def with_store(project: Path | None, address: str | None, job: Callable[["Store"], Awaitable[None]]) -> None:
    import asyncio

    from annai.agent.stores import open_store, store_address

    address = store_address(address, project)
    if "://" not in address and not Path(address).exists():
        raise InputError(f"{address} does not exist; give the --project or --store that annai serve had")

    async def run() -> None:
        store = await open_store(address)
        try:
            await job(store)
        finally:
            await store.close()

    asyncio.run(run())
