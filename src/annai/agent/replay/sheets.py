"""Tables for people to fill in. Writing to one again adds rows and keeps what was filled in."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from annai.agent.replay.cells import as_text_cell, queries_of, text_of
from annai.agent.replay.counting import utterance_key
from annai.corpora.tables import read_rows
from annai.errors import DataError
from annai.storage import private_file

_Rows = Sequence[Mapping[str, object]]
_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Sheet:
    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self.path = path
        self._columns = columns
        if path.suffix.lower() not in _SUFFIXES:
            raise DataError(path, f"is of no kind that annai writes; end its name in {', '.join(_SUFFIXES)}")
        self._rows()

    def listed(self) -> set[str]:
        """The keys of the texts that it already holds."""
        return {utterance_key(text_of(row["text"])) for row in self._rows()}

    def extend(self, rows: Iterable[Mapping[str, object]]) -> None:
        added, kept = list(rows), self._rows()
        if kept and not added:
            return
        columns = list(dict.fromkeys(name for row in (*kept, self._columns) for name in row))
        with private_file(self.path) as draft:
            match self.path.suffix.lower():
                case ".jsonl":
                    _write_json_lines(draft, [*kept, *map(_with_listed_queries, added)])
                case ".xlsx":
                    _write_workbook(draft, self.path, columns, added)
                case suffix:
                    _write_separated(draft, columns, [*kept, *added], "\t" if suffix == ".tsv" else ",")

    def _rows(self) -> _Rows:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        rows = []
        for line, row in read_rows(self.path, "text"):
            if missing := [name for name in self._columns if name not in row]:
                problem = f"is another kind of table, with no column {missing[0]}; name a new file"
                raise DataError(self.path, problem, line)
            rows.append(row)
        return rows


def _with_listed_queries(row: Mapping[str, object]) -> Mapping[str, object]:
    return {**row, "queries": queries_of(row, "")}


def _write_json_lines(path: Path, rows: _Rows) -> None:
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    path.write_text(lines, "utf-8", "backslashreplace")


def _write_separated(path: Path, columns: Sequence[str], rows: _Rows, separator: str) -> None:
    # Without the byte order mark, Excel reads UTF-8 as Shift_JIS.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(columns)
        for row in rows:
            writer.writerow(as_text_cell(_UNWRITABLE.sub(" ", text_of(row.get(name)))) for name in columns)


def _write_workbook(path: Path, existing: Path, columns: Sequence[str], added: _Rows) -> None:
    """An existing workbook keeps its formatting, comments and other sheets."""
    from openpyxl import Workbook, load_workbook

    is_new = not existing.exists() or not existing.stat().st_size
    workbook = Workbook() if is_new else load_workbook(existing)
    if is_new:
        first = workbook.worksheets[0]
        first.append(list(columns))
        first.freeze_panes = "A2"
        for cell in first[1]:
            first.column_dimensions[cell.coordinate[:-1]].width = 48 if cell.value == "text" else 18
    headers = (
        (sheet, [str(value).strip().lower() for value in values])
        for sheet in workbook.worksheets
        for values in sheet.iter_rows(values_only=True)
    )
    sheet, header = next(each for each in headers if "text" in each[1])
    for number, row in enumerate(added, sheet.max_row + 1):
        for column, name in enumerate(header, 1):
            value = row.get(name, "")
            target = sheet.cell(number, column)
            if isinstance(value, int | float):
                target.value = value
            elif value:
                target.value = _UNWRITABLE.sub(" ", str(value))
                target.data_type, target.number_format = "s", "@"  # text, even if it starts with =
    workbook.save(path)
