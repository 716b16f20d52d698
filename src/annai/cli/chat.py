"""`annai chat`."""

import io
import json
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Annotated, TextIO

import typer

from annai.agent import BaseAgent, Command, Message, Position, Turn
from annai.agent import profile_file as profile
from annai.agent.carnav import Place
from annai.agent.carnav.commands import ShowPlaces, ShowRoute
from annai.agent.failures import describe
from annai.agent.loading import start_with_home
from annai.agent.talk.profiles import ShowInterests
from annai.agent.talk.telling import ShowTopic
from annai.cli.loading import enter_project, load_with_progress
from annai.cli.options import LogFile, Project, RemoteActions, RouterUrl, SavedModel, absolute
from annai.cli.streams import complain, input_lines, write, write_json
from annai.errors import DataError, InputError

_MOVE = re.compile(r"@(-?[0-8]?\d\.\d+), ?(-?(?:1[0-7]|\d)?\d\.\d+)")
_WELCOME = "案内です。「東京タワーに行きたい」「近くのコンビニ」のように話しかけてください。（Ctrl-D で終了）"
_PLAIN_WELCOME = "話しかけてください。（Ctrl-D で終了）"


def chat(
    project: Project = None,
    at: Annotated[
        str | None, typer.Option(metavar="LAT,LON", help="Where the car is: 35.681,139.767.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each line of input.")
    ] = False,
    profile_file: Annotated[
        Path | None,
        typer.Option(
            "--profile",
            metavar="FILE",
            help="Where to keep the home and interests. A terminal has one by default.",
        ),
    ] = None,
    model: SavedModel = None,
    log_file: LogFile = None,
    remote_actions: RemoteActions = False,
    router: RouterUrl = None,
) -> None:
    """Talk to the car-navigation agent, or to a project."""
    position = None if at is None else _position(at)
    interactive = not as_json and sys.stdin is not None and sys.stdin.isatty()
    if interactive and profile_file is None:
        profile_file = profile.default_path()
    kept = profile.load(profile_file) if profile_file else profile.Kept()
    profile_file = absolute(profile_file)
    enter_project(project)
    agent = load_with_progress(project, model, remote_actions=remote_actions)
    welcome = _WELCOME if "carnav" in agent.start().states else _PLAIN_WELCOME
    conversation = start_with_home(agent, kept.home)._replace(profiles=kept.profiles)
    log = _logger(log_file, agent, kept.home) if log_file else None
    output = sys.stdout
    for number, line in enumerate(_typed_lines(welcome) if interactive else input_lines(), 1):
        moved = _MOVE.fullmatch(line)
        position = Position(float(moved[1]), float(moved[2])) if moved else position
        with redirect_stdout(sys.stderr):  # a plugin's prints are not replies
            turn = agent.turn(
                conversation, Message("", position, is_move=True) if moved else Message(line, position)
            )
        conversation = turn.conversation
        if log and not moved:
            log(turn, position)
        home = conversation.states["carnav"].home if "carnav" in conversation.states else kept.home
        if profile_file and (home, conversation.profiles) != kept:
            kept = profile.Kept(home, conversation.profiles)
            try:
                profile.save(profile_file, kept)
            except DataError as error:
                complain(str(error))
        if turn.error:
            complain(f"line {number}: {describe(turn.error, turn.intent)}")
        if as_json:
            write_json(output, turn.as_json())
        else:
            _show(output, turn)


def _logger(path: Path, agent: BaseAgent, home: Place | None) -> Callable[[Turn, Position | None], None]:
    from annai.agent.turn_log import TurnLog  # start-up stays short without --log

    log, conversation = TurnLog(path), os.urandom(8).hex()

    def record(turn: Turn, position: Position | None) -> None:
        nonlocal home
        try:
            log.write(conversation, turn, model=agent.model.id, position=position, home=home)
            home = None
        except DataError as error:
            complain(str(error))

    return record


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


def _typed_lines(welcome: str) -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401 - gives input() history, and editing that knows wide characters
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    write(sys.stdout, welcome)
    try:
        while True:
            yield input("> ")
    except (EOFError, KeyboardInterrupt):
        write(sys.stdout, "")


def _show(output: TextIO, turn: Turn) -> None:
    for reply in () if turn.bubbles else turn.replies:
        write(output, reply)
    for bubble in turn.bubbles:
        if "text" in bubble:
            write(output, bubble["text"].strip())
        for button in bubble.get("buttons", ()):
            _aside(output, f"[{button.get('title')}] {button.get('payload') or button.get('url', '')}")
        for name, content in bubble.items():
            if name not in ("text", "buttons"):
                shown = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
                _aside(output, f"{name}: {shown}")
    for line in filter(None, (line for command in turn.commands for line in _lines_of(command))):
        _aside(output, line)


def _lines_of(command: Command) -> list[str | None]:
    if isinstance(command, ShowRoute | ShowPlaces | ShowInterests):  # lengthy, and the reply has told of it
        return []
    if isinstance(command, ShowTopic):
        return [command.link]
    fields = command.as_json()
    kind, link = fields.pop("type"), fields.pop("url", None)
    return [
        " ".join(filter(None, ["→", kind, *(_brief(name, value) for name, value in fields.items())])),
        link,
    ]


def _aside(output: TextIO, line: str) -> None:
    write(output, typer.style(f"  {line}", dim=True) if output.isatty() else f"  {line}")


def _brief(name: str, value: object) -> str:
    if isinstance(value, dict):
        value = tuple(value.values())
    if isinstance(value, tuple | list):
        value = ",".join(str(part) for part in value if part is not None)
    return "" if value is None else f"{name}={value}"
