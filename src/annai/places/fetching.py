"""Downloading the national open sets, and regions of OpenStreetMap, from their publishers."""

import hashlib
import os
import re
import urllib.request
from collections.abc import Sequence
from email.utils import formatdate, parsedate_to_datetime
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

from annai import storage
from annai.errors import AnnaiError, InputError
from annai.places.database import database_path
from annai.places.importing import OnProgress

NATIONAL = (
    "https://raw.githubusercontent.com/Seo-4d696b75/station_database/main/out/main/station.csv",
    "https://code4fukui.github.io/localgovjp/localgovjp-utf8.csv",
    "https://code4fukui.github.io/localgovjp/prefjp-utf8.csv",
    "https://geolonia.github.io/japanese-addresses/latest.csv",
    "https://raw.githubusercontent.com/nyampire/Gazetteer_JP_2007/HEAD/GAZETTEER_OF_JAPAN_2007.csv",
)
REGIONS = {
    "hokkaido": "北海道",
    "tohoku": "東北",
    "kanto": "関東",
    "chubu": "中部",
    "kansai": "関西",
    "chugoku": "中国",
    "shikoku": "四国",
    "kyushu": "九州",
    "japan": "全国",
}

_GEOFABRIK = "https://download.geofabrik.de/asia"
_TIMEOUT_S = 60
_BLOCK_BYTES = 1 << 20


def region_url(region: str) -> str:
    name = next((name for name, japanese in REGIONS.items() if region.lower() in (name, japanese)), None)
    if name is None:
        raise InputError(f"there is no region {region}; choose from {', '.join(REGIONS)}")
    return f"{_GEOFABRIK}/{'' if name == 'japan' else 'japan/'}{name}-latest.osm.pbf"


def fetch(
    urls: Sequence[str], *, mirror: str | None = None, on_progress: OnProgress = lambda stage, count: None
) -> list[Path]:
    """A file that has not changed is not sent again. A mirror has them all in one folder."""
    if mirror and not re.match("https?://", mirror):
        raise InputError(f"--mirror {mirror}: give an http:// or https:// address")
    paths = [database_path().with_name("downloads") / url.rpartition("/")[2] for url in urls]
    for url, path in zip(urls, paths, strict=True):
        address = f"{mirror.rstrip('/')}/{path.name}" if mirror else url
        try:
            _download(address, path, on_progress)
        except (OSError, HTTPException, ValueError) as error:
            raise AnnaiError(
                f"cannot download {address} ({error}); nothing was imported. Try again"
            ) from error
    return paths


def _download(url: str, path: Path, on_progress: OnProgress) -> None:
    headers = {"User-Agent": "annai"}
    if path.exists():
        headers["If-Modified-Since"] = formatdate(path.stat().st_mtime, usegmt=True)
    try:
        response = urllib.request.urlopen(urllib.request.Request(url, headers=headers), timeout=_TIMEOUT_S)
    except HTTPError as error:
        if error.code == 304:
            return
        raise
    with response, storage.staged(path) as draft:
        digest = hashlib.md5(usedforsecurity=False)
        with draft.open("wb") as file:
            while block := response.read(_BLOCK_BYTES):
                file.write(block)
                digest.update(block)
                on_progress(f"Downloading {path.name}, in MB", file.tell() // 1_000_000)
        if response.length or _checksum(url) not in (None, digest.hexdigest()):
            raise OSError("it arrived cut short or damaged")
        if modified := response.headers.get("Last-Modified"):
            os.utime(draft, (parsedate_to_datetime(modified).timestamp(),) * 2)


def _checksum(url: str) -> str | None:
    """Geofabrik publishes one beside each extract. A mirror may not."""
    if not url.endswith(".pbf"):
        return None
    try:
        with urllib.request.urlopen(f"{url}.md5", timeout=_TIMEOUT_S) as response:
            return str(response.read(32).decode())
    except HTTPError as error:
        if error.code == 404:
            return None
        raise
