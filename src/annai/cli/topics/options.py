"""What the commands of `annai topics` share."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from annai.cli.streams import write
from annai.errors import DataError

Out = Annotated[Path, typer.Option(metavar="DIR", help="Where the results and report.html go.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="The same seed gives the same result.")]
Workers = Annotated[
    int | None, typer.Option(min=1, max=1024, metavar="N", help="By default, one for each core.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster of this scheduler.")
]
Published = Annotated[
    bool, typer.Option("--published", help="Follow the paper's recipe instead of the default.")
]
TextColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of text, if not text or 本文.")
]
LabelColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Gold labels to score against, if not in a column called label."),
]


def prepare(out: Path, inputs: Iterable[Path], results: Iterable[str]) -> None:
    """Fail before the work if the results could not be written, or would replace an input."""
    taken = {(out / name).resolve() for name in ("report.html", *results)} | {out.resolve()}
    for path in inputs:
        if path.resolve() in taken:
            raise DataError(path, "would be overwritten by the results; choose another --out")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DataError(out, f"cannot be made a folder ({error.strerror}); choose another --out") from error


def finish(out: Path, *lines: str) -> None:
    write(sys.stderr, "\n".join([*filter(None, lines), f"Open {out / 'report.html'}"]))
