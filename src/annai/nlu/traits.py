"""What is known of a word besides its spelling: its thesaurus classes, and its place among word vectors."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

import marisa_trie

from annai.corpora.thesaurus import classified_words
from annai.nlu.morphemes import Morpheme
from annai.nlu.normalize import fold, key_of

GRAMMAR = frozenset({"助詞", "助動詞", "記号"})
_ENGLISH_ENDINGS = [
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ied", "y"),
    ("d", ""),
    ("ed", ""),
    ("ing", ""),
    ("ing", "e"),
]


class Traits:
    """A memory-mapped trie of words, each with the names of its traits."""

    def __init__(self, trie: marisa_trie.BytesTrie) -> None:
        self._trie = trie
        self.of = lru_cache(10_000)(self._look_up)

    @classmethod
    def build(cls, traits: Iterable[tuple[str, str]]) -> "Traits":
        names = defaultdict(list)
        for word, trait in traits:
            names[key_of(word)].append(trait)
        records = ((key, " ".join(dict.fromkeys(own)).encode()) for key, own in names.items())
        return cls(marisa_trie.BytesTrie(records))

    @classmethod
    def load(cls, path: Path) -> "Traits":
        return cls(marisa_trie.BytesTrie().mmap(str(path)))

    def save(self, path: Path) -> None:
        self._trie.save(str(path))

    def of_compound(self, first: Morpheme, second: Morpheme) -> tuple[str, ...]:
        """MeCab splits many a word in two: 掃除/機."""
        if second.pos in GRAMMAR or second.surface.isascii():
            return ()
        return self._first_known(
            [first.surface + each for each in dict.fromkeys((second.surface, second.lemma))]
        )

    def _look_up(self, word: Morpheme) -> tuple[str, ...]:
        return () if word.pos in GRAMMAR else self._first_known(map(key_of, _spellings(word)))

    def _first_known(self, spellings: Iterable[str]) -> tuple[str, ...]:
        for spelling in spellings:
            for names in self._trie.get(fold(spelling), ()):
                return tuple(names.decode().split())
        return ()


def thesaurus_traits() -> Iterator[tuple[str, str]]:
    """Each word with its class, and with the broader class before the dot."""
    for word, name in classified_words():
        yield word, name
        yield word, name.partition(".")[0]


def _spellings(word: Morpheme) -> Iterator[str]:
    yield word.lemma
    yield word.surface
    for ending, base in _ENGLISH_ENDINGS:
        if word.surface.endswith(ending) and len(word.surface) > len(ending) + 2:
            stem = word.surface.removesuffix(ending)
            yield stem + base
            if stem[-1] == stem[-2]:
                yield stem[:-1]
