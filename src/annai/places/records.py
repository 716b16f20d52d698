"""What the readers give and the database returns."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from annai.places.geometry import Point

TOWN, MUNICIPALITY, PREFECTURE = "町", "市区町村", "都道府県"
RAILWAY = 6
AREA_PART = re.compile("東京都|北海道|京都府|^.{2,3}?[府県]|.+?[市区町村郡](?![市区町])")


class Rank(IntEnum):
    """Of places with one name, only those of the lowest rank are meant."""

    OWN = 0
    """From a user's own list."""
    MAJOR = 1
    LOCAL = 2
    SHOP = 3


class Site(NamedTuple):
    name: str
    lat: float
    lon: float
    rank: int
    kind: str = ""
    area: str = ""
    """Prefecture and municipality, where the source gives them."""
    note: str = ""
    """What tells it from a namesake in the same area, such as a railway company."""

    @property
    def point(self) -> Point:
        return self.lat, self.lon


class Record(NamedTuple):
    site: Site
    """With no name if it has none but its kind."""
    kinds: Sequence[str] = ()
    aliases: Sequence[str] = ()
    readings: Sequence[str] = ()
    phones: Sequence[str] = ()
    brand: str = ""


class Road(NamedTuple):
    name: str
    ref: str
    level: int
    """From 0 for a motorway to 5 for a service road, or `RAILWAY`."""
    points: Sequence[Point]


@dataclass
class Source:
    """One file, which is read as its items are asked for."""

    credit: str = ""
    items: Iterator[Record | Road] = field(default_factory=lambda: iter(()))
    skipped: int = 0
    """Rows that have no coordinates, or are closed."""
    is_companion: bool = False
    """Whether it comes with a set but holds no places, as the stations' lines do."""
