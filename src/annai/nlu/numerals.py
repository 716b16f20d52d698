"""Japanese numerals, written in digits, kanji or kana."""

import re
from fractions import Fraction

_KANA = {
    "ぜろ": "0", "れい": "0", "まる": "0", "いち": "1", "いっ": "1", "ひと": "1", "にー": "2", "に": "2", "ふた": "2",
    "さん": "3", "みっ": "3", "よん": "4", "よっ": "4", "ごー": "5", "ご": "5", "いつ": "5", "ろく": "6", "ろっ": "6",
    "なな": "7", "しち": "7", "はち": "8", "はっ": "8", "きゅう": "9", "きゅー": "9",
    "じゅう": "十", "じゅっ": "十", "じっ": "十", "ひゃく": "百", "ひゃっ": "百", "びゃく": "百", "ぴゃく": "百",
    "せん": "千", "ぜん": "千", "まん": "万", "てん": ".", "点": ".", ",": "",
}  # fmt: skip
_SPELLINGS = _KANA | {kanji: str(digit) for digit, kanji in enumerate("〇一二三四五六七八九")} | {"零": "0"}
_SPELLING = re.compile("|".join(sorted(_SPELLINGS, key=len, reverse=True)))
_SMALL = {"十": 10, "百": 100, "千": 1000}
_LARGE = {"万": 10**4, "億": 10**8, "兆": 10**12}
_PART = re.compile(r"[\d.]+|\D")

_DIGIT = "[0-9〇零一二三四五六七八九]"
_GROUP = rf"(?:[0-9]{{1,3}}(?:,[0-9]{{3}}){{1,5}}(?![0-9])|{_DIGIT}{{1,20}})(?:[.点]{_DIGIT}{{1,20}})?"
_KANA_DIGIT = "(?:いち|いっ|に|さん|よん|ご|ろく|ろっ|なな|しち|はち|はっ|きゅう)"

WRITTEN = rf"(?:{_GROUP}|[十百千])(?:[十百千万億兆](?:{_GROUP})?){{0,16}}"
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
