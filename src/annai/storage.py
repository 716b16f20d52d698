"""Where annai keeps its data, and how it writes without leaving half a result."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from annai.errors import DataError


def home() -> Path:
    """`ANNAI_HOME`, or else the platform's user data folder."""
    chosen = os.environ.get("ANNAI_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_data_path("annai", appauthor=False)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path at which to build a file or folder; it becomes `target` only on success."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as scratch:
        draft = Path(scratch, "draft")
        yield draft
        if draft.is_dir() and target.is_dir():
            target.rename(Path(scratch, "previous"))  # a rename cannot replace a folder with files in it
        draft.replace(target)


@contextmanager
def private_file(target: Path) -> Iterator[Path]:
    """Like `staged`, for a file that holds what users said: only its owner can read it."""
    try:
        with staged(target) as draft:
            draft.touch(mode=0o600)
            yield draft
    except OSError as error:
        raise DataError(
            target, f"cannot be written ({error.strerror or error}); choose another place"
        ) from error


def write_json_lines(target: Path, rows: Iterable[Mapping[str, object]]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    # A lone surrogate can only be written as an escape.
    with (
        private_file(target) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        file.writelines(f"{one_line(encode(row))}\n" for row in rows)


def one_line(json_text: str) -> str:
    """Python's splitlines, among others, takes these characters for the end of a line."""
    return json_text.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
