"""Filling the place database. Work is done on a copy, which takes the old file's place only at the end."""

import hashlib
import shutil
import sqlite3
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from annai.errors import DataError, InputError
from annai.places import tiles
from annai.places.database import FORMAT_VERSION, SCALE, Places, database_path
from annai.places.keys import filed
from annai.places.readers import read_source
from annai.places.records import RAILWAY, Record, Road

_SCHEMA = f"""
CREATE TABLE sources (
    id INTEGER PRIMARY KEY, path TEXT, digest TEXT, credit TEXT, places INTEGER, roads INTEGER,
    first_place INTEGER, first_road INTEGER, south REAL, north REAL, west REAL, east REAL
);
CREATE TABLE places (id INTEGER PRIMARY KEY, name TEXT, rank INTEGER, kind TEXT, area TEXT, note TEXT);
CREATE TABLE keys (
    key TEXT, lat INTEGER, place INTEGER, lon INTEGER, PRIMARY KEY (key, lat, place)
) WITHOUT ROWID;
CREATE TABLE roads (id INTEGER PRIMARY KEY, name TEXT, ref TEXT, level INTEGER, points BLOB);
CREATE VIRTUAL TABLE road_boxes USING rtree (id, south, north, west, east, level, same_level);
CREATE TABLE tiles (folder TEXT);
PRAGMA user_version = {FORMAT_VERSION};
"""
_REMOVE = "DELETE FROM sources WHERE path = ? OR digest = ? RETURNING first_place, places, first_road, roads"
_BATCH = 5000

OnProgress = Callable[[str, int], None]
"""Told what is being done, and how many places and roads it has come to."""


class Imported(NamedTuple):
    path: Path
    places: int
    roads: int
    skipped: int
    """Rows that have no coordinates, or are closed."""
    credit: str


def import_places(
    paths: Sequence[Path | str], *, routing: bool = True, on_progress: OnProgress = lambda stage, count: None
) -> list[Imported]:
    """Add all of these files or none. One that was imported before, by its path or content, is replaced.

    With `routing` and Valhalla installed, the roads of OpenStreetMap files are also made routable.
    """
    with _editing(routing, on_progress) as editor:
        return [editor.add(Path(path)) for path in paths]


def remove_places(
    paths: Sequence[Path | str], *, on_progress: OnProgress = lambda stage, count: None
) -> None:
    """Take out what came from these files, which need not exist any more."""
    with _editing(True, on_progress) as editor:
        for path in paths:
            if not editor.remove(Path(path)):
                raise InputError(f"{path} has not been imported; annai places list shows what has")


@contextmanager
def _editing(routing: bool, on_progress: OnProgress) -> Iterator["_Editor"]:
    target = database_path()
    draft = target.with_suffix(".draft")
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            try:
                draft.unlink(missing_ok=True)
                if target.exists():
                    Places(target)  # checks its format
                    shutil.copyfile(target, draft)
                with closing(sqlite3.connect(draft)) as database:
                    editor = _Editor(database, target.parent, on_progress, is_new=not target.exists())
                    yield editor
                    editor.finish(routing)
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
                _clear_unused(target)
    except (OSError, sqlite3.Error) as error:
        raise DataError(
            target, f"cannot be written ({error}); nothing was changed. Check the free space"
        ) from error


class _Editor:
    def __init__(
        self, database: sqlite3.Connection, folder: Path, on_progress: OnProgress, *, is_new: bool
    ) -> None:
        self._database, self._folder, self._on_progress = database, folder, on_progress
        self._roads_changed = False
        # The copy is thrown away on any failure, so it needs no journal.
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -64000; PRAGMA secure_delete = ON;"
        )
        database.executescript(f"BEGIN; {_SCHEMA} COMMIT;" if is_new else "")
        database.execute("CREATE TEMP TABLE new_keys (key TEXT, lat INTEGER, place INTEGER, lon INTEGER)")

    def add(self, path: Path) -> Imported:
        source, digest = read_source(path), _digest(path)
        self.remove(path, digest)
        database = self._database
        first_place, first_road = (
            self._value(f"SELECT coalesce(max(id), 0) + 1 FROM {table}") for table in ("places", "roads")
        )
        places = roads = 0
        while batch := list(islice(source.items, _BATCH)):
            places += self._add_places(
                [each for each in batch if isinstance(each, Record)], first_place + places
            )
            roads += self._add_roads([each for each in batch if isinstance(each, Road)], first_road + roads)
            self._on_progress(f"Reading {path.name}", places + roads)
        if not (places or roads) and not source.is_companion:
            raise DataError(path, "holds no place that has coordinates and a name or a kind; check the file")
        # In key order, the index is written once from end to end.
        database.execute("INSERT INTO keys SELECT * FROM new_keys ORDER BY key, lat, place")
        database.execute("DELETE FROM new_keys")
        database.execute(
            "INSERT INTO sources SELECT NULL, ?, ?, ?, ?, ?, ?, ?, "
            "min(south), max(north), min(west), max(east) FROM road_boxes WHERE id >= ?",
            (_name(path), digest, source.credit, places, roads, first_place, first_road, first_road),
        )
        if roads:
            tiles.keep_extract(path, self._folder / f"{digest}{tiles.EXTRACT_SUFFIX}")
            self._roads_changed = True
        return Imported(path, places, roads, source.skipped, source.credit)

    def remove(self, path: Path, digest: str | None = None) -> bool:
        database = self._database
        removed = database.execute(_REMOVE, (_name(path), digest)).fetchall()
        for first_place, places, first_road, roads in removed:
            place_ids, road_ids = (
                (first_place, first_place + places - 1),
                (first_road, first_road + roads - 1),
            )
            database.execute("DELETE FROM keys WHERE place BETWEEN ? AND ?", place_ids)
            database.execute("DELETE FROM places WHERE id BETWEEN ? AND ?", place_ids)
            database.executemany(
                "DELETE FROM road_boxes WHERE id = ?", zip(range(first_road, first_road + roads))
            )
            database.execute("DELETE FROM roads WHERE id BETWEEN ? AND ?", road_ids)
            self._roads_changed |= roads > 0
        return bool(removed)

    def finish(self, routing: bool) -> None:
        if self._roads_changed:
            self._database.execute("DELETE FROM tiles")
            extracts = [self._folder / name for name in _extracts(self._database)]
            if extracts and routing and tiles.can_build():
                self._on_progress("Building the road graph", 0)
                self._database.execute(
                    "INSERT INTO tiles VALUES (?)", (tiles.build(extracts, self._folder).name,)
                )
        self._database.commit()

    def _add_places(self, records: list[Record], first: int) -> int:
        places, keys = [], []
        for number, ((name, lat, lon, *rest), own_keys) in enumerate(map(filed, records), first):
            places.append((number, name, *rest))
            north, east = round(lat * SCALE), round(lon * SCALE)
            keys += [(key, north, number, east) for key in own_keys]
        self._database.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?)", places)
        self._database.executemany("INSERT INTO new_keys VALUES (?, ?, ?, ?)", keys)
        return len(records)

    def _add_roads(self, roads: list[Road], first: int) -> int:
        rows, boxes = [], []
        for number, (name, ref, level, points) in enumerate(roads, first):
            lats, lons = zip(*points, strict=True)
            packed = struct.pack(
                f"<{2 * len(points)}i", *[round(each * SCALE) for point in points for each in point]
            )
            rows.append((number, name, ref, level, packed))
            shown_with = 2 if level == RAILWAY else level
            boxes.append((number, min(lats), max(lats), min(lons), max(lons), shown_with, shown_with))
        self._database.executemany("INSERT INTO roads VALUES (?, ?, ?, ?, ?)", rows)
        self._database.executemany("INSERT INTO road_boxes VALUES (?, ?, ?, ?, ?, ?, ?)", boxes)
        return len(roads)

    def _value(self, query: str) -> int:
        return int(self._database.execute(query).fetchone()[0])


def _name(path: Path) -> str:
    return str(path.resolve()).encode(errors="replace").decode()


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def _extracts(database: sqlite3.Connection) -> list[str]:
    return [
        digest + tiles.EXTRACT_SUFFIX
        for (digest,) in database.execute("SELECT digest FROM sources WHERE roads > 0")
    ]


def _clear_unused(target: Path) -> None:
    """The extracts and graphs that the database does not name: old ones, and what a failed import left."""
    used: set[str] = set()
    if target.exists():
        with closing(sqlite3.connect(target)) as database:
            used = {*_extracts(database), *(name for (name,) in database.execute("SELECT folder FROM tiles"))}
    for path in target.parent.iterdir():
        if path.name.startswith(tiles.FOLDER_PREFIX) and path.name not in used:
            shutil.rmtree(path, ignore_errors=True)
        elif path.name.endswith(tiles.EXTRACT_SUFFIX) and path.name not in used:
            path.unlink()
