"""Reading the place database. An import replaces its file whole, so a reader never waits or sees half."""

import math
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from annai import storage
from annai.errors import DataError
from annai.places.geometry import Box, Line, Point, distance_m
from annai.places.keys import ANY
from annai.places.kinds import STATION
from annai.places.records import Road, Site

FORMAT_VERSION = 1
SCALE = 1e7
"""Coordinates are stored as whole numbers of this many to the degree."""

_SITE = f"name, keys.lat / {SCALE}, keys.lon / {SCALE}, rank, kind, area, note"
_SQUARED_DISTANCE = "(lat - ?) * (lat - ?) + ? * (lon - ?) * (lon - ?)"
_NAMED = f"SELECT {_SITE} FROM keys JOIN places ON id = place WHERE key = ? LIMIT ?"
_WITHIN = f"""
SELECT {_SITE} FROM (
    SELECT lat, lon, place FROM keys WHERE key = ? AND lat BETWEEN ? AND ? AND lon BETWEEN ? AND ?
    ORDER BY {_SQUARED_DISTANCE} LIMIT ?
) AS keys JOIN places ON id = place
"""
_CONTAINING = f"""
SELECT {_SITE} FROM keys JOIN places ON id = place
WHERE key = '{ANY}' AND instr(name, ?) AND lat BETWEEN ? AND ? AND lon BETWEEN ? AND ?
ORDER BY rank, {_SQUARED_DISTANCE} LIMIT ?
"""
_ROADS = """
SELECT name, ref, roads.level, points FROM road_boxes JOIN roads USING (id)
WHERE north >= ? AND south <= ? AND east >= ? AND west <= ? AND road_boxes.level <= ? LIMIT ?
"""
_FIRST_RADIUS_M = 400
_WHOLE_EARTH_M = 20_000_000
_SAME_PLACE_M, _SAME_STATION_M = 40, 400
_CORRIDORS_M = (300, 1000, 3000)
_STRETCH_M = 2000


class Found(NamedTuple):
    metres: float
    """Away, or along the line that was searched and then off it."""
    site: Site


class SourceRow(NamedTuple):
    path: str
    credit: str
    places: int
    roads: int
    box: Box | None
    """Of its roads."""


def database_path() -> Path:
    return storage.home() / "places" / "places.sqlite"


def open_places() -> "Places | None":
    """The database under ANNAI_HOME as it is now, or None if nothing has been imported."""
    global _opened, _home
    if _home[0] != (variable := os.environ.get("ANNAI_HOME")):
        _home = variable, str(database_path())
    try:
        status = os.stat(_home[1])  # noqa: PTH116 - every lookup comes through here
    except OSError:
        return None
    stamp = _home[1], status.st_ino, status.st_mtime_ns, os.getpid()
    if _opened is None or _opened[0] != stamp:
        _opened = stamp, Places(Path(_home[1]))
    return _opened[1]


_home: tuple[object, str] = (NotImplemented, "")
_opened: "tuple[object, Places] | None" = None


class Places:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()
        try:
            self._database = sqlite3.connect(
                f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False
            )
        except sqlite3.Error as error:
            raise self._damaged(error) from error
        [(version,)] = self._rows("PRAGMA user_version")
        if version != FORMAT_VERSION:
            raise DataError(
                path, f"has format {version}, and this annai reads {FORMAT_VERSION}; upgrade annai"
            )

    def named(self, key: str, limit: int = 5000) -> list[Site]:
        return list(map(Site._make, self._rows(_NAMED, key, limit)))

    def within(self, key: str, box: Box, centre: Point, limit: int) -> list[Site]:
        """Nearest to the centre first."""
        return self._in_box(_WITHIN, key, box, centre, limit)

    def containing(self, text: str, box: Box, centre: Point, limit: int) -> list[Site]:
        """Those whose names hold the text. It reads every place in the box."""
        return self._in_box(_CONTAINING, text, box, centre, limit)

    def nearest(
        self,
        keys: Sequence[str],
        centre: Point,
        count: int,
        farthest_m: float = _WHOLE_EARTH_M,
        *,
        more_than: int = 0,
    ) -> list[Found]:
        """Widens until it has `count`, or has `more_than` and the rest would be far beyond those."""
        radius: float = min(_FIRST_RADIUS_M, farthest_m)
        while True:
            box = Box.around(centre, radius)
            sites = chain.from_iterable(self.within(key, box, centre, 2 * count) for key in keys)
            found = [
                each
                for site in sites
                if (each := Found(distance_m(centre, site.point), site)).metres <= radius
            ]
            found = _distinct(sorted(found))[:count]
            is_enough = len(found) > more_than and radius >= max(5000, 4 * found[more_than].metres)
            if is_enough or len(found) == count or radius >= farthest_m:
                return found
            radius = min(radius * 3, farthest_m)

    def along(self, keys: Sequence[str], line: Line, count: int) -> list[Found]:
        """Nearest first, in the narrowest corridor that has any."""
        for width in _CORRIDORS_M:
            found: list[Found] = []
            for start in range(0, int(line.length_m) + 1, _STRETCH_M):
                stretch = line.between(start, start + _STRETCH_M)
                box, origin = stretch.box.widened(width), stretch.at(0)
                for site in chain.from_iterable(self.within(key, box, origin, 500) for key in keys):
                    foot = stretch.foot(site.point)
                    is_beside = (
                        0 < foot.along_m < stretch.length_m - 0.01
                        or start + _STRETCH_M > line.length_m > 0 < foot.along_m
                    )
                    if foot.off_m <= width and is_beside:
                        found.append(Found(start + foot.along_m + foot.off_m, site))
                if len(found := _distinct(sorted(found))) >= count:
                    break
            if found:
                return found[:count]
        return []

    def roads(self, box: Box, level: int, limit: int) -> Iterator[Road]:
        """Those of this level and the more important ones."""
        for name, ref, own_level, points in self._rows(_ROADS, *box, level, limit):
            yield Road(name, ref, own_level, (np.frombuffer(points, "<i4").reshape(-1, 2) / SCALE).tolist())

    def sources(self) -> list[SourceRow]:
        rows = self._rows(
            "SELECT path, credit, places, roads, south, north, west, east FROM sources ORDER BY id"
        )
        return [
            SourceRow(path, credit, places, roads, Box(*box) if roads else None)
            for path, credit, places, roads, *box in rows
        ]

    def tiles(self) -> Path | None:
        """The folder of Valhalla's graph, if one was built."""
        return next((self.path.with_name(name) for (name,) in self._rows("SELECT folder FROM tiles")), None)

    def _in_box(self, statement: str, text: str, box: Box, centre: Point, limit: int) -> list[Site]:
        *bounds, lat, lon = [round(degrees * SCALE) for degrees in (*box, *centre)]
        squeeze = math.cos(math.radians(centre[0])) ** 2
        return list(map(Site._make, self._rows(statement, text, *bounds, lat, lat, squeeze, lon, lon, limit)))

    def _rows(self, statement: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> DataError:
        return DataError(self.path, f"is damaged ({error}); remove its folder and import the places again")


def _distinct(found: Iterable[Found]) -> list[Found]:
    """Two sources can both have a place."""
    kept: list[Found] = []
    for each in found:
        reach = _SAME_STATION_M if each.site.kind == STATION else _SAME_PLACE_M
        twins = (other.site for other in kept if other.site.name == each.site.name)
        if not any(distance_m(twin.point, each.site.point) < reach for twin in twins):
            kept.append(each)
    return kept
