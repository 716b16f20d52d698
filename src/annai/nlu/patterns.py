"""Phone numbers, postal codes and quantities, found in folded text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from annai.nlu.dictionary import Sense
from annai.nlu.numerals import SINGLE_DIGIT, SPOKEN, WRITTEN, digits, value_of

# Each unit's category, and its size in that category's own unit: metres, seconds, yen.
_UNITS = {
    unit: (category, size)
    for category, size, units in [
        ("distance", 1, "m めーとる めーたー めーた"),
        ("distance", 1000, "km きろ きろめーとる きろめーたー"),
        ("duration", 1, "秒 秒間 びょう"),
        ("duration", 60, "分 分間 ふん ぷん ふんかん ぷんかん"),
        ("duration", 3600, "時間 じかん"),
        ("money", 1, "円"),
        ("percent", 1, "% ぱーせんと"),
        ("ordinal", 1, "番目 番め つ目 つめ 個目 件目 軒目 ばんめ こめ"),
        ("count", 1, "つ 個 段 段階 回 目盛り だんかい"),
    ]
    for unit in units.split()
}
MEASURES = frozenset({"number", *(category for category, _ in _UNITS.values())})
CODES = frozenset({"phone", "postal_code"})
_UNIT = "(?:" + "|".join(sorted(_UNITS, key=len, reverse=True)) + ")(?![a-z])"
# Kana that spell a small number and a short unit are mostly other words: につ(いて), ごこめ.
_SPOKEN_UNIT = rf"(?![つ個回段円分]|こめ|びょういん){_UNIT}"
_QUANTITY = re.compile(
    rf"(?P<written>{WRITTEN})(?: ?(?P<unit>{_UNIT}))?"
    rf"|(?P<spoken>{SPOKEN})(?P<spoken_unit>{_SPOKEN_UNIT})"
    r"|(?P<native>ひと|ふた|みっ|よっ)(?P<native_unit>つ[目め]?)"
)
_CODE = re.compile(rf"{SINGLE_DIGIT}(?:(?:[-ーの ()、]|はいふん){{0,2}}{SINGLE_DIGIT}){{6,}}")
# The particle に and the honorific ご sound like digits, and stand next to codes.
_CODE_WITHOUT_PARTICLES = re.compile(r"(?<=[0-9〇零一二三四五六七八九])[、の]?[にご]+$")
_MAY_HOLD_A_NUMBER = re.compile(
    r"[0-9〇零一二三四五六七八九十百千]|めー[とた]|きろ|m|[ふぷ]ん|びょう|じかん|ばんめ|番|だんかい|段階|時間|秒|ぱーせ"
    r"|(?:ひと|ふた|みっ|よっ)つ|ぜろ|まる|れい|いち|さん|よん|ろく|なな|はち|きゅ"
)


class Match(NamedTuple):
    start: int
    end: int
    sense: Sense


def find_patterns(key: str) -> Iterator[Match]:
    """Every code and quantity that the text may hold. They can overlap each other, or be part of a word."""
    if not _MAY_HOLD_A_NUMBER.search(key):
        return
    for found in _CODE.finditer(key):
        if code := _code(found.start(), found[0]):
            yield code
    for found in _QUANTITY.finditer(key):
        numeral = found["written"] or found["spoken"] or found["native"]
        unit = found["unit"] or found["spoken_unit"] or found["native_unit"]
        category, size = _UNITS.get(unit, ("number", 1))
        if numeral:
            yield Match(*found.span(), Sense(category, value_of(numeral, size)))


def _code(start: int, text: str) -> Match | None:
    text = _CODE_WITHOUT_PARTICLES.sub("", text)
    for spoken in (text, text.removesuffix("に"), text.removesuffix("ご")):
        number = re.sub(r"\D", "", digits(spoken))
        end = start + len(spoken)
        if number[0] == "0" and len(number) == (11 if re.match("0[5789]0", number) else 10):
            return Match(start, end, Sense("phone", number))
        if len(number) == 7 and re.fullmatch(r"\d{3}\D*\d{4}\D*", digits(spoken)):
            return Match(start, end, Sense("postal_code", f"{number[:3]}-{number[3:]}"))
    return None
