"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Project = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A folder of plugins to add, or a Rasa project.")
]
SavedModel = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A saved model, instead of the agent's own.")
]
LogFile = Annotated[
    Path | None, typer.Option("--log", metavar="FILE", help="Append each turn, for `annai replay`.")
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
