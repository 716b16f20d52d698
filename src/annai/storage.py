"""Where annai keeps its data, and how it writes without leaving half a result."""

import os
import tempfile
from collections.abc import Iterator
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
