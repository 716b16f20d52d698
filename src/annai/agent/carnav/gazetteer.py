"""The starter list of stations, landmarks and localities."""

import math
import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from annai.agent.carnav.state import Place
from annai.agent.plugin import Position
from annai.corpora import Entry
from annai.corpora.carnav import PLACES
from annai.corpora.tables import read_rows
from annai.nlu.normalize import key_of

_EARTH_RADIUS_M = 6_371_000
_AREA_PART = re.compile("東京都|北海道|京都府|.{2,3}?[府県]|.+?[市区町村郡](?![市町])")
_ENTRANCE = re.compile("(?<=駅)の?(?:.{1,4}口|前)$|の?(?:正面|正門|入り?口)$")


class Site(NamedTuple):
    name: str
    area: str
    """Prefecture and municipality."""
    position: Position

    @property
    def place(self) -> Place:
        return Place(self.name, *self.position)

    @property
    def area_parts(self) -> list[str]:
        return _AREA_PART.findall(self.area)


def find(name: str) -> list[Site]:
    """The sites that a name may mean. It can say where (広島の府中) and which entrance (横浜駅西口)."""
    if sites := _qualified(name):
        return sites
    entrance = _ENTRANCE.search(name)
    if entrance is None:
        return []
    return [site._replace(name=site.name + entrance[0]) for site in _qualified(name[: entrance.start()])]


def full_name(place: Place) -> str:
    """The name, with its prefecture if it has a namesake."""
    namesakes = _index().get(key_of(place.name), []) if place.lat is not None else []
    area = next((site.area_parts[0] for site in namesakes if site.place == place), None)
    return f"{area}の{place.name}" if area and len(namesakes) > 1 else place.name


def nearest(position: Position) -> Site:
    sites = (site for namesakes in _index().values() for site in namesakes)
    return min(sites, key=lambda site: distance_m(position, site.position))


def distance_m(start: Position, end: Position) -> float:
    """Along the great circle."""
    lat1, lon1, lat2, lon2 = map(math.radians, (*start, *end))
    haversine = (
        math.sin((lat2 - lat1) / 2) ** 2 + math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    )
    return 2 * _EARTH_RADIUS_M * math.asin(min(1.0, math.sqrt(haversine)))


def _qualified(name: str) -> list[Site]:
    index, key = _index(), key_of(name)
    if key in index:
        return index[key]
    for split in range(2, len(key)):
        qualifier = key[:split].removesuffix("の")
        if sites := [site for site in index.get(key[split:], ()) if _lies_in(site, qualifier)]:
            # Without の, only a namesake takes a qualifier: 横浜中央病院 is not 横浜's 中央病院.
            return sites if key[split - 1] == "の" or len(index[key[split:]]) > 1 else []
    return []


def _lies_in(site: Site, qualifier: str) -> bool:
    parts = site.area_parts
    return any(key_of("".join(parts[first:])).startswith(qualifier) for first in range(len(parts)))


@cache
def _index() -> dict[str, list[Site]]:
    index = defaultdict(list)
    for path in PLACES:
        for _, row in read_rows(path, "name"):
            entry = Entry.from_row("place", row)
            site = Site(entry.name, row["area"], Position(float(row["lat"]), float(row["lon"])))
            for key in {key_of(spelling) for spelling in (entry.name, *entry.variants)}:
                index[key].append(site)
    return dict(index)
