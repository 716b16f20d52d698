"""Japanese numerals, written in digits, kanji or kana."""

import re
from fractions import Fraction

_SPELLINGS = {
    spelling: plain
    for plain, spellings in {
        "0": "〇 零 ぜろ れい まる",
        "1": "一 いち いっ ひと",
        "2": "二 に にー ふた",
        "3": "三 さん みっ",
        "4": "四 よん よっ",
        "5": "五 ご ごー",
        "6": "六 ろく ろっ",
        "7": "七 なな しち",
        "8": "八 はち はっ",
        "9": "九 きゅう きゅー",
        "十": "じゅう じゅっ じっ",
        "百": "ひゃく ひゃっ びゃく びゃっ ぴゃく ぴゃっ",
        "千": "せん ぜん",
        "万": "まん",
        ".": "点 てん",
        "": ",",
    }.items()
    for spelling in spellings.split()
}
_SPELLING = re.compile("|".join(sorted(_SPELLINGS, key=len, reverse=True)))
_SMALL = {"十": 10, "百": 100, "千": 1000}
_LARGE = {"万": 10**4, "億": 10**8, "兆": 10**12}
_PART = re.compile(r"[\d.]+|\D")

_DIGIT = "[0-9〇零一二三四五六七八九]"
_GROUP = rf"(?:[0-9]{{1,3}}(?:,[0-9]{{3}}){{1,5}}(?![0-9])|{_DIGIT}{{1,20}})(?:[.点]{_DIGIT}{{1,20}})?"
_KANA_DIGIT = "(?:いち|いっ|に|さん|よん|ご|ろく|ろっ|なな|しち|はち|はっ|きゅう)"

WRITTEN = rf"(?:{_GROUP}|[十百千](?:{_GROUP})?)(?:[十百千万億兆](?:{_GROUP})?){{0,16}}"
"""A pattern for a number in digits and kanji: 35000, 3万5000, 2.5万, 二百五十."""

SPOKEN = (
    rf"(?=いち|いっ|に|さん|よん|ご|ろく|ろっ|なな|しち|はち|はっ|きゅう|せん|ひゃ|じゅ|じっ|れいてん)"
    rf"(?:{_KANA_DIGIT}まん)?(?:{_KANA_DIGIT}?[せぜ]ん)?(?:{_KANA_DIGIT}?[ひびぴ]ゃ[くっ])?"
    rf"(?:{_KANA_DIGIT}?(?:じゅ[うっ]|じっ))?(?:{_KANA_DIGIT}|れい)?(?:てん{_KANA_DIGIT})?"
)
"""A pattern for a number in hiragana. It is only a number where a unit follows."""

SINGLE_DIGIT = rf"(?:{_DIGIT}|ぜろ|れい|まる|いち|にー?|さん|よん|ごー?|ろく|なな|しち|はち|きゅ[うー])"
"""A pattern for one digit of a code that is read out digit by digit."""


def digits(numeral: str) -> str:
    """The numeral with ASCII digits for kana and kanji digits, and kanji for powers of ten."""
    return _SPELLING.sub(lambda spelling: _SPELLINGS[spelling[0]], numeral)


def value_of(numeral: str, unit: int = 1) -> int | float:
    """The value of a numeral that matches `WRITTEN` or `SPOKEN`, times `unit`."""
    plain = digits(numeral)
    if plain.isdecimal():
        return int(plain) * unit
    total: Fraction | int = 0
    below_myriad: Fraction | int = 0
    pending: Fraction | int = 0
    for part in _PART.findall(plain):
        if part in _SMALL:
            below_myriad, pending = below_myriad + (pending or 1) * _SMALL[part], 0
        elif part in _LARGE:
            total, below_myriad, pending = total + (below_myriad + pending or 1) * _LARGE[part], 0, 0
        else:
            pending = Fraction(part) if "." in part else int(part)
    value = (total + below_myriad + pending) * unit
    return int(value) if value.denominator == 1 else float(value)
