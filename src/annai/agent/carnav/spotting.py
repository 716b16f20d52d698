"""Names that the model's dictionary lacks: imported ones, which need no training, and misheard ones.

Among a million imported names are most everyday words, so one counts only if it is distinctive, and stands
where a place would: before 「に行く」 or 「の近く」, or alone.
"""

import re
from collections.abc import Container, Iterator
from contextlib import suppress
from functools import lru_cache

from annai.agent.carnav import gazetteer, starter
from annai.errors import DataError
from annai.nlu.dictionary import Sense
from annai.places.database import Places, open_places
from annai.places.kinds import chain_heard_as, is_generic
from annai.places.records import Rank, Site
from annai.places.spelling import KANJI, name_key, sounds_of

_AFTER_A_PLACE = re.compile(
    "(?=(?:に|へ|まで)[はも]?、?(?:行|い[きくっこ]|向|むか|寄|よ[っり]|案内|あんない|連れ|つれ|お願|おねが|なび|頼|の(?:道|るーと|行き方))"
    "|を?(?:目的地|経由|行き先|通って)|の?(?:近|ちかく|周|しゅうへん|付近|そば|あたり|辺)|(?<=駅)[のでに]"
    "|を?(?:探|さが|検索)"
    r"|(?P<end>(?:です|で|まで|へ|に)?\W*$))"
)
_SOUGHT = re.compile(
    r"(?:^|(?<=[の、]))([^の、]{2,5}?)(?:[をがは]?(?:探|さが|検索|ある|どこ)|[にへ](?:行|いき|寄)|(?<=の..)$|(?<=の...)$)"
)
_OPENING = re.compile(r"(?:.*[、,。])?")
_HIRAGANA = re.compile("[ぁ-ゖ]{2}")
_LONGEST_NAME = 30
_BRANCHES = 5
"""This many shops of one name are a chain."""
_MOST_ENDS = 6
_SHORTEST_READING = 5


def imported_names(text: str, key: str, word_starts: Container[int]) -> Iterator[tuple[int, int, Sense]]:
    # A damaged database is reported by the tasks that need it, and must not stop the others.
    with suppress(DataError):
        if places := open_places():
            yield from _spotted(places, text, key, word_starts)


def _spotted(
    places: Places, text: str, key: str, word_starts: Container[int]
) -> Iterator[tuple[int, int, Sense]]:
    for found in list(_AFTER_A_PLACE.finditer(key))[-_MOST_ENDS:]:
        end = found.start()
        starts = range(max(end - _LONGEST_NAME, 0), end - 1)
        if found["end"] is not None and not key.endswith(("駅", "えき"), 0, end):
            starts = range(opening := next(_OPENING.finditer(key, 0, end)).end(), min(opening + 1, end - 1))
        for start in starts:
            if not (start in word_starts or _HIRAGANA.match(text, max(start - 1, 0))):
                continue
            name = name_key(key[start:end])
            if sense := _sense(
                text[start:end], name, places.named(name, 8), is_alone=found["end"] is not None
            ):
                yield start, end, sense
                break


def _sense(surface: str, key: str, sites: list[Site], *, is_alone: bool) -> Sense | None:
    if not is_alone and len(key) > 2 and sum(site.rank == Rank.SHOP for site in sites) >= _BRANCHES:
        return Sense("facility.chain", "")
    if not (sites and _is_meant(surface, key, sites)):
        return None
    is_one = len({site.name for site in sites}) == 1
    return Sense(
        "place", sites[0].name if is_one and (key.endswith("えき") or name_key(sites[0].name) == key) else ""
    )


def misheard_chains(text: str, key: str, word_starts: Container[int]) -> Iterator[tuple[int, int, Sense]]:
    """A recogniser that does not know マクド spells it with words that it does: 幕道, 巻く道."""
    for found in _SOUGHT.finditer(key):
        start, end = found.span(1)
        is_several_words = start in word_starts and any(
            index in word_starts for index in range(start + 1, end)
        )
        if is_several_words and KANJI.search(found[1]) and (chain := _chain_heard_in(text[start:end])):
            yield start, end, Sense("facility.chain", chain)


@lru_cache(maxsize=4096)
def _chain_heard_in(text: str) -> str | None:
    return None if starter.named(name_key(text)) else chain_heard_as(sounds_of(text))


def _is_meant(surface: str, key: str, sites: list[Site]) -> bool:
    if is_generic(key):
        return False
    if any(site.rank == Rank.OWN for site in sites) and (len(key) > 2 or KANJI.match(key)):
        return True
    if key.endswith(("駅", "えき")):
        return len(key) > 2 or key.endswith("駅")
    return gazetteer.is_distinctive(surface) and (
        len(key) >= _SHORTEST_READING or not _HIRAGANA.match(surface)
    )
