"""Dictionary entries and the tables that hold them."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from annai.corpora.files import faults_at, plain_name
from annai.corpora.spans import label_of
from annai.corpora.tables import Rows, cell, read_rows
from annai.errors import DataError

NAME_COLUMNS = ("name", "名前", "名称")
READING_COLUMNS = ("reading", "読み", "よみ", "読み方", "ふりがな", "フリガナ")
VARIANTS_COLUMNS = ("variants", "synonyms", "aliases", "別名", "同義語")
_ALIASES = frozenset(NAME_COLUMNS[1:] + READING_COLUMNS[1:] + VARIANTS_COLUMNS[1:])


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
        return cls(category, row.get("name", "").strip(), tuple(filter(None, map(str.strip, spellings))))


def read_entries(path: Path) -> Iterator[Entry]:
    """The rows of one table, whose file name is their category."""
    return entries_of(path, read_rows(path, NAME_COLUMNS))


def entries_of(path: Path, rows: Rows) -> Iterator[Entry]:
    category = plain_name(path).stem
    for line, row in rows:
        if not _is_plain(row):
            with faults_at(path, line):
                row = _plain(row)
        entry = Entry.from_row(category, row)
        if not entry.name:
            raise DataError(path, "the name is empty; fill it in or remove the row", line)
        yield entry


def _is_plain(row: dict[str, Any]) -> bool:
    types = type(row.get("name")), type(row.get("reading", "")), type(row.get("variants", ""))
    return types == (str, str, str) and _ALIASES.isdisjoint(row)


def _plain(row: dict[str, Any]) -> dict[str, str]:
    """The row as strings, under the usual column names."""
    variants = cell(row, VARIANTS_COLUMNS)
    listed = variants if isinstance(variants, list) else [variants]
    return {
        "name": label_of(cell(row, NAME_COLUMNS), "name"),
        "reading": label_of(cell(row, READING_COLUMNS), "reading"),
        "variants": "|".join(label_of(variant, "variant") for variant in listed),
    }
