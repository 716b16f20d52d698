"""`annai init`."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from annai.agent.rasa import write_starter
from annai.cli.streams import write


def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write it.")] = Path(),
) -> None:
    """Write a small working project in Rasa's format: a bot that arranges a parcel's redelivery."""
    written = write_starter(folder)
    project = shlex.quote(str(folder))
    write(sys.stderr, f"Wrote {', '.join(map(str, written))}. Talk to it, or serve it:")
    write(sys.stderr, f"  annai chat --project {project}\n  annai serve --project {project}")
