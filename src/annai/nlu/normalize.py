"""Normalised text that remembers where each character came from."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

_BLANKS = r"\s\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2060\ufe00-\ufe0f\ufeff\ud800-\udfff"
_BLANK = re.compile(f"[{_BLANKS}]")
_BLANK_RUN = re.compile(f"[{_BLANKS}]+")
_UNUSUAL = re.compile("[^\0-\x7f、-』ぁ-ゖァ-ー一-鿿]+")
# A character with the marks that NFKC may compose into it.
_CLUSTER = re.compile(rf"[^{_BLANKS}][\u0300-\u036f\u3099\u309a\uff9e\uff9f]*")
_FOLDED = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)} | dict.fromkeys(
    map(ord, "‐‑‒–—―−"), ord("-")
)


class Normalized(NamedTuple):
    """`text[i]` came from `original[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def normalize(original: str) -> Normalized:
    """NFKC in lower case, without control characters, and with spaces only between Latin words."""
    lowered = original.lower()
    if len(lowered) == len(original) and _is_plain(lowered):
        return Normalized(lowered, range(len(original)), range(1, len(original) + 1))
    characters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for cluster in _CLUSTER.finditer(original):
        start, end = cluster.span()
        piece = unicodedata.normalize("NFKC", cluster[0]).lower().replace(" ", "")
        if ends and ends[-1] < start and _is_latin(characters[-1]) and _is_latin(piece[:1]):
            characters.append(" ")
            starts.append(ends[-1])
            ends.append(start)
        for character in piece:
            characters.append(character)
            starts.append(start)
            ends.append(end)
    return Normalized("".join(characters), starts, ends)


def normalize_prose(original: str) -> str:
    """NFKC in lower case, for long text: no positions are kept, and blanks become one space."""
    # NFKC is slow on a whole text as soon as one character needs it.
    plain = _UNUSUAL.sub(lambda run: unicodedata.normalize("NFKC", run[0]), original)
    return _BLANK_RUN.sub(" ", unicodedata.normalize("NFC", plain).lower())


def fold(normalized: str) -> str:
    """Katakana as hiragana and every dash as a hyphen. The length does not change."""
    return normalized.translate(_FOLDED)


def key_of(text: str) -> str:
    """The spelling under which names are compared."""
    lowered = text.lower()
    return fold(lowered if _is_plain(lowered) else normalize(text).text)


def _is_plain(text: str) -> bool:
    return unicodedata.is_normalized("NFKC", text) and not _BLANK.search(text)


def _is_latin(character: str) -> bool:
    return character.isascii() and character.isalnum()
