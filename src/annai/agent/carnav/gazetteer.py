"""From a name to the places that it may mean, among the bundled list and what has been imported."""

import re
from collections.abc import Iterable, Sequence

from annai.agent.carnav import starter
from annai.agent.carnav.state import Place
from annai.nlu.morphemes import morphemes
from annai.nlu.normalize import normalize
from annai.places.database import Places, open_places
from annai.places.geometry import Point, distance_m
from annai.places.keys import KIND, PHONE, SOUND
from annai.places.kinds import STATION
from annai.places.records import AREA_PART, MUNICIPALITY, PREFECTURE, TOWN, Rank, Site
from annai.places.spelling import name_key, phone_key, sounds_of

NEAR_M = 60_000

_NEIGHBOURHOOD_M = 10_000
# Nearer than this, two places of one name are the same; and so from further off if their data differ in kind.
_SAME_M, _ROUGHLY_SAME_M = 300, 4000
_QUALIFIER_REACH_M = 3000
_LONGEST_NAME = 60
_MOST_NAMESAKES = 300
_ENTRANCE = re.compile("(?:(?<=駅)|(?<=えき))の?(?:.{1,5}(?:口|[ぐく]ち)|前|まえ)$|の?(?:正面|正門|入り?口)$")
_HOUSE_NUMBER = re.compile(
    r"(.*?[^\d一二三四五六七八九十])(?:(\d+)(?:丁目|-|の|(?=$)))?([\d一二三四五六七八九十]+(?:番|-|の|号|$).*)?"
)
_AZA = re.compile("(?<=[市区町村])大?字|(?<=.)字")
_DISTRICT = re.compile("(?:(?<=[都道府県])|^)[^都道府県市]{1,5}郡")


def find(name: str, position: Point | None = None) -> list[Site]:
    """It can say where (広島の府中) and which entrance (横浜駅西口), be an address, or only sound right."""
    if len(name) > _LONGEST_NAME:
        return []
    if sites := _qualified(name_key(name), position):
        return sites
    if (entrance := _ENTRANCE.search(name)) and (
        sites := _qualified(name_key(name[: entrance.start()]), position)
    ):
        return [site._replace(name=site.name + entrance[0]) for site in sites]
    return at_address(name) or _by_sound(name, position)


def at_address(address: str) -> list[Site]:
    """House numbers are in no open set, so the place is the town's, and its name says so."""
    key = _AZA.sub("", name_key(address))
    if not (found := _HOUSE_NUMBER.fullmatch(key)) or not open_places():
        return []
    town, block, house = found.groups()
    for spelling, is_exact in ((block and f"{town}{block}丁目", not house), (town, not (block or house))):
        for each in dict.fromkeys([spelling, _DISTRICT.sub("", spelling)]) if spelling else ():
            sites = _qualified(each, None, (TOWN,)) or (is_exact and _qualified(each, None, (MUNICIPALITY,)))
            if sites:
                name = address if is_exact else f"{address}付近"
                return [site._replace(name=name, kind="") for site in sites]
    return []


def by_phone(number: str) -> list[Site]:
    places = open_places()
    return _distinct(places.named(PHONE + phone_key(number))) if places else []


def full_name(place: Place) -> str:
    """The name, with its prefecture if it has a namesake."""
    namesakes = _named(name_key(place.name), None) if place.lat is not None else []
    prefectures = {site.point: prefecture_in(site.area) for site in namesakes}
    own = prefectures.get(place.point or (0, 0))
    return f"{own}の{place.name}" if own and len(set(prefectures.values())) > 1 else place.name


def prefecture_in(area: str) -> str:
    return "".join(AREA_PART.findall(area)[:1])


def area_of(site: Site) -> str:
    """Its prefecture and municipality, or else those of the town that is nearest."""
    town = None if site.area else town_at(site.point, _NEIGHBOURHOOD_M)
    return (town or site).area


def town_at(position: Point, within_m: float = 2000) -> Site | None:
    places = open_places()
    towns = places.nearest([KIND + TOWN], position, 1, within_m) if places else []
    return towns[0].site if towns else None


def landmark_near(position: Point) -> Site:
    places = open_places()
    stations = [each.site for each in places.nearest([KIND + STATION], position, 1)] if places else []
    return min([*stations, *starter.sites()], key=lambda site: distance_m(position, site.point))


def is_distinctive(name: str) -> bool:
    """Whether it is more than an everyday word or phrase, such as a café may be called."""
    words = morphemes(normalize(name).text)
    is_compound = (
        len(words) > 1 and len(name) >= 4 and words[0].pos != "動詞" and words[-1].pos in ("名詞", "接尾辞")
    )
    return is_compound or any(word.kind in ("固有名詞", "地名") or not word.known for word in words)


def _imported_and_bundled(
    places: Places | None, key: str, kinds: Sequence[str]
) -> tuple[list[Site], list[Site]]:
    imported = [site for site in places.named(key) if not kinds or site.kind in kinds] if places else []
    return imported, [] if kinds else starter.named(key)


def _named(key: str, position: Point | None, kinds: Sequence[str] = ()) -> list[Site]:
    imported, bundled = _imported_and_bundled(open_places(), key, kinds)
    if not imported:
        return bundled
    is_famous = bundled or any(site.rank == Rank.MAJOR and site.name == key for site in imported)
    if is_famous and not key.endswith(("駅", "えき")):
        # 横浜 is the city that everyone knows, unless the car is at another.
        imported = [
            site
            for site in imported
            if name_key(site.name).endswith(key) or _is_within(site, position, _NEIGHBOURHOOD_M)
        ]
    # Of two that are the same place the first is kept: 新宿駅, and not 新線新宿駅.
    imported.sort(key=lambda site: (not site.name.startswith(key), site.kind != PREFECTURE))
    return _likeliest(imported, bundled, position)


def _likeliest(imported: list[Site], bundled: list[Site], position: Point | None) -> list[Site]:
    """Those of the best rank. If all of them are far, also a town nearby."""
    sites = [
        site
        for site in imported
        if site.rank < Rank.SHOP or _is_within(site, position, _NEIGHBOURHOOD_M) or is_distinctive(site.name)
    ]
    sites = [
        *(each for each in sites if each.kind == STATION),
        *bundled,
        *(each for each in sites if each.kind != STATION),
    ]
    if len(sites) < 2:
        return sites
    best = min(site.rank for site in sites)
    chosen = [site for site in sites if site.rank == best]
    if best == Rank.MAJOR and not any(_is_within(site, position, NEAR_M) for site in chosen):
        chosen += [
            site for site in sites if site.kind == TOWN and _is_within(site, position, _NEIGHBOURHOOD_M)
        ]
    if position and len(chosen) > _MOST_NAMESAKES:
        chosen.sort(key=lambda site: distance_m(position, site.point))
    return _distinct(chosen[:_MOST_NAMESAKES])


def _distinct(sites: Iterable[Site]) -> list[Site]:
    kept: list[Site] = []
    for site in sites:
        if not any(abs(site.lat - other.lat) < 0.1 and _is_same(site, other) for other in kept):
            kept.append(site)
    return kept


def _is_same(site: Site, other: Site) -> bool:
    if PREFECTURE in (site.kind, other.kind):
        return _is_within(site, other.point, _NEIGHBOURHOOD_M)
    is_alike = site.kind == other.kind and bool(site.area) == bool(other.area)
    return distance_m(site.point, other.point) < (
        _SAME_M if is_alike or site.rank == Rank.SHOP else _ROUGHLY_SAME_M
    )


def _qualified(key: str, position: Point | None, kinds: Sequence[str] = ()) -> list[Site]:
    if sites := _named(key, position, kinds):
        return sites
    places = open_places()
    for split in range(2, len(key)):
        name, qualifier = key[split:], key[:split].removesuffix("の")
        imported, bundled = _imported_and_bundled(places, name, kinds)
        if not (imported or bundled):
            continue
        inside = [[site for site in sites if _lies_in(site, qualifier)] for sites in (imported, bundled)]
        if not any(inside) and key[split - 1] == "の" and len(around := _named(qualifier, position)) == 1:
            inside[0] = [site for site in imported if _is_within(site, around[0].point, _QUALIFIER_REACH_M)]
        # Without の, only a namesake or a whole municipality qualifies: 横浜中央病院 is not 横浜's 中央病院.
        is_address = qualifier.endswith(tuple("都道府県市区町村")) or any(site.note for site in inside[0])
        if any(inside) and (key[split - 1] == "の" or is_address or len(bundled) > 1):
            return _likeliest(inside[0], inside[1], position)
    return []


def _lies_in(site: Site, qualifier: str) -> bool:
    """Also by its railway company."""
    area = area_of(site) if site.rank != Rank.SHOP else site.area
    for parts in (AREA_PART.findall(area), AREA_PART.findall(_DISTRICT.sub("", area))):
        if any(name_key("".join(parts[first:])).startswith(qualifier) for first in range(len(parts))):
            return site.kind != PREFECTURE
    return bool(site.note) and name_key(site.note).startswith(qualifier)


def _by_sound(name: str, position: Point | None) -> list[Site]:
    """A minor place has to be near, since so many names sound alike."""
    places = open_places()
    for sound in sounds_of(name):
        imported = places.named(SOUND + sound) if places else []
        imported = [
            site for site in imported if site.rank <= Rank.MAJOR or _is_within(site, position, NEAR_M)
        ]
        if sites := _likeliest(imported, starter.sounding(sound), position):
            return sites
    return []


def _is_within(site: Site, position: Point | None, metres: float) -> bool:
    return position is not None and distance_m(position, site.point) <= metres
