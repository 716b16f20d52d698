"""Geolonia's town coordinates: its table, or its folder of JSON files, packed or not."""

import re
import tarfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path, PurePath
from statistics import fmean
from typing import Any
from unicodedata import normalize

import orjson

from annai.corpora.files import MAX_RECORD_LENGTH
from annai.corpora.tables import Rows
from annai.errors import DataError, InputError
from annai.places.geometry import Point
from annai.places.readers.cells import point_of, text_of
from annai.places.records import TOWN, Rank, Record, Site, Source

TOWN_COLUMN = "大字町丁目名"

_CREDIT = "Geolonia, japanese-addresses (CC BY 4.0)"
_CHOME = re.compile("[一二三四五六七八九十]+丁目$")
_PREFIX = re.compile("^大?字")
_Area = tuple[str, Iterable[dict[str, Any]]]


def read_town_table(path: Path, rows: Rows) -> Source:
    return _source(
        path,
        groupby(
            (row for _, row in rows),
            lambda row: text_of(row, ("都道府県名",)) + text_of(row, ("市区町村名",)),
        ),
    )


def read_town_archive(path: Path) -> Source:
    def areas() -> Iterator[_Area]:
        for name, content in _files(path):
            prefecture = normalize("NFC", name.parent.name)
            if (
                name.suffix == ".json"
                and prefecture.endswith(tuple("都道府県"))
                and not name.name.startswith(".")
            ):
                yield prefecture + normalize("NFC", name.stem), orjson.loads(content)

    return _source(path, areas())


def _files(path: Path) -> Iterator[tuple[PurePath, bytes]]:
    if path.is_dir():
        yield from ((file, file.read_bytes()) for file in sorted(path.resolve().rglob("*.json")))
        return
    with tarfile.open(path, "r|*") as archive:
        for member in archive:
            if member.size <= MAX_RECORD_LENGTH and member.isfile() and (file := archive.extractfile(member)):
                yield PurePath(member.name), file.read()


def _source(path: Path, areas: Iterable[_Area]) -> Source:
    def records() -> Iterator[Record]:
        area = ""
        try:
            for area, rows in areas:
                yield from _towns(area, rows, source)
        except (
            InputError,
            ValueError,
            TypeError,
            AttributeError,
            tarfile.TarError,
            EOFError,
            zlib.error,
        ) as error:
            raise DataError(
                path, f"is damaged near {area or 'its start'} ({error}); download it again"
            ) from error
        if not area:
            raise DataError(
                path, "holds no PREFECTURE/MUNICIPALITY.json; name the files to import one by one"
            )

    source = Source(_CREDIT, records())
    return source


def _towns(area: str, rows: Iterable[dict[str, Any]], source: Source) -> Iterator[Record]:
    """Each 丁目 and 小字, and each town as the middle of its parts."""
    parts: dict[str, list[Point]] = defaultdict(list)
    for row in rows:
        town = _PREFIX.sub("", text_of(row, ("town", TOWN_COLUMN)))
        if not (point := point_of(row)) or not town or town.startswith("（"):
            source.skipped += 1
            continue
        smaller = _PREFIX.sub("", text_of(row, ("koaza", "小字・通称名")))
        for name in {town + smaller, town, _CHOME.sub("", town) or town}:
            parts[name].append(point)
    for name, points in sorted(parts.items()):
        lat, lon = (
            points[0] if len(points) == 1 else (round(fmean(each), 6) for each in zip(*points, strict=True))
        )
        yield Record(Site(name, lat, lon, Rank.LOCAL, TOWN, area), [TOWN])
