"""Tables of places: a user's own, and the national open sets as they are published."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from annai.corpora.addresses import prefectures
from annai.corpora.files import plain_name
from annai.corpora.tables import Rows, read_rows
from annai.errors import DataError, InputError
from annai.places.geometry import Point
from annai.places.kinds import STATION, kind_called
from annai.places.readers import towns
from annai.places.readers.cells import LATITUDES, LONGITUDES, NAMES, area_in, point_of, record_of, text_of
from annai.places.records import MUNICIPALITY, PREFECTURE, Rank, Record, Site, Source

Row = dict[str, Any]
_Reader = Callable[[Row, Point], Record | None]

_LOCAL_GOVERNMENTS = "Code for FUKUI, localgovjp (CC0)"
_LAND = {"Mountain": "山", "River": "川", "Island": "島", "Cape": "岬", "Lake": "湖", "Pass": "峠"}
_SETTLED = ("Municipality", "Populated area", "Extensive natural feature")
_MUNICIPAL_SUFFIX = re.compile("(?<=..)[市区町村]$")
_MUNICIPAL_READING = re.compile("(?:し|く|ちょう|まち|むら|そん)$")


def read_table(path: Path) -> Source:
    rest = read_rows(path, (*NAMES, "jp_kanji", "pref", "station_code", towns.TOWN_COLUMN, *LATITUDES))
    if (first := next(rest, None)) is None:
        raise DataError(path, "has no rows; list each place with its name, lat and lon")
    rows, columns = chain([first], rest), first[1].keys()
    if towns.TOWN_COLUMN in columns:
        return towns.read_town_table(path, rows)
    if {"station_code", "line_code"} <= columns or {"station_size", "company_code"} <= columns:
        return Source(is_companion=True)
    if columns.isdisjoint(LATITUDES) or columns.isdisjoint(LONGITUDES):
        raise DataError(path, "has no coordinates; add the columns lat and lon, or 緯度 and 経度")
    credit, read = next(
        ((credit, read) for marks, credit, read in _PUBLISHED if marks <= columns),
        ("", _own(plain_name(path).stem)),
    )
    source = Source(credit)
    source.items = _records(path, rows, read, source)
    return source


def _records(path: Path, rows: Rows, read: _Reader, source: Source) -> Iterator[Record]:
    line = None
    try:
        for line, row in rows:  # noqa: B007 - names the line of a fault
            point = None if row.get("classification") == "Classification" else point_of(row)
            if record := point and read(row, point):
                yield record
            else:
                source.skipped += 1
    except InputError as error:
        raise DataError(path, str(error), line) from error


def _own(file_name: str) -> _Reader:
    kinds = list(filter(None, [kind_called(file_name)]))

    def read(row: Row, point: Point) -> Record:
        record = record_of(row, point, kinds)
        if not (record.site.name or record.kinds):
            raise InputError("the name is empty; fill it in, under a column called name or 名称")
        return record

    return read


def _station(row: Row, point: Point) -> Record | None:
    if text_of(row, ("closed",)).lower() in ("1", "true"):
        return None
    name, reading = text_of(row, ("original_name",)), text_of(row, ("name_kana",))
    prefecture = _prefectures().get(text_of(row, ("prefecture",)), "")
    area = prefecture + area_in(text_of(row, ("address",)).removeprefix(prefecture))
    note = text_of(row, ("name",)).removeprefix(name).strip("()（）")
    site = Site(f"{name}駅", *point, Rank.MAJOR, STATION, area, "" if note in area else note)
    # A name such as 押上〈スカイツリー前〉 is also said without its second part.
    names = dict.fromkeys([name, re.split("[(（〈]", name)[0]])
    readings = dict.fromkeys([reading, re.split("[(（〈]", reading)[0]])
    return Record(
        site,
        [STATION],
        [each + suffix for each in names for suffix in ("", "駅")],
        [each + suffix for each in readings if each for suffix in ("えき", "")],
    )


def _municipality(row: Row, point: Point) -> Record:
    """A ward is written after its city and a space."""
    parts, readings = text_of(row, ("city",)).split(), text_of(row, ("citykana",)).split()
    name, reading = "".join(parts), "".join(readings)
    site = Site(name, *point, Rank.MAJOR, MUNICIPALITY, text_of(row, ("pref",)) + name)
    aliases = [parts[-1], _MUNICIPAL_SUFFIX.sub("", name)] if parts else []
    return Record(site, [], aliases, [reading, *readings[1:], _MUNICIPAL_READING.sub("", reading)])


def _prefecture(row: Row, point: Point) -> Record:
    name, reading = text_of(row, ("pref",)), text_of(row, ("prefkana",))
    site = Site(name, *point, Rank.MAJOR, PREFECTURE, name)
    return Record(
        site, [], [re.sub("[都府県]$", "", name)], [reading, re.sub("(?:と|ふ|けん)$", "", reading)]
    )


def _gazetteer(row: Row, point: Point) -> Record | None:
    """Its points are whole minutes of arc, so any other source of a settlement is preferred."""
    kind = _LAND.get(classification := text_of(row, ("classification",)), "")
    if not (kind or classification in _SETTLED):
        return None
    name, *aliases = filter(None, map(str.strip, re.split("[()（）]", text_of(row, ("jp_kanji",)))))
    readings = re.split("[()（）]", text_of(row, ("jp_kana",)))
    return Record(Site(name, *point, Rank.MAJOR if kind else Rank.LOCAL, kind), [], aliases, readings)


@cache
def _prefectures() -> dict[str, str]:
    return {str(code): name for code, name in prefectures().items()}


_PUBLISHED: list[tuple[set[str], str, _Reader]] = [
    ({"original_name", "name_kana", "closed"}, "Seo-4d696b75, station_database (CC BY-SA 4.0)", _station),
    ({"pref", "city", "citykana"}, _LOCAL_GOVERNMENTS, _municipality),
    ({"pref", "prefkana"}, _LOCAL_GOVERNMENTS, _prefecture),
    ({"jp_kanji", "classification"}, "日本国政府（2007）：地名集日本（2007年）", _gazetteer),
]
