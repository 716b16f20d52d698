"""Dictionary entries and the tables that hold them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from annai.corpora.tables import read_rows
from annai.errors import DataError


class Entry(NamedTuple):
    """A name with its variants and readings.

    The category is the entity that the name fills, optionally refined after a dot (`facility.chain`).
    """

    category: str
    name: str
    variants: tuple[str, ...] = ()

    @classmethod
    def from_row(cls, category: str, row: Mapping[str, str]) -> "Entry":
        spellings = [row.get("reading", ""), *row.get("variants", "").replace(":", "|").split("|")]
        return cls(category, row["name"], tuple(filter(None, map(str.strip, spellings))))


def read_entries(path: Path) -> Iterator[Entry]:
    """The rows of one table, whose file name is their category."""
    category = path.stem
    for line, row in read_rows(path, "name"):
        if not row.get("name"):
            raise DataError(path, "the name is empty; fill it in or remove the row", line)
        yield Entry.from_row(category, row)
