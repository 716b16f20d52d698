"""Masking addresses, postal codes and phone numbers, whether or not the model found them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import Any

import marisa_trie

from annai.corpora.addresses import address_entries
from annai.nlu.morphemes import Morpheme, morphemes
from annai.nlu.normalize import fold, key_of, normalize
from annai.nlu.numerals import SINGLE_DIGIT, digits
from annai.nlu.preprocess import NOMINAL

MASKS = {"address": "〔住所〕", "postal_code": "〔郵便番号〕", "phone": "〔電話番号〕"}
_LINK_MASK = "〔リンク〕"
_LINK = re.compile(r"(?:https?://|geo:|tel:)[!-~]+", re.IGNORECASE)
_COORDINATES = frozenset({"lat", "lon", "lng", "latitude", "longitude", "route"})

# The patterns apply to normalised text, in lower case and mostly folded to hiragana.
_NUMBER = "[0-9〇零一二三四五六七八九十百千]{1,8}"
_SAID = rf"(?:{_NUMBER}|(?:{SINGLE_DIGIT}|いっ|はっ|じゅ[うっ]|ひゃく){{1,4}})"
_GAP = "(?:[-ー~〜の ().,、・/_]|はいふん|えー+っ?と?)"
_NO_UNIT = "(?![0-9分時件個円人軒号線番年月日泊kmきめキメ])"
_BARE_NUMBER = re.compile(f"(?<![0-9])[0-9]+{_NO_UNIT}")
_PARTICLE = re.compile("(?<![ぁ-ゖー])[にご]+$")
_POSTAL_DIGITS = 7
_CODE = re.compile(rf"[+(〒]*{SINGLE_DIGIT}(?:{_GAP}{{0,3}}{SINGLE_DIGIT}){{6,}}")
_ANNOUNCED_CODE = re.compile(rf"(?<=番号[はが])(?:{_SAID}{_GAP}?){{3,}}")
_BLOCK = re.compile(
    rf"(?:{_SAID}(?:丁目|ちょうめ|番地|ばんち|号室|号棟)|{_NUMBER}(?:番|条|[-ーの])(?={_NUMBER})"
    rf"|(?<=[町村字]){_NUMBER}{_NO_UNIT})"
    rf"(?:[-ーの、,]?{_SAID}(?:丁目|番地?|号室?|ばんち?|ごう|階|f)?)*"
    r"|[a-z]+-(?:ku|shi|cho|machi|ken|chome)\b"
    r"|[0-9]{1,6} (?:[a-z0-9.]+ ){1,3}(?:street|st|avenue|ave|road|rd|boulevard|blvd|lane|drive)\b"
)
_REMEMBERED = 64
_SHORTEST_READING = 5
_KANA = re.compile("[ぁ-ゖー]+")
_NAMES = ("地名", "人名")
_JOINTS = ("の", "、", ",", "上る", "下る", "入る")
_BUILDINGS = ("マンション", "アパート", "ハイツ", "コーポ", "メゾン", "荘", "団地", "ビル")
_NEVER_IN_ADDRESSES = frozenset(
    {"周辺", "近く", "付近", "辺り", "あたり", "方面", "住所", "自宅", "目的", "電話", "番号", "郵便"}
)

_Span = tuple[int, int, str]


class Redactor:
    """Masks what looks private, and whatever the conversation has shown to be."""

    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def remember(self, entity: str, *spellings: str) -> None:
        if entity in MASKS:
            self._known.update(dict.fromkeys(filter(None, map(key_of, spellings)), entity))
            while len(self._known) > _REMEMBERED:
                del self._known[next(iter(self._known))]

    def text(self, text: str) -> str:
        key = key_of(text) if self._known else ""
        return _masked(text, tuple(each for each in self._known.items() if each[0] in key))

    def texts(self, texts: Iterable[str]) -> tuple[str, ...]:
        return tuple(map(self.text, texts))

    def data(self, value: Any) -> Any:
        """JSON-like data with its texts masked and without coordinates."""
        if isinstance(value, dict):
            return {name: None if name in _COORDINATES else self.data(part) for name, part in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(part) for part in value]
        if value is None or isinstance(value, bool):
            return value
        masked = self.text(str(value))
        return value if masked == str(value) else masked


def is_masked(text: str) -> bool:
    return any(mask in text for mask in (*MASKS.values(), _LINK_MASK))


@cache
def address_names() -> marisa_trie.Trie:
    """Japan's prefectures, municipalities and towns. The model's own dictionary may have none."""
    spellings = (key_of(each) for entry in address_entries() for each in (entry.name, *entry.variants))
    return marisa_trie.Trie(
        key for key in spellings if len(key) >= _SHORTEST_READING or not _KANA.fullmatch(key)
    )


@lru_cache(maxsize=4096)
def _masked(text: str, known: Sequence[tuple[str, str]]) -> str:
    text = _LINK.sub(_LINK_MASK, text)
    normalized = normalize(text)
    pieces, position = [], 0
    for start, end, entity in _merged(_private_spans(normalized.text, known)):
        pieces += [text[position : normalized.starts[start]], MASKS[entity]]
        position = normalized.ends[end - 1]
    return "".join([*pieces, text[position:]])


def _private_spans(text: str, known: Sequence[tuple[str, str]]) -> Iterator[_Span]:
    key = fold(text)
    for spelling, entity in known:
        yield from ((*found.span(), entity) for found in re.finditer(re.escape(spelling), key))
    codes = [_extent(found) for pattern in (_CODE, _ANNOUNCED_CODE) for found in pattern.finditer(key)]
    for start, end in codes:
        count = sum(map(str.isdigit, digits(key[start:end])))
        yield start, end, "postal_code" if count == _POSTAL_DIGITS else "phone"
    numbers = [*map(_extent, _BLOCK.finditer(key)), *_numbers_of_towns(text)]
    seeds = [seed for seed in numbers if not any(start <= seed[0] < end for start, end in codes)]
    names = address_names()
    seeds += [(start, start + len(name)) for start in range(len(key)) for name in names.prefixes(key[start:])]
    yield from ((*_widened(text, start, end), "address") for start, end in seeds)


def _extent(found: re.Match[str]) -> tuple[int, int]:
    """Without a closing に, which after written digits is a particle and no 2."""
    return found.start(), found.start() + len(_PARTICLE.sub("", found[0]))


def _numbers_of_towns(text: str) -> Iterator[tuple[int, int]]:
    """A bare number right after a name, as in 山田1234."""
    for found in _BARE_NUMBER.finditer(text):
        if any(last == found.start() and word.kind in _NAMES for _, last, word in _words(text)):
            yield found.span()


def _widened(text: str, start: int, end: int) -> tuple[int, int]:
    """An address takes in the nouns on both sides: its town, its building and its room."""
    words = _words(text)
    for first, last, word in reversed(words):
        if first < start <= last + text.startswith(" ", last) and _may_be_in_an_address(word):
            start = first
    for index, (first, last, word) in enumerate(words):
        if first - text.startswith(" ", end) <= end < last and (
            _may_be_in_an_address(word) or (word.surface in _JOINTS and _goes_on(words[index + 1 :]))
        ):
            end = last
    return start, end


def _goes_on(words: Sequence[tuple[int, int, Morpheme]]) -> bool:
    """Whether the next nouns hold a name or a number: 世田谷区の桜新町, but not 世田谷区のカフェ."""
    nouns = takewhile(_may_be_in_an_address, (word for _, _, word in words))
    return any(word.kind in ("地名", "数詞") or word.surface in _BUILDINGS for word in nouns)


@lru_cache(maxsize=16)
def _words(text: str) -> list[tuple[int, int, Morpheme]]:
    words, position = [], 0
    for word in morphemes(text):
        start = text.index(word.surface, position)
        words.append((start, position := start + len(word.surface), word))
    return words


def _may_be_in_an_address(word: Morpheme) -> bool:
    return (word.pos in NOMINAL or word.surface in "-ー・#") and word.surface not in _NEVER_IN_ADDRESSES


def _merged(spans: Iterable[_Span]) -> list[_Span]:
    merged: list[_Span] = []
    for start, end, entity in sorted(spans, key=lambda span: (span[0], -span[1])):
        if merged and start < merged[-1][1] + (entity == merged[-1][2]):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, entity))
    return merged
