"""English numbers in words."""

import re

_ONES = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(f"zero {_ONES} {_TEENS}".split())} | {
    word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}

ONES, TEENS, TENS = (f"(?:{words.replace(' ', '|')})" for words in (_ONES, _TEENS, _TENS))
BELOW_HUNDRED = rf"(?:{TENS}(?:[ -]{ONES})?|{TEENS}|{ONES})\b"
_GROUP = (
    rf"(?:{BELOW_HUNDRED}|a(?= (?:hundred|thousand|[mb]illion)))(?: hundred\b(?:(?: and)? {BELOW_HUNDRED})?)?"
)
_SCALE = r" (?:thousand|[mb]illion)\b"

ENGLISH_NUMBER = (
    rf"(?<![a-z])(?:zero\b|{_GROUP}(?:{_SCALE}(?: and)? {_GROUP}){{0,3}}(?:{_SCALE})?)"
    rf"(?: point(?: (?:zero|oh|{ONES})\b){{1,9}}| and a half\b)?"
)
"""A pattern for a number in lower-case words: twenty five, two hundred and six, one point five."""


def english_number(words: str) -> int | float | None:
    """The value of the words, if they are wholly an `ENGLISH_NUMBER`."""
    words = " ".join(words.lower().split())
    if not re.fullmatch(ENGLISH_NUMBER, words):
        return None
    whole, _, decimals = words.replace(" and a half", " point five").partition(" point ")
    total = group = 0
    for word in re.split("[ -]", whole):
        if word in _SCALES:
            total, group = total + (group or 1) * _SCALES[word], 0
        elif word == "hundred":
            group = (group or 1) * 100
        else:
            group += _VALUES.get(word, 0)
    fraction = "".join(str(_VALUES.get(word, 0)) for word in decimals.split())
    return float(f"{total + group}.{fraction}") if fraction else total + group
