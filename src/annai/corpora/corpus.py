"""A folder of utterances and dictionaries."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from annai.corpora.entries import Entry, read_entries
from annai.corpora.examples import Example, read_examples
from annai.corpora.tables import read_rows

_UTTERANCES = "utterances/[!.]*.[tT][xX][tT]"
_DICTIONARIES = "dictionaries/[!.]*.[tTcC][sS][vV]"
_WORD_CLASSES = "word_classes.[tc]sv"


@dataclass(frozen=True)
class Corpus:
    """`utterances/<intent>.txt`, `dictionaries/<category>.tsv` and `word_classes.tsv` under one folder."""

    folder: Path
    addresses: bool = False
    """Whether the dictionaries also hold Japan's addresses."""

    def files(self) -> list[Path]:
        """Every file that the corpus is read from."""
        return [
            path for pattern in (_UTTERANCES, _DICTIONARIES, _WORD_CLASSES) for path in self._files(pattern)
        ]

    def examples(self) -> Iterator[Example]:
        for path in self._files(_UTTERANCES):
            yield from read_examples(path)

    def entries(self) -> Iterator[Entry]:
        for path in self._files(_DICTIONARIES):
            yield from read_entries(path)
        if self.addresses:
            from annai.corpora.addresses import address_entries

            yield from address_entries()

    def word_classes(self) -> dict[str, str]:
        """Words of like meaning, each with the name of its class."""
        rows = (row for path in self._files(_WORD_CLASSES) for _, row in read_rows(path, "name"))
        return {word: row["name"] for row in rows for word in row.get("words", "").split()}

    def _files(self, pattern: str) -> list[Path]:
        return sorted(self.folder.glob(pattern))
