"""OpenStreetMap extracts, as PBF or XML."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any

import osmium

from annai.corpora.files import read_blocks
from annai.errors import DataError
from annai.places.geometry import Point
from annai.places.kinds import STATION, kinds_of_tags
from annai.places.records import RAILWAY, Rank, Record, Road, Site, Source

_CREDIT = "© OpenStreetMap contributors (ODbL 1.0)"
_KEYS = ("name", "amenity", "shop", "tourism", "highway", "railway")
_LEVELS = {"motorway": 0, "trunk": 1, "primary": 1, "secondary": 2, "tertiary": 3, "service": 5}
_LEVELS |= dict.fromkeys(("unclassified", "residential", "living_street", "road"), 4)
_LANDMARKS = frozenset(
    {"空港", "遊園地", "動物園", "水族館", "博物館", "観光スポット", "城", "大学", "競技場", "公園"}
)
# These carry the name of something else, such as the nearest station, or are no place to drive to.
_PARTS = (
    "highway",
    "railway",
    "public_transport",
    "boundary",
    "waterway",
    "power",
    "barrier",
    "entrance",
    "information",
)
_IN_MEMORY_BYTES = 200_000_000

_Tag = Callable[[str], str | None]


def read_osm(path: Path) -> Source:
    source = Source(_CREDIT)
    source.items = _items(path, source)
    return source


def osm_file(path: Path) -> Any:
    """Its format is told by its content, since a download can have any name."""
    if path.suffix.lower() == ".bz2":
        return osmium.io.File(str(path), "osm.bz2")
    with path.open("rb") as file:
        is_packed = file.read(2) == b"\x1f\x8b"
    if b"OSMHeader" not in next(read_blocks(path), b"OSMHeader")[:32]:
        return osmium.io.File(str(path), "osm.gz" if is_packed else "osm")
    if is_packed:
        raise DataError(path, "is a PBF file inside gzip; unpack it first")
    return osmium.io.File(str(path), "pbf")


def _items(path: Path, source: Source) -> Iterator[Record | Road]:
    with tempfile.TemporaryDirectory(prefix="annai-nodes-") as scratch:
        is_small = path.stat().st_size < _IN_MEMORY_BYTES
        storage = "flex_mem" if is_small else f"sparse_file_array,{scratch}/nodes"
        objects: Any = osmium.FileProcessor(osm_file(path)).with_locations(storage)
        wanted = osmium.filter.KeyFilter(*_KEYS)
        try:
            for each in objects.with_areas(wanted).with_filter(wanted):
                try:
                    if item := _item(each):
                        yield item
                except (osmium.InvalidLocationError, LookupError):
                    source.skipped += 1
        except RuntimeError as error:
            problem = (
                f"cannot be read as OpenStreetMap data ({error}); download it again, or run osmium sort on it"
            )
            raise DataError(path, problem) from error


def _item(thing: Any) -> Record | Road | None:
    tag: _Tag = thing.tags.get
    if thing.is_node():
        return _record(tag, lambda: [(thing.lat, thing.lon)])
    if thing.is_way():
        level = _LEVELS.get(
            (tag("highway") or "").removesuffix("_link"), RAILWAY if tag("railway") == "rail" else None
        )
        if level is None:
            return _record(tag, lambda: _points(thing.nodes))
        points = _points(thing.nodes)
        return Road(tag("name") or "", tag("ref") or "", level, points) if len(points) > 1 else None
    if thing.is_area() and not thing.from_way():
        return _record(tag, lambda: max((_points(ring) for ring in thing.outer_rings()), key=len, default=[]))
    return None


def _points(nodes: Any) -> list[Point]:
    """An extract can cut a way, and leave out the nodes beyond its edge."""
    with suppress(osmium.InvalidLocationError):
        return [(node.lat, node.lon) for node in nodes]
    return [(node.lat, node.lon) for node in nodes if node.location.valid()]


def _record(tag: _Tag, shape: Callable[[], list[Point]]) -> Record | None:
    name = tag("name:ja") or tag("name") or ""
    if not (
        name or tag("amenity") or tag("shop") or tag("tourism") or tag("highway") in ("services", "rest_area")
    ):
        return None
    kinds = kinds_of_tags(tag)
    if not (kinds or (name and not any(map(tag, _PARTS)))) or (
        not name and tag("access") in ("private", "no")
    ):
        return None
    points = shape()
    points = points[1:] if points[0] == points[-1] and len(points) > 1 else points
    lat, lon = (
        points[0] if len(points) == 1 else (round(fmean(each), 7) for each in zip(*points, strict=True))
    )
    aliases = [
        each for key in ("name", "name:en", "alt_name", "short_name") for each in (tag(key) or "").split(";")
    ]
    readings = [each for key in ("name:ja-Hira", "name:ja_kana") if (each := tag(key))]
    rank = Rank.LOCAL if tag("place") or tag("wikidata") or not _LANDMARKS.isdisjoint(kinds) else Rank.SHOP
    if name and STATION in kinds:
        bare = name.removesuffix("駅")
        name, rank, aliases = f"{bare}駅", Rank.MAJOR, [bare, *aliases]
        readings = [each.removesuffix("えき") + suffix for each in readings for suffix in ("えき", "")]
    elif "バス停" in kinds:
        name, aliases, readings = name and f"{name}バス停", [], []
    elif name and (branch := tag("branch")) and branch not in name:
        name, aliases = f"{name} {branch}", [name, *aliases]
    area = (tag("addr:province") or "") + (tag("addr:city") or "") if tag("addr:province") else ""
    phones = (tag("phone") or tag("contact:phone") or "").split(";")
    site = Site(name, lat, lon, rank, kinds[0] if kinds else "", area)
    return Record(site, kinds, aliases, readings, phones, tag("brand:ja") or tag("brand") or "")
