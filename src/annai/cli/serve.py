"""`annai serve`."""

import logging
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from annai.cli.loading import enter_project, load_with_progress
from annai.cli.options import LogFile, Project, RemoteActions, RouterUrl, SavedModel, StoreAddress, absolute
from annai.errors import InputError

_SAFETY = "Safety"


def serve(
    project: Project = None,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 is everywhere.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")] = 5005,
    model: SavedModel = None,
    store: StoreAddress = None,
    expire_days: Annotated[
        float,
        typer.Option(
            min=0, max=36500, metavar="N", help="Erase a conversation this long after its last turn."
        ),
    ] = 30,
    lull: Annotated[
        float,
        typer.Option(
            min=0, metavar="SECONDS", help="The silence after which it may raise a topic; 0 for never."
        ),
    ] = 180,
    remote_actions: RemoteActions = False,
    router: RouterUrl = None,
    open_page: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
    log_file: LogFile = None,
    token: Annotated[
        str | None,
        typer.Option(
            metavar="SECRET", envvar="ANNAI_TOKEN", rich_help_panel=_SAFETY, help="What clients must show."
        ),
    ] = None,
    public: Annotated[
        bool, typer.Option("--public", rich_help_panel=_SAFETY, help="Let anyone chat without the token.")
    ] = False,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="URL", rich_help_panel=_SAFETY, help="A site whose pages may chat."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", rich_help_panel=_SAFETY, help="A name that this server goes by."),
    ] = None,
    rate_limit: Annotated[
        float | None,
        typer.Option(
            min=0,
            metavar="N",
            rich_help_panel=_SAFETY,
            help="Messages a second from one address. By default 50 for the public, and no limit for others.",
        ),
    ] = None,
    max_connections: Annotated[
        int, typer.Option(min=1, metavar="N", rich_help_panel=_SAFETY, help="Connections open at once.")
    ] = 10_000,
    tls_cert: Annotated[
        Path | None,
        typer.Option(metavar="FILE", rich_help_panel=_SAFETY, help="Serve HTTPS with this PEM chain."),
    ] = None,
    tls_key: Annotated[
        Path | None,
        typer.Option(metavar="FILE", rich_help_panel=_SAFETY, help="Its key, if in a file of its own."),
    ] = None,
) -> None:
    """Serve the agent to chat frontends: Rasa's API and widgets, WebSocket, OpenAI clients and LINE."""
    from annai.agent.stores import store_address  # slow to import, and chat has to start fast
    from annai.connectors.server import run
    from annai.connectors.settings import LineSettings, ServerSettings

    if not expire_days:
        raise InputError("--expire-days 0 would erase each conversation at once; give up to 36500")
    logging.basicConfig(stream=sys.stderr, format="annai: %(message)s")
    logging.getLogger("annai").setLevel(logging.INFO)
    settings = ServerSettings(
        host=host,
        port=port,
        store=store_address(store, project),
        expiry=expire_days * 86_400,
        lull=lull,
        log=log_file,
        open_page=open_page,
        token=token or None,
        public=public,
        origins=tuple(allow_origin or ()),
        hosts=tuple(allow_host or ()),
        rate_limit=rate_limit,
        max_connections=max_connections,
        tls_cert=absolute(tls_cert),
        tls_key=absolute(tls_key),
        line=LineSettings.of(os.environ),
    )
    enter_project(project)
    run(lambda other: load_with_progress(project, other or model, remote_actions=remote_actions), settings)
