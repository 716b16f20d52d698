"""The keys that a place is filed under. One index answers lookups by name, sound, kind, chain and phone."""

import re
from collections.abc import Sequence

from annai.places import kinds
from annai.places.records import TOWN, Rank, Record, Site
from annai.places.spelling import name_key, phone_key, reading_of, sound_key

SOUND, KIND, CHAIN, PHONE = "~", "#", "@", "#tel"
ANY = f"{KIND}*"
"""Every place but the towns."""

_TRANSLATED = re.compile(r"(.*[^\x00-\x7f].*?)\s*[(（]([\x20-\x7eÀ-ſ’]+)[)）]")
_SHORTEST_SOUND = 3
_ANNEXES = ("駐車場", "ATM", "トイレ", "自動販売機", "バス停", kinds.STATION)


def filed(record: Record) -> tuple[Site, set[str]]:
    """The place as it is stored, and its keys."""
    site, own_kinds, aliases, readings, phones, brand = record
    if site.kind == TOWN:
        key = name_key(site.name)
        return site, {KIND + TOWN, key, *_sounds(site.name, key)}
    if translated := _TRANSLATED.fullmatch(site.name):  # ローソン (LAWSON)
        site, aliases = site._replace(name=translated[1]), [translated[2], *aliases]
    key = name_key(site.name)
    chain = _chain([site.name, *aliases[:1], brand], own_kinds)
    all_kinds = [*own_kinds, *([chain.kind] if chain else [])]
    serves_food = kinds.RESTAURANT in all_kinds or "居酒屋" in all_kinds
    if kinds.STATION not in all_kinds and "バス停" not in all_kinds:
        all_kinds += (
            kinds.kinds_in_name(key, serves_food=serves_food) if (key and not chain) or serves_food else []
        )
    keys = {KIND + kind for kind in all_kinds} | {
        PHONE + digits for each in phones if (digits := phone_key(each))
    }
    keys.update([ANY], [CHAIN + chain.name] if chain else [])
    spoken = [each for each in map(name_key, filter(None, readings)) if each]
    names = {key, *spoken, *map(name_key, filter(None, aliases))}
    keys.update(each for each in names if each and (site.rank <= Rank.MAJOR or not kinds.is_generic(each)))
    if key in keys:
        keys.update([SOUND + sound_key(each) for each in spoken] or _sounds(site.name, key))
    name = chain.name if chain and (not key or kinds.is_chain(key)) else site.name or site.kind
    return site._replace(name=name, kind=site.kind or next(iter(all_kinds), "")), keys


def _chain(names: list[str], own_kinds: Sequence[str]) -> kinds.Chain | None:
    """A chain's car park or cash machine is not one of its shops."""
    chain = next(filter(None, map(kinds.chain_of, filter(None, names))), None)
    is_annex = chain and own_kinds and own_kinds[0] in _ANNEXES and own_kinds[0] != chain.kind
    return None if is_annex else chain


def _sounds(name: str, key: str) -> list[str]:
    if key.isascii() or "丁目" in key:
        return []
    sound = sound_key(reading_of(name))
    return [SOUND + sound] if len(sound) >= _SHORTEST_SOUND else []
