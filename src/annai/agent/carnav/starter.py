"""The bundled list of stations, landmarks and localities, which needs no import."""

from collections import defaultdict
from functools import cache

from annai.corpora import Entry
from annai.corpora.carnav import PLACES
from annai.corpora.tables import read_rows
from annai.places.records import Rank, Site
from annai.places.spelling import KANJI, name_key, sound_key

_SHORTEST_SOUND = 4


def named(key: str) -> list[Site]:
    return _by_key().get(key, [])


def sounding(sound: str) -> list[Site]:
    return _by_sound().get(sound, []) if len(sound) >= _SHORTEST_SOUND else []


def sites() -> list[Site]:
    return list(dict.fromkeys(site for namesakes in _by_key().values() for site in namesakes))


@cache
def _by_key() -> dict[str, list[Site]]:
    index = defaultdict(list)
    for path in PLACES:
        for _, row in read_rows(path, "name"):
            entry = Entry.from_row("place", row)
            site = Site(entry.name, float(row["lat"]), float(row["lon"]), Rank.MAJOR, area=row["area"])
            for key in {name_key(spelling) for spelling in (entry.name, *entry.variants)}:
                index[key].append(site)
    return dict(index)


@cache
def _by_sound() -> dict[str, list[Site]]:
    index: dict[str, list[Site]] = defaultdict(list)
    for key, namesakes in _by_key().items():
        if not KANJI.search(key):
            index[sound_key(key)] += [site for site in namesakes if site not in index[sound_key(key)]]
    return dict(index)
