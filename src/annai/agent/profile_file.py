"""The terminal user's home and plugins' profiles, kept from one conversation to the next."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from annai import storage
from annai.agent.carnav.state import Place
from annai.corpora.files import read_text
from annai.errors import DataError

FORMAT_VERSION = 1


class Kept(NamedTuple):
    home: Place | None = None
    profiles: Mapping[str, str] = MappingProxyType({})


def default_path() -> Path:
    return storage.home() / "profile.json"


def load(path: Path) -> Kept:
    if not path.exists():
        return Kept()
    try:
        saved = json.loads(read_text(path))
        if saved["format"] != FORMAT_VERSION:
            raise DataError(
                path, f"has format {saved['format']}, and this annai reads {FORMAT_VERSION}; upgrade annai"
            )
        profiles = {name: str(text) for name, text in saved.get("profiles", {}).items()}
        if saved["home"] is None:
            return Kept(None, profiles)
        name, lat, lon = (saved["home"][field] for field in ("name", "lat", "lon"))
        return Kept(Place(str(name)) if lat is None else Place(str(name), float(lat), float(lon)), profiles)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DataError(path, f"is not a profile ({error}); move it away to start a new one") from error


def save(path: Path, kept: Kept) -> None:
    fields = {
        "format": FORMAT_VERSION,
        "home": kept.home and asdict(kept.home),
        "profiles": dict(kept.profiles),
    }
    storage.write_json_lines(path, [fields])
