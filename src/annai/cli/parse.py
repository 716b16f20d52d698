"""`annai parse`."""

import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from annai.cli.loading import load_with_progress
from annai.cli.streams import complain, input_lines, write_json
from annai.errors import InputError
from annai.nlu import FALLBACK, Intent, Model


def parse(
    texts: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TEXT]...", help="Without any, each line of standard input."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A saved model, instead of the car agent's.")
    ] = None,
    now: Annotated[
        str | None, typer.Option(metavar="TIME", help="What dates count from: 2025-04-01T09:30+09:00.")
    ] = None,
) -> None:
    """Print the intent and entities of each text, as a line of JSON."""
    clock = None if now is None else _time(now)
    loaded = Model.load(model) if model else load_with_progress().model
    refused = False
    for number, text in enumerate(texts or input_lines(), 1):
        try:
            row = loaded.parse(text, now=clock).as_json()
        except InputError as error:
            # The row keeps the output in step with the input.
            intent = Intent(FALLBACK, 0.0)._asdict()
            row = {
                "text": text,
                "intent": intent,
                "intent_ranking": [intent],
                "entities": [],
                "error": str(error),
            }
            complain(f"{'argument' if texts else 'standard input, line'} {number}: {error}")
            refused = True
        write_json(sys.stdout, row)
    if refused:
        raise typer.Exit(1)


def _time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
        return time if time.tzinfo else time.astimezone()
    except (ValueError, OverflowError):
        raise InputError(f"--now {text}: write the time as 2025-04-01T09:30+09:00") from None
