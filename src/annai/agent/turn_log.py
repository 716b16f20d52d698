"""annai's own log of turns: JSON Lines, written only when asked for."""

import codecs
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from annai.agent.carnav import Place
from annai.agent.conversation import Turn
from annai.agent.plugin import Position
from annai.corpora.files import read_blocks, split_lines
from annai.errors import DataError

FORMAT_VERSION = 1
FORMAT_FIELD = "annai_log"

_LINE_START = f'{{"{FORMAT_FIELD}"'
_SAMPLE_BYTES = 4096
# Escaped, since they end a line for some readers, have no UTF-8 form, or stand for damage.
_AWKWARD = re.compile("[\x85\u2028\u2029\ud800-\udfff\ufffd]")


class TurnLog:
    """Appends each turn in one write, so that several processes can share a file."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self._last_time = datetime.min.replace(tzinfo=UTC)
        if self.path.suffix.lower() == ".gz":
            raise DataError(self.path, "a log is written as plain text; drop .gz from its name")
        with open(self._open(), "rb") as file:  # noqa: PTH123 - a descriptor
            start = file.read(_SAMPLE_BYTES) if self.path.is_file() else b""
        if not (_is_log(start) or _LINE_START.encode().startswith(start.strip())):
            raise DataError(self.path, "holds something other than an annai log; name a new file")

    def write(
        self,
        conversation: str,
        turn: Turn,
        *,
        model: str,
        position: Position | None = None,
        home: Place | None = None,
    ) -> None:
        """Give `home` with the first turn of a conversation that starts with one."""
        # Replay orders turns by time, so a clock that is set back must not show.
        self._last_time = max(datetime.now(UTC), self._last_time + timedelta(microseconds=1))
        row = {
            FORMAT_FIELD: FORMAT_VERSION,
            "time": self._last_time.astimezone().isoformat(timespec="microseconds"),
            "conversation": conversation,
            "text": turn.text,
            "position": position and position._asdict(),
            **({"home": asdict(home)} if home else {}),
            "model": model,
            "result": result_of(turn),
        }
        text = json.dumps(row, ensure_ascii=False, default=str)
        self._append(_AWKWARD.sub(lambda found: f"\\u{ord(found[0]):04x}", text).encode() + b"\n")

    def _append(self, line: bytes) -> None:
        # Opened anew each time, so that the file can be rotated.
        try:
            with open(self._open(), "r+b", buffering=0) as file:  # noqa: PTH123 - a descriptor
                if os.fstat(file.fileno()).st_size:
                    file.seek(-1, os.SEEK_END)
                    line = line if file.read(1) == b"\n" else b"\n" + line
                if file.write(line) != len(line):
                    raise OSError("the disk is full")
        except OSError as error:
            raise self._unwritable(error) from error

    def _open(self) -> int:
        flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            return os.open(self.path, flags, 0o600)
        except OSError as error:
            raise self._unwritable(error) from error

    def _unwritable(self, error: OSError) -> DataError:
        return DataError(self.path, f"cannot be written ({error.strerror or error}); log to another file")


def result_of(turn: Turn) -> dict[str, Any]:
    """What the log keeps of a turn's outcome."""
    understanding = turn.understanding
    return {
        "intent": turn.intent,
        "confidence": round(understanding.intent.confidence, 4) if understanding else 0.0,
        "entities": [
            {"entity": each.entity, "start": each.start, "end": each.end, "value": each.value}
            for each in (understanding.entities if understanding else ())
        ],
        "replies": list(turn.replies),
        "commands": [command.as_json() for command in turn.commands],
    }


def is_turn_log(path: Path) -> bool:
    return path.is_file() and _is_log(next(read_blocks(path), b""))


def logged_turns(path: Path, on_torn: Callable[[int], None]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each turn with its line. A line that a crash cut short, even inside a character, goes to `on_torn`."""
    pieces = codecs.iterdecode(read_blocks(path), "utf-8-sig", "replace")
    for number, line in enumerate(split_lines(path, pieces), 1):
        if not (line := line.strip().lstrip("\ufeff")):
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            if _LINE_START.startswith(line.strip("\0")[: len(_LINE_START)]):
                on_torn(number)
                continue
            row = None
        if not isinstance(row, dict):
            raise DataError(path, "is not a JSON object; repair or remove the line", number)
        if "\ufffd" in line:
            raise DataError(path, "holds bytes that are not UTF-8; save the log as UTF-8", number)
        yield number, row


def _is_log(start: bytes) -> bool:
    lines = start[:_SAMPLE_BYTES].removeprefix(codecs.BOM_UTF8).splitlines()
    return any(line.startswith(_LINE_START.encode()) for line in lines)
