"""The driver's home, kept from one conversation to the next."""

import json
from dataclasses import asdict
from pathlib import Path

from annai.agent.carnav.state import Place
from annai.corpora.files import read_text
from annai.errors import DataError
from annai.storage import staged

FORMAT_VERSION = 1


def load_home(path: Path) -> Place | None:
    if not path.exists():
        return None
    try:
        profile = json.loads(read_text(path))
        if profile["format"] != FORMAT_VERSION:
            raise DataError(
                path, f"has format {profile['format']}, and this annai reads {FORMAT_VERSION}; upgrade annai"
            )
        name, lat, lon = (profile["home"][field] for field in ("name", "lat", "lon"))
        return Place(str(name)) if lat is None else Place(str(name), float(lat), float(lon))
    except (ValueError, KeyError, TypeError) as error:
        raise DataError(path, f"is not a profile ({error}); move it away to start a new one") from error


def save_home(path: Path, home: Place) -> None:
    try:
        with staged(path) as draft:
            draft.touch(mode=0o600)
            draft.write_text(json.dumps({"format": FORMAT_VERSION, "home": asdict(home)}), "utf-8")
    except OSError as error:
        raise DataError(
            path, f"cannot be written ({error.strerror}); the home lasts until this chat ends"
        ) from error
