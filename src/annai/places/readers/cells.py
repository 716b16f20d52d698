"""The values that users' tables and GeoJSON properties hold."""

import re
import unicodedata
from typing import Any

from annai.corpora.entries import NAME_COLUMNS, READING_COLUMNS, VARIANTS_COLUMNS
from annai.errors import InputError
from annai.places.geometry import Point
from annai.places.kinds import kind_called
from annai.places.records import Rank, Record, Site

NAMES = (
    *NAME_COLUMNS,
    *("name:ja", "施設名", "施設名称", "店名", "店舗名", "顧客名", "会社名", "取引先名", "拠点名", "地点名"),
    *("場所", "地名", "title"),
)
LATITUDES = ("lat", "latitude", "緯度", "緯度(度)", "y")
LONGITUDES = ("lon", "lng", "long", "longitude", "経度", "経度(度)", "x")

_BLANKS = (None, "", "NULL", "-", "－", "N/A", "#N/A", "NA")
_CONTROLS = re.compile(r"(?:\x1b\[[\d;]*m|[\x00-\x1f\x7f-\x9f\ud800-\udfff])+")
_KINDS = ("kind", "category", "type", "種別", "種類", "分類", "カテゴリ", "カテゴリー", "業種")
_PHONES = ("phone", "tel", "contact:phone", "電話", "電話番号")
_ADDRESSES = ("address", "area", "住所", "所在地")
_DEGREES = re.compile(
    r"(?:北緯|東経|[NE])?\s*([\d.]+)\s*[°度]\s*(?:([\d.]+)\s*['′分]\s*(?:([\d.]+)\s*(?:\"|′′|秒)?)?)?\s*[NE]?"
)
_AREA = re.compile(
    r"(?:〒?\d{3}-?\d{4}\s*)?((?:東京都|北海道|京都府|.{2,3}?[府県])?(?:.+?郡.+?[町村]|.+?市[市]?(?:.{1,4}?区)?|.+?[区町村]))"
)


def text_of(row: dict[str, Any], columns: tuple[str, ...]) -> str:
    """The first of these that is filled in."""
    for column in columns:
        if (value := row.get(column)) not in _BLANKS and not isinstance(value, dict | list):
            text = str(value)
            return (text if text.isprintable() else _CONTROLS.sub(" ", text)).strip()
    return ""


def point_of(row: dict[str, Any]) -> Point | None:
    lat, lon = text_of(row, LATITUDES), text_of(row, LONGITUDES)
    point = checked_point(_degrees(lat), _degrees(lon)) if lat and lon else None
    return None if point == (0, 0) else point  # what a geocoder leaves where it has failed


def checked_point(lat: float, lon: float) -> Point:
    if abs(lat) <= 90 and abs(lon) <= 180:
        return lat, lon
    advice = (
        "latitude and longitude are swapped" if abs(lon) <= 90 and abs(lat) <= 180 else "give WGS 84 degrees"
    )
    raise InputError(f"latitude {lat:g}, longitude {lon:g} is not on Earth; {advice}")


def area_in(address: str) -> str:
    """The prefecture and municipality that an address starts with."""
    found = _AREA.match(unicodedata.normalize("NFKC", address))
    return found[1] if found else ""


def record_of(row: dict[str, Any], point: Point, kinds: list[str]) -> Record:
    """A kind that annai has no word for can still be searched by its own."""
    if label := text_of(row, _KINDS):
        kinds = [kind_called(label) or label, *kinds]
    address = text_of(row, _ADDRESSES)
    site = Site(
        text_of(row, NAMES), *point, Rank.OWN, kinds[0] if kinds else "", address and area_in(address)
    )
    listed = [text_of(row, columns) for columns in (VARIANTS_COLUMNS, READING_COLUMNS, _PHONES)]
    aliases, readings, phones = (re.split("[|;、]", each) if each else [] for each in listed)
    return Record(site, kinds, aliases, readings, phones, text_of(row, ("brand",)))


def _degrees(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        plain = unicodedata.normalize("NFKC", text)
    try:
        if found := _DEGREES.fullmatch(plain):
            return sum(float(part or 0) / 60**index for index, part in enumerate(found.groups()))
        return float(plain.replace(",", "."))
    except ValueError:
        raise InputError(f"{text[:40]!r} is no coordinate; give degrees, as in 35.681") from None
