"""The rows of a table: CSV, TSV, xlsx, JSON Lines or a JSON array."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from annai.corpora.files import decode, plain_name, read_blocks, split_lines
from annai.corpora.json_rows import json_rows
from annai.errors import DataError

Rows = Iterator[tuple[int, dict[str, Any]]]
_Records = Iterator[tuple[int, list[str]]]

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
ZIP_SIGNATURE = b"PK\x03\x04"
_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_SEPARATORS = "\t,;|，"
_MAX_HEADER_LINE = 100


def read_rows(path: Path, key: str | tuple[str, ...], *, trim: bool = True) -> Rows:
    """Each row with the line that it starts on, under column names in lower case.

    A table's header is the first line that names the column `key`, or one of several. Its rows have a
    string for every column, without surrounding spaces if `trim`. JSON rows come as they are, even
    without `key`. Text is streamed, so a fault is raised only when the reading gets to it.
    """
    keys = tuple(map(column_name, [key] if isinstance(key, str) else key))
    blocks = read_blocks(path)
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    if head.startswith(_OLE_SIGNATURE):
        raise DataError(path, "is an old or password-protected workbook; save it as plain xlsx or CSV")
    if head.startswith(ZIP_SIGNATURE):
        return _workbook_rows(path, blocks, keys, trim)
    pieces = decode(path, blocks)
    start = next(pieces, "")
    pieces = chain([start], pieces)
    if plain_name(path).suffix in JSON_SUFFIXES or _JSON_START.match(start):
        return json_rows(path, pieces)
    return _separated_rows(path, split_lines(path, pieces), keys, trim)


def cell(row: Mapping[str, Any], columns: tuple[str, ...]) -> Any:
    """The value under the first of these names that the row has, or else None."""
    for column in columns:
        if column in row:
            return row[column]
    return None


def _workbook_rows(path: Path, blocks: Iterator[bytes], keys: tuple[str, ...], trim: bool) -> Rows:
    from annai.corpora.workbooks import sheets

    has_header = False
    for records in sheets(path, blocks):
        for line, cells in islice(records, _MAX_HEADER_LINE):
            if _is_header(cells, keys):
                has_header = True
                yield from _named(path, chain([(line, cells)], records), trim)
                break
    if not has_header:
        raise _no_header(path, keys)


def _separated_rows(path: Path, lines: Iterator[str], keys: tuple[str, ...], trim: bool) -> Rows:
    for number, line in enumerate(islice(lines, _MAX_HEADER_LINE), 1):
        start = line[: csv.field_size_limit()]
        splits = {
            mark: next(csv.reader([start], delimiter=mark, skipinitialspace=True)) for mark in _SEPARATORS
        }
        if fitting := [mark for mark, cells in splits.items() if _is_header(cells, keys)]:
            separator = max(fitting, key=lambda mark: len(splits[mark]))
            is_padded = trim or f"{separator} " in line
            return _named(path, _records(path, chain([line], lines), number, separator, is_padded), trim)
    raise _no_header(path, keys)


def _records(path: Path, lines: Iterable[str], first_line: int, separator: str, is_padded: bool) -> _Records:
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=is_padded)
    line = first_line
    try:
        for cells in reader:
            yield line, cells
            line = first_line + reader.line_num
    except csv.Error as error:
        problem = f'is not a valid table ({error}); put a cell that holds " in quotes, and double its own'
        raise DataError(path, problem, line) from error


def _named(path: Path, records: _Records, trim: bool) -> Rows:
    """The records after the first, under the names in the first."""
    line, header = next(records)
    header = [cell.strip() for cell in header]
    columns = list(map(column_name, header))
    _check_distinct(path, columns, line)
    width = len(columns)
    for line, written in records:
        cells = list(map(str.strip, written))
        # Files that were joined repeat their header.
        if not any(cells) or (cells == header and width > 1):
            continue
        if not trim:
            cells = written
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif len(cells) > width and "".join(cells[width:]).strip():
            problem = (
                "has more cells than the header; name every column, and quote cells that hold the separator"
            )
            raise DataError(path, problem, line)
        yield line, dict(zip(columns, cells))  # noqa: B905 - a keyword makes this hot call a third slower


def _check_distinct(path: Path, columns: list[str], line: int) -> None:
    seen = set()
    for column in filter(None, columns):
        if column in seen:
            raise DataError(path, f"has two columns called {column}; rename or remove one", line)
        seen.add(column)


def _is_header(cells: list[str], keys: tuple[str, ...]) -> bool:
    return any(column_name(cell) in keys for cell in cells)


def column_name(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().lower()


def _no_header(path: Path, keys: tuple[str, ...]) -> DataError:
    return DataError(
        path, f"has no header row with a column called {' or '.join(keys[:3])}; add one, or rename the column"
    )
