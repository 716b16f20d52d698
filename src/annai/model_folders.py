"""A saved model of any kind is a folder of `model.json` and `annai.*` files. Loading one runs no code."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from annai.errors import ModelError
from annai.storage import staged

DESCRIPTION = "model.json"
_UNNAMED_KIND = "understanding"


def check_replaceable(folder: Path) -> None:
    """Saving replaces the whole folder, so it must hold nothing but a model."""
    if folder.resolve() == Path.cwd():
        raise ModelError("a model cannot take the place of the current folder; name a folder inside it")
    names = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    foreign = sorted(name for name in names if not name.startswith(("annai.", ".DS_Store", DESCRIPTION)))
    if folder.is_file() or foreign or (names and not any(name.startswith("annai.") for name in names)):
        held = f" ({foreign[0]})" if foreign else ""
        raise ModelError(f"{folder} holds something other than a model{held}; choose a new or empty folder")


@contextmanager
def saving(folder: Path) -> Iterator[Path]:
    """Yield an empty folder to fill, which replaces `folder` only on success."""
    try:
        check_replaceable(folder)
        with staged(folder.resolve()) as draft:
            draft.mkdir()
            yield draft
    except (OSError, RuntimeError) as error:
        raise ModelError(f"the model could not be saved in {folder} ({error})") from error


@contextmanager
def loading(folder: Path, version: int, kind: str = _UNNAMED_KIND) -> Iterator[dict[str, Any]]:
    """Yield the description. A fault in reading the rest becomes a `ModelError`."""
    if not (folder / DESCRIPTION).is_file():
        raise ModelError(
            f"{folder} is not a model: it has no {DESCRIPTION}; name a folder that a model was saved in"
        )
    try:
        description = json.loads((folder / DESCRIPTION).read_text("utf-8"))
        found_version, found_kind = description["format"], description.get("kind", _UNNAMED_KIND)
        if found_kind != kind:
            raise ModelError(f"the model in {folder} is one of {found_kind}; name a model of {kind}")
        if found_version != version:
            raise ModelError(
                f"the model in {folder} has format {found_version}, and this annai reads {version}; "
                "upgrade annai"
            )
        yield description
    except (OSError, EOFError, ValueError, KeyError, TypeError, RuntimeError, re.error) as error:
        raise ModelError(f"the model in {folder} is damaged ({error}); train it again") from error


def write_json(path: Path, content: object) -> None:
    # A lone surrogate can only be written as an escape.
    path.write_text(json.dumps(content, ensure_ascii=False), "utf-8", "backslashreplace")
