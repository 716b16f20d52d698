"""Text to tokens: morphemes, with each dictionary word and pattern as a single token."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from annai.nlu.dictionary import Dictionary, Sense
from annai.nlu.morphemes import Morpheme, morphemes
from annai.nlu.normalize import Normalized, fold, normalize
from annai.nlu.patterns import Match, find_patterns

NOMINAL = frozenset({"名詞", "接頭辞", "接尾辞"})

# MeCab splits a long run of hiragana at random, so there a name this long may ignore morpheme boundaries.
_LONG_READING = 5
_HIRAGANA_RUN = re.compile(rf"[ぁ-ゖー]{{{_LONG_READING},}}")
_HIRAGANA = re.compile("[ぁ-ゖー]+")
_MID_WORD = re.compile("(?<=[a-z])[a-z]|(?<=[0-9])[0-9]")
_KANJI_NUMERALS = frozenset("〇零一二三四五六七八九十百千")
_START, _END = attrgetter("start"), attrgetter("end")


class Token(NamedTuple):
    """A word at `start:end` of the normalised text. Dictionary words and patterns have senses."""

    start: int
    end: int
    word: Morpheme
    senses: Sequence[Sense] = ()


class Utterance(NamedTuple):
    text: str
    normalized: Normalized
    key: str
    """The normalised text, folded."""
    tokens: Sequence[Token]

    def span(self, first: Token, last: Token) -> tuple[int, int]:
        """Where a run of tokens lies in the text as it was sent."""
        return self.normalized.starts[first.start], self.normalized.ends[last.end - 1]


Finder = Callable[[str, str, Container[int]], Iterable[tuple[int, int, Sense]]]
"""Spots names that no dictionary holds, given the normalised text, its key and where its words start."""


def preprocess(
    text: str,
    dictionary: Dictionary,
    regexes: Sequence[tuple[str, re.Pattern[str]]] = (),
    finders: Sequence[Finder] = (),
) -> Utterance:
    normalized = normalize(text)
    key = fold(normalized.text)
    tokens = tokenize(normalized.text, 0, len(key))
    starting = {token.start: token for token in tokens}
    ending = {token.end: token for token in tokens}

    found: dict[tuple[int, int], list[Sense]] = {}
    for category, regex in regexes:
        for span in _whole_matches(regex, normalized.text):
            found.setdefault(span, []).append(Sense(category, ""))
    for match in find_patterns(key):
        if _is_numeral(match, key, starting, ending):
            found.setdefault((match.start, match.end), []).append(match.sense)
    for start, end in _names(normalized.text, key, dictionary, starting, ending):
        found.setdefault((start, end), [])
    for finder in finders:
        for start, end, sense in finder(normalized.text, key, starting):
            found.setdefault((start, end), [sense])
    if found:
        tokens = list(_merged(normalized.text, key, tokens, found, dictionary))
    return Utterance(text, normalized, key, tokens)


def tokenize(text: str, start: int, end: int) -> list[Token]:
    tokens = []
    for word in morphemes(text[start:end]):
        start = text.index(word.surface, start)
        tokens.append(Token(start, start := start + len(word.surface), word))
    return tokens


def _whole_matches(regex: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """The matches that do not start or end in the middle of a Latin word or a number."""
    for found in regex.finditer(text):
        if found[0].strip() == found[0] != "" and not any(
            _MID_WORD.match(text, edge) for edge in found.span()
        ):
            yield found.span()


def _is_numeral(match: Match, key: str, starting: dict[int, Token], ends: Container[int]) -> bool:
    """Kanji numerals also spell words such as 千葉 and 一旦."""
    if key[match.start] not in _KANJI_NUMERALS or match.sense.category not in ("number", "duration", "count"):
        return True
    return match.start in starting and match.end in ends and starting[match.start].word.kind == "数詞"


def _names(
    text: str, key: str, dictionary: Dictionary, starting: dict[int, Token], ending: dict[int, Token]
) -> Iterator[tuple[int, int]]:
    """Where dictionary keys occur as whole words."""
    for start, first in starting.items():
        for name in dictionary.keys_starting(key[start:]):
            end = start + len(name)
            if end not in ending:
                continue
            # A short reading such as なら or きた is usually grammar.
            if len(name) < _LONG_READING and _HIRAGANA.fullmatch(text, start, end):
                nouns = first.word.pos in NOMINAL or ending[end].word.pos in NOMINAL
                if not nouns or (len(name) < 3 and first.end != end):
                    continue
            yield start, end
    for run in _HIRAGANA_RUN.finditer(text):
        for start in range(run.start(), run.end() - _LONG_READING + 1):
            for name in dictionary.keys_starting(key[start : run.end()]):
                if len(name) >= _LONG_READING:
                    yield start, start + len(name)


def _merged(
    text: str,
    key: str,
    tokens: list[Token],
    found: dict[tuple[int, int], list[Sense]],
    dictionary: Dictionary,
) -> Iterator[Token]:
    """The tokens with the leftmost, longest matches made single."""
    position = 0
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        if start < position:
            continue
        yield from _between(text, tokens, position, start)
        parts = [token.word for token in _between(text, tokens, start, end)]
        senses = dictionary.senses(key[start:end]) + found[start, end]
        reading = "".join([part.reading for part in parts])
        lemma = str(senses[0].value) or text[start:end]
        yield Token(start, end, Morpheme(text[start:end], lemma, reading, "名詞", "辞書"), senses)
        position = end
    yield from _between(text, tokens, position, len(text))


def _between(text: str, tokens: list[Token], start: int, end: int) -> list[Token]:
    """The tokens of `start:end`, tokenised afresh if a match has cut through one."""
    inside = tokens[bisect_right(tokens, start, key=_END) : bisect_left(tokens, end, key=_START)]
    if inside and (inside[0].start < start or inside[-1].end > end):
        return tokenize(text, start, end)
    return inside
