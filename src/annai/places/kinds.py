"""What kind of place a thing is, from its tags, its label and its name. Kinds have the car agent's names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from annai.corpora.carnav import CORPUS
from annai.corpora.entries import Entry, read_entries
from annai.corpora.tables import read_rows
from annai.places.spelling import name_key, sound_key

RESTAURANT, CAFE, STATION, REST_AREA = "飲食店", "カフェ", "駅", "休憩所"

_DICTIONARIES = CORPUS.folder / "dictionaries"
_KINDS = Path(__file__).with_name("kinds.tsv")
_BRANCH = re.compile(r".*(?:店|てん|ss|給油所|営業所|出張所)")
_SHORTEST_DISH = 3
# These are also the ends of other things' names.
_NOT_BY_NAME = frozenset({STATION, "寺", "城", "市場", "プール"})
_DEPARTMENT = "(?:.*(?:科|くりにっく|医院|病院))?"


class Chain(NamedTuple):
    name: str
    kind: str


def kinds_of_tags(tag: Callable[[str], str | None]) -> list[str]:
    """By OpenStreetMap's tags."""
    return [
        kind
        for key, kinds in _by_tag().items()
        if (values := tag(key))
        for value in values.split(";")
        for kind in kinds.get(value.strip(), ())
    ]


@lru_cache(maxsize=1024)
def kind_called(word: str) -> str | None:
    """By a Japanese word, or by a tag's value such as convenience."""
    return _by_word().get(name_key(word.replace(" ", "_")))


def kinds_in_name(key: str, *, serves_food: bool) -> list[str]:
    """Such as 小学校 in a school's name, and ラーメン in a restaurant's."""
    if key.startswith("道の駅") and not key.endswith(("駐車場", "といれ")):
        return ["道の駅", REST_AREA]
    if key.endswith("動物病院"):
        return ["動物病院"]
    pattern, kinds = _dishes() if serves_food else _endings()
    return [kinds[found] for found in pattern.findall(key)]


def broader(kind: str) -> list[str]:
    """What to look for when no place is of this kind: ラーメン for 味噌ラーメン, 病院 for 総合病院."""
    key = name_key(kind)
    named = [_by_word()[key[start:]] for start in range(1, len(key) - 1) if key[start:] in _by_word()]
    return named + (["病院"] if key.endswith("科") and kind != "歯科" else [])


def chain_of(name: str) -> Chain | None:
    """The chain that a name is, or is a branch of."""
    key, chains = name_key(name), _chains()
    if key in chains:
        return chains[key]
    if _BRANCH.fullmatch(key):
        return next((chains[key[:end]] for end in range(len(key) - 1, 1, -1) if key[:end] in chains), None)
    return chains.get(name_key(name.split()[0])) if " " in name.strip() and not name.isascii() else None


def is_chain(key: str) -> bool:
    return key in _chains()


def is_generic(key: str) -> bool:
    """Whether a name only says what kind of place, or what chain, it is."""
    return key in _chains() or key in _by_word() or key.removesuffix("屋") in _by_word()


def chain_heard_as(sounds: list[str]) -> str | None:
    return next((_by_sound()[sound] for sound in sounds if sound in _by_sound()), None)


@cache
def _by_tag() -> dict[str, dict[str, list[str]]]:
    kinds: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for _, row in read_rows(_KINDS, "name"):
        for tag in row["tags"].split():
            key, value = tag.split("=")
            kinds[key][value].append(row["name"])
    return kinds


@cache
def _by_word() -> dict[str, str]:
    words = dict(_spellings("facility")) | dict(_spellings("food"))
    for _, row in reversed(list(read_rows(_KINDS, "name"))):
        values = [tag.split("=")[1] for tag in row["tags"].split() if not tag.endswith("=yes")]
        words |= {name_key(word): row["name"] for word in (row["name"], *row["words"].split(), *values)}
    return words


@cache
def _chains() -> dict[str, Chain]:
    rows = (row for _, row in read_rows(_DICTIONARIES / "facility.chain.tsv", "name"))
    return {
        name_key(spelling): Chain(row["name"], row["kind"])
        for row in rows
        for spelling in (row["name"], *Entry.from_row("", row).variants)
    }


@cache
def _by_sound() -> dict[str, str]:
    return {sound: chain.name for key, chain in _chains().items() if len(sound := sound_key(key)) >= 3}


@cache
def _dishes() -> tuple[re.Pattern[str], dict[str, str]]:
    """A short word in kana turns up inside other words."""
    dishes = {
        key: name
        for key, name in _spellings("food")
        if len(key) >= _SHORTEST_DISH or key >= "一" or key in ("そば", "すし", "ぴざ")
    }
    return re.compile("|".join(map(re.escape, sorted(dishes, key=len, reverse=True)))), dishes


@cache
def _endings() -> tuple[re.Pattern[str], dict[str, str]]:
    """Looks ahead, so that 小学校 is also a 学校."""
    names = {name_key(entry.name): entry.name for entry in read_entries(_DICTIONARIES / "facility.tsv")}
    names = {
        key: name
        for key, name in names.items()
        if name not in _NOT_BY_NAME and (key >= "一" or key == "ほてる")
    }
    departments = "|".join(key for key in names if key.endswith("科"))
    return re.compile(f"(?=((?:{departments})(?={_DEPARTMENT}$)|(?:{'|'.join(names)})$))"), names


def _spellings(dictionary: str) -> Iterator[tuple[str, str]]:
    for entry in read_entries(_DICTIONARIES / f"{dictionary}.tsv"):
        for spelling in (entry.name, *entry.variants):
            yield name_key(spelling), entry.name
