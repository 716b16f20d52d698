"""Which candidate an answer picks."""

import re
from collections.abc import Sequence
from typing import TypeVar

from annai.agent.conversation import Candidate
from annai.nlu import Understanding
from annai.nlu.discourse import CONTENT, core, correction_end
from annai.nlu.normalize import key_of

T = TypeVar("T")

_FIRST = re.compile("最初|さいしょ|はじめ|初め|前者|ぜんしゃ|先頭|前の|先の|上の|一番上|とっぷ")
_LAST = re.compile("最後|さいご|後者|こうしゃ|後の|あとの|後ろ|下の|一番下|らすと")
_WITHDRAWAL = re.compile(r"(?:中止|ちゅうし|終了|すとっぷ|きゃんせる|取り?消し?)(?:して|で)?\W*")


def by_position(understanding: Understanding, choices: Sequence[T]) -> T | None:
    """The one that 「二番目」 or 「最後の」 names."""
    index = _index(understanding, len(choices))
    return choices[index] if index is not None and 0 <= index < len(choices) else None


def _index(understanding: Understanding, count: int) -> int | None:
    key = understanding.utterance.key[correction_end(understanding.utterance) :]
    if _LAST.search(key):
        return count - 1
    if _FIRST.search(key):
        return 0
    senses = [token.senses[0] for token in understanding.utterance.tokens if token.senses]
    numbers = [sense.value for sense in senses if sense.category in ("ordinal", "number", "count")]
    numbers = [number for number in numbers if not isinstance(number, str)]
    return int(numbers[-1]) - 1 if numbers else None


def is_only_a_number(understanding: Understanding) -> bool:
    tokens = [understanding.utterance.tokens[index] for index in core(understanding.utterance)]
    numeric = [token for token in tokens if token.senses and token.senses[0].entity in ("ordinal", "number")]
    return bool(numeric) and all(token in numeric or token.word.surface in ("番", "ばん") for token in tokens)


def is_withdrawal(understanding: Understanding) -> bool:
    """Whether the answer is a lone 「中止」, which would otherwise pass for a name."""
    return _WITHDRAWAL.fullmatch(understanding.utterance.key) is not None


def by_name(understanding: Understanding, candidates: Sequence[Candidate]) -> Candidate | None:
    """The one candidate whose label or aliases hold every word of the answer, as in 「広島のほう」."""
    utterance = understanding.utterance
    words = [utterance.tokens[index].word for index in core(utterance)]
    spellings = [(key_of(word.surface), key_of(word.lemma)) for word in words if word.pos in CONTENT]
    matching = []
    for candidate in candidates:
        names = key_of("/".join((candidate.label, *candidate.aliases)))
        if spellings and all(surface in names or lemma in names for surface, lemma in spellings):
            matching.append(candidate)
    return matching[0] if len(matching) == 1 else None
