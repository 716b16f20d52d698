"""An interest in one word is some interest in others. Each source of them is a file in ANNAI_HOME."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import marisa_trie
import orjson

from annai import storage
from annai.errors import DataError

WEIGHTS = {"wordnet": 0.15, "wikipedia": 0.3, "snippets": 0.3, "vectors": 0.3}
"""What all of a word's relatives weigh beside the word itself."""
MOST_RELATED = 12


class Expansion:
    def __init__(self, source: str, trie: marisa_trie.BytesTrie) -> None:
        self.source, self._trie = source, trie

    @classmethod
    def of(cls, source: str, related: Iterable[tuple[str, Mapping[str, float]]]) -> "Expansion":
        """From each word with its relatives' strengths, on any scale."""

        def packed(others: Mapping[str, float]) -> bytes:
            best = sorted(others.items(), key=lambda pair: -pair[1])[:MOST_RELATED]
            length = sum(strength**2 for _, strength in best) ** 0.5
            return orjson.dumps([(other, round(strength / length, 2)) for other, strength in best])

        return cls(
            source, marisa_trie.BytesTrie((word, packed(others)) for word, others in related if others)
        )

    def __len__(self) -> int:
        return len(self._trie)

    def related(self, word: str) -> list[tuple[str, float]]:
        found = self._trie.get(word)
        return (
            [(other, WEIGHTS[self.source] * share) for other, share in orjson.loads(found[0])]
            if found
            else []
        )

    def save(self) -> None:
        with storage.private_file(path_of(self.source)) as draft:
            self._trie.save(str(draft))


def path_of(source: str) -> Path:
    return storage.home() / "topics" / f"{source}.1.marisa"


def loaded_expansions() -> list[Expansion]:
    expansions = []
    for source in WEIGHTS:
        if (path := path_of(source)).exists():
            try:
                expansions.append(Expansion(source, marisa_trie.BytesTrie().mmap(str(path))))
            except RuntimeError as error:
                raise DataError(path, f"is damaged; run annai topics expand {source} again") from error
    return expansions
