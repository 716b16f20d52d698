"""Names and their variants in a memory-mapped trie, so that size costs neither start-up nor a turn."""

from collections.abc import Container, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import marisa_trie

from annai.corpora import Entry
from annai.nlu.normalize import key_of

# The trie holds each key alone, for prefix search, and once more for each sense: key, category, name.
_SEPARATOR = "\x1f"


class Sense(NamedTuple):
    """What a stretch of text stands for."""

    category: str
    value: str | int | float
    """Empty for the match of a regex, which stands for itself."""

    @property
    def entity(self) -> str:
        return self.category.partition(".")[0]


class Dictionary:
    def __init__(self, trie: marisa_trie.Trie) -> None:
        self._trie = trie

    @classmethod
    def build(cls, entries: Iterable[Entry]) -> "Dictionary":
        return cls(marisa_trie.Trie(_records(entries), num_tries=1))

    @classmethod
    def load(cls, path: Path) -> "Dictionary":
        return cls(marisa_trie.Trie().mmap(str(path)))

    def save(self, path: Path) -> None:
        self._trie.save(str(path))

    def to_bytes(self) -> bytes:
        data: bytes = self._trie.tobytes()
        return data

    def replacing(self, entries: Iterable[Entry], kept_keys: Container[str]) -> "Dictionary":
        """A dictionary with these entries in place of what this one has in their categories."""
        entries = list(entries)
        replaced = {entry.category for entry in entries}
        senses = (record.split(_SEPARATOR) for record in self._trie if _SEPARATOR in record)
        kept = (
            record
            for key, category, name in senses
            if category not in replaced or key in kept_keys
            for record in (key, _SEPARATOR.join((key, category, name)))
        )
        return Dictionary(marisa_trie.Trie(chain(kept, _records(entries)), num_tries=1))

    def categories(self) -> set[str]:
        return {record.split(_SEPARATOR)[1] for record in self._trie if _SEPARATOR in record}

    def keys_starting(self, folded: str) -> list[str]:
        """The keys that the text starts with, shortest first."""
        keys: list[str] = self._trie.prefixes(folded)
        return keys

    def senses(self, key: str) -> list[Sense]:
        """The meanings of a key, with the one spelled like the key first."""
        records = sorted(
            self._trie.keys(key + _SEPARATOR), key=lambda record: (record[-1] != _SEPARATOR, record)
        )
        fields = (record.split(_SEPARATOR) for record in records)
        return [Sense(category, name or key) for _, category, name in fields]


def _records(entries: Iterable[Entry]) -> Iterator[str]:
    for category, name, variants in entries:
        for spelling in (name, *variants):
            if key := key_of(spelling):
                yield key
                yield _SEPARATOR.join((key, category, "" if name == key else name.replace(_SEPARATOR, " ")))
