"""Options that several commands take."""

import os
from pathlib import Path
from typing import Annotated

import typer

from annai.errors import InputError
from annai.places.routing import URL_VARIABLE


def absolute(path: Path | None) -> Path | None:
    return path and path.absolute()


def _use_router(url: str | None) -> str | None:
    if url and not url.startswith(("http://", "https://")):
        raise InputError(f"--router {url}: give a Valhalla server's address, as in http://localhost:8002")
    os.environ.update({URL_VARIABLE: url} if url else {})
    return url


RouterUrl = Annotated[
    str | None,
    typer.Option(
        metavar="URL", envvar=URL_VARIABLE, callback=_use_router, help="A Valhalla server to ask for routes."
    ),
]
Project = Annotated[
    Path | None,
    typer.Option(metavar="DIR", callback=absolute, help="A folder of plugins to add, or a Rasa project."),
]
SavedModel = Annotated[
    Path | None,
    typer.Option(metavar="DIR", callback=absolute, help="A saved model, instead of the agent's own."),
]
LogFile = Annotated[
    Path | None,
    typer.Option("--log", metavar="FILE", callback=absolute, help="Append each turn, for `annai replay`."),
]
RemoteActions = Annotated[
    bool,
    typer.Option("--remote-actions", help="Run a Rasa project's actions on the server in endpoints.yml."),
]
StoreAddress = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="FILE|URL",
        envvar="ANNAI_STORE",
        help="An SQLite file or redis://HOST. By default, a file for the project under ANNAI_HOME.",
    ),
]
