"""Quick tests that rule out most utterances before any grammar is compiled or run."""

import re
from typing import Literal


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


MONTHS = _words("january february march april may june july august september october november december")
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday")
ORDINALS = _words(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)

_NOUNS = _words(
    "today tomorrow yesterday tonight morning afternoon evening night day week weekend month year "
    "noon midday midnight hour hr minute min sec second"
)
_OTHER_WORDS = _words(
    "am pm m clock oclock at past quarter st nd rd th thirtieth sept "
    "oh ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen "
    "twenty thirty forty fifty"
)
ENGLISH_CLUES = (
    *(noun + ending for noun in _NOUNS + WEEKDAYS for ending in ("", "s")),
    *(month[:length] for month in MONTHS for length in (3, None)),
    *ORDINALS,
    *_OTHER_WORDS,
)
"""Every English expression holds one of these words, or is in digits alone."""
_ENGLISH = frozenset(word.encode() for word in ENGLISH_CLUES)
_ONLY_LETTERS = bytes(byte if ord("a") <= byte <= ord("z") else ord(" ") for byte in range(256))
_IN_DIGITS = re.compile("[-/.:](?<=[0-9].)[0-9]")
# With a plain character at the start of every choice, the regex engine skips ahead to them.
_JAPANESE = re.compile(
    "日|時|月|週|曜|年|今|朝|晩|昨|正午|元旦|大みそか|分|秒|あした|あさって|あす|おと[とつ]い|おおみそか|きょう|きのう"
    "|きょねん|けさ|ゆうべ|こん[やば]|ことし|しゅう|しょうご|げつ|がつ|らいねん|ようび|にち|ついたち|ふん|ぷん|びょう"
    "|じ(?<=[0-9一二三四五六七八九十ちにんよごくなうい]じ)|か(?:後|ご|前|まえ)"
    r"|:[0-9]|/[0-9]|-[0-9]{1,2}-|\.[0-9]{1,2}\."
)


def language_of(key: str) -> Literal["japanese", "english"] | None:
    """Whose grammar may find something in the key. Both read dates and times in digits alone."""
    if key.isascii():
        return "english" if _has_english_clue(key) or _IN_DIGITS.search(key) else None
    if _JAPANESE.search(key):
        return "japanese"
    return "english" if _has_english_clue(key) else None


def _has_english_clue(key: str) -> bool:
    return not _ENGLISH.isdisjoint(key.encode("ascii", "replace").translate(_ONLY_LETTERS).split())
