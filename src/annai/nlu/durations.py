"""Lengths of time in Japanese and English."""

import re

from annai.nlu.english_numerals import ENGLISH_NUMBER, english_number
from annai.nlu.normalize import key_of
from annai.nlu.numerals import SPOKEN, WRITTEN, value_of

_SECONDS = {
    unit: seconds
    for seconds, units in {
        1: "秒 びょう second sec",
        60: "分 ふん ぷん minute min",
        3600: "時間 じかん hour hr",
        86_400: "日間 day",
        604_800: "週間 しゅうかん week",
    }.items()
    for unit in units.split()
}
# 4 and 9 have other readings before some counters: よじかん, しがつ, くじ.
_SHORT_READING = re.compile(r"(?P<four>[よし])$|(?<![ろゃ])く$")

NOT_AFTER_A_NUMERAL = "(?<![0-9〇零一二三四五六七八九十百千万数何第])(?<![0-9][.,])"
_JAPANESE_AMOUNT = rf"(?:{WRITTEN}|{SPOKEN}|(?:じゅう|にじゅう)?[よく](?=じかん))"
_JAPANESE_UNIT = "(?:時間|じかん|分|[ふぷ]ん|秒|びょう(?!いん|き)|日間|週間|しゅうかん)"
_HALF = "(?:半(?![分額径])|はん(?![たぶ]))"
_JAPANESE_TERM = rf"{_JAPANESE_AMOUNT} ?{_JAPANESE_UNIT}(?:間|かん(?![じた]))?{_HALF}?"
# 十分 also means "enough", and 三分の一 is a fraction.
_LOOKALIKE = (
    r"十分(?:です|でし|だ(?!け)|な|すぎ|過ぎ|あ[るり]|注意|気を|に(?!せっと|設定|し[てた]|変|$))"
    r"|[^分]{1,4}分の[0-9一二三四五](?![0-9]*[分秒時])"
)
JAPANESE_DURATION = (
    rf"{NOT_AFTER_A_NUMERAL}(?=[0-9〇零一二三四五六七八九十百千いにさよごろなしはきくせひじれ])"
    rf"(?!{_LOOKALIKE})(?:{_JAPANESE_TERM}(?:と(?=[0-9一二三四五六七八九十]{{1,3}}[分秒]))?){{1,4}}"
)

ENGLISH_AMOUNT = rf"(?:[0-9]{{1,9}}(?:\.[0-9]{{1,9}})?|{ENGLISH_NUMBER}|a couple(?: of)?|an?)"
_FRACTIONS = {"half": 0.5, "quarter": 0.25, "quarters": 0.75}
_ENGLISH_FRACTION = "(?:(?:a )?half(?: of)?(?: an?)?|(?:three quarters|(?:a )?quarter)(?: of)?(?: an)?)"
_ENGLISH_UNIT = "(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week)"
_ENGLISH_TERM = rf"(?:{_ENGLISH_FRACTION}|{ENGLISH_AMOUNT})[ -]?{_ENGLISH_UNIT}s?\b(?: and a half\b)?"
# "A second" and "twenty second" are mostly ordinals.
ENGLISH_DURATION = (
    rf"\b(?<![0-9]\.)(?!(?:a|twenty) second\b)(?![ ,])(?:(?: and |[ ,])?{_ENGLISH_TERM}){{1,4}}"
)

DURATION = f"(?:{JAPANESE_DURATION}|{ENGLISH_DURATION})"
"""A pattern for a length of time in a folded key: 1時間半, さんぷん, half an hour."""

_TERM = (
    rf"(?:(?P<japanese>{_JAPANESE_AMOUNT})|(?P<fraction>{_ENGLISH_FRACTION})|(?P<english>{ENGLISH_AMOUNT}))"
    rf"[ -]?(?P<unit>{_JAPANESE_UNIT}|{_ENGLISH_UNIT})(?:間|かん|s)?(?P<half>半|はん| and a half)?"
    r"(?:(?:と| and |[ ,])(?!\Z))?"
)


def japanese_amount(numeral: str) -> int | float:
    """The value of a numeral as it is written or read before a counter."""
    return value_of(_SHORT_READING.sub(lambda short: "4" if short["four"] else "9", numeral))


def english_amount(words: str) -> int | float:
    """The value of an `ENGLISH_AMOUNT`."""
    if words[0].isdigit():
        return value_of(words)
    if words in ("a", "an"):
        return 1
    return 2 if "couple" in words else english_number(words) or 0


def duration_seconds(expression: str) -> int | None:
    """The length in seconds, if the expression is wholly a duration with its larger units first."""
    key = key_of(expression)
    total, position, previous_size = 0.0, 0, float("inf")
    while term := re.compile(_TERM).match(key, position):
        size = _SECONDS[term["unit"]]
        if size >= previous_size:
            return None
        total += (_amount(term) + (0.5 if term["half"] else 0)) * size
        position, previous_size = term.end(), size
    return round(total) if key and position == len(key) else None


def _amount(term: re.Match[str]) -> float:
    if term["fraction"]:
        return next(_FRACTIONS[word] for word in term["fraction"].split() if word in _FRACTIONS)
    return japanese_amount(term["japanese"]) if term["japanese"] else english_amount(term["english"])
