"""`annai chat`."""

import io
import sys
import traceback
import unicodedata
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Annotated, TextIO

import typer

from annai import storage
from annai.agent import Message, Position, Turn
from annai.agent.carnav import CarState, profile
from annai.cli.loading import load_with_progress
from annai.cli.streams import complain, input_lines, write, write_json
from annai.errors import DataError, InputError

_PACKAGE = Path(storage.__file__).parent
_WELCOME = "案内です。「東京タワーに行きたい」「近くのコンビニ」のように話しかけてください。（Ctrl-D で終了）"


def chat(
    project: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder of plugins to add.")] = None,
    at: Annotated[
        str | None, typer.Option(metavar="LAT,LON", help="Where the car is: 35.681,139.767.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each line of input.")
    ] = False,
    profile_file: Annotated[
        Path | None,
        typer.Option(
            "--profile", metavar="FILE", help="Where to keep the home. A terminal chat has one by default."
        ),
    ] = None,
) -> None:
    """Talk to the car-navigation agent."""
    position = None if at is None else _position(at)
    interactive = not as_json and sys.stdin is not None and sys.stdin.isatty()
    if interactive and profile_file is None:
        profile_file = storage.home() / "profile.json"
    home = profile.load_home(profile_file) if profile_file else None
    agent = load_with_progress(project)
    conversation = agent.start(carnav=CarState(home=home))
    output = sys.stdout
    for number, line in enumerate(_typed_lines() if interactive else input_lines(), 1):
        with redirect_stdout(sys.stderr):  # a plugin's prints are not replies
            turn = agent.turn(conversation, Message(line, position))
        conversation = turn.conversation
        if profile_file and conversation.states["carnav"].home != home:
            home = conversation.states["carnav"].home
            try:
                profile.save_home(profile_file, home)
            except DataError as error:
                complain(str(error))
        if turn.error:
            complain(f"line {number}: {_describe(turn.error, turn.intent)}")
        if as_json:
            write_json(output, turn.as_json())
        else:
            _show(output, turn)


def _position(text: str) -> Position:
    try:
        lat, lon = map(
            float, unicodedata.normalize("NFKC", text).replace("、", ",").replace(",", " ").split()
        )
    except ValueError:
        raise InputError(f"--at {text}: give latitude and longitude, as in 35.681,139.767") from None
    if not (-90 <= lat <= 90 and -180 <= lon <= 180):
        raise InputError(f"--at {text} is not on Earth; give the latitude first, as in 35.681,139.767")
    return Position(lat, lon)


def _typed_lines() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401 - gives input() history, and editing that knows wide characters
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    write(sys.stdout, _WELCOME)
    try:
        while True:
            yield input("> ")
    except (EOFError, KeyboardInterrupt):
        write(sys.stdout, "")


def _describe(error: BaseException, intent: str) -> str:
    if isinstance(error, InputError):
        return str(error)
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if _PACKAGE not in Path(frame.filename).parents
    ]
    where = f" at {frames[0].filename}:{frames[0].lineno}" if frames else ""
    return f"the task {intent} failed{where}: {type(error).__name__}: {error}"


def _show(output: TextIO, turn: Turn) -> None:
    for reply in turn.replies:
        write(output, reply)
    for command in turn.commands:
        fields = command.as_json()
        link = fields.pop("url", None)
        summary = " ".join(
            filter(None, [fields.pop("type"), *(_brief(name, value) for name, value in fields.items())])
        )
        for line in filter(None, (f"→ {summary}", link)):
            write(output, typer.style(f"  {line}", dim=True) if output.isatty() else f"  {line}")


def _brief(name: str, value: object) -> str:
    if isinstance(value, dict):
        value = tuple(value.values())
    if isinstance(value, tuple | list):
        value = ",".join(str(part) for part in value if part is not None)
    return "" if value is None else f"{name}={value}"
