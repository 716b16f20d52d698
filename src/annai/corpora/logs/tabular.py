"""Visits in a table. Unlike `read_rows`, this reads columns at a time, and goes on past a faulty row."""

import csv
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson
import polars as pl

from annai.corpora.logs.blocks import lines_of
from annai.corpora.tables import column_name, read_rows
from annai.errors import DataError

USER_COLUMNS = (
    *("user", "user_id", "userid", "user id", "username", "uid", "panelist_id", "client", "client_ip", "ip"),
    *("remote_addr", "ユーザー", "ユーザ", "ユーザーid", "ユーザid", "利用者", "利用者id"),
)
URL_COLUMNS = ("url", "uri", "request_uri", "link", "page", "アドレス", "ページ")
_DAY_COLUMNS = ("date", "day", "日付", "年月日")
_TIME_COLUMNS = (
    *("time", "timestamp", "datetime", "visit_time", "visited_at", "ts", "@timestamp", "time_iso8601"),
    *("time_local", "日時", "時刻", "アクセス日時", "閲覧日時", *_DAY_COLUMNS),
)
_COLUMNS = {"user": USER_COLUMNS, "time": _TIME_COLUMNS, "url": URL_COLUMNS, "day": _DAY_COLUMNS}
_SEPARATORS = "\t,;|， "
_HEADER_WITHIN = 100
_BATCH = 100_000
_CLOCK = r"^\s*(?:午[前後] ?)?\d\d?[:：時]"
_TOO_LONG = "has more cells than the header; quote cells that hold the separator"

_Row = tuple[int, str | None, str | None, dict[str, Any]]
"""A line's number, its text and its problem, and its cells."""


class Layout(NamedTuple):
    parse: Callable[[bytes], pl.DataFrame]
    header_lines: int


def text_layout(path: Path, block: bytes) -> Layout | None:
    """How to parse separated values or JSON Lines, from the header or the first whole row."""
    for number, line in enumerate(block.split(b"\n", _HEADER_WITHIN)[:_HEADER_WITHIN], 1):
        if (row := _json_object(line)) and _names_urls(row):
            return Layout(partial(_json_frame, _chosen(path, row, number)), 0)
        text = line.decode()[: csv.field_size_limit()].replace("\r", "")
        for mark in _SEPARATORS:
            header = [
                cell.strip() for cell in next(csv.reader([text], delimiter=mark, skipinitialspace=True))
            ]
            if _names_urls(header) and (mark != " " or set(USER_COLUMNS) & set(header)):
                return Layout(partial(_separated_frame, header, _chosen(path, header, number), mark), number)
    return None


def row_frames(path: Path) -> Iterator[pl.DataFrame]:
    """A workbook or a JSON array. `line` counts from the start of the file."""
    rows = read_rows(path, URL_COLUMNS)
    while batch := list(islice(rows, _BATCH)):
        chosen = _chosen(path, {name: None for _, row in batch for name in row}, batch[0][0])
        yield _frame(chosen, [(line - 1, None, None, row) for line, row in batch])


def _names_urls(names: Iterable[str]) -> bool:
    return any(column_name(name) in URL_COLUMNS for name in names)


def _chosen(path: Path, names: Iterable[str], line: int) -> dict[str, str]:
    """For each of our columns, its name in the file."""
    present = {column_name(name): name for name in names}
    chosen = {}
    for column, spellings in _COLUMNS.items():
        if found := [present[spelling] for spelling in spellings if spelling in present]:
            chosen[column] = found[0]
        elif column != "day":
            raise DataError(path, f"has no column called {column}; a log needs user, time and url", line)
    if chosen.get("day") == chosen["time"]:
        del chosen["day"]
    return chosen


def _separated_frame(header: list[str], chosen: dict[str, str], mark: str, block: bytes) -> pl.DataFrame:
    has_quotes = b'"' in block
    if mark in "\t,;|" and not (has_quotes and f'{mark} "'.encode() in block):
        # One more column than the header has shows the rows that are too long.
        names = [*map(str, range(len(header))), "excess"]
        wanted = {column: pl.col(str(header.index(name))) for column, name in chosen.items()}
        with suppress(pl.exceptions.ComputeError):
            cells = pl.scan_csv(
                f"{mark.join(names)}\n".encode() + block,
                separator=mark,
                quote_char='"' if has_quotes else None,
                infer_schema=False,
                truncate_ragged_lines=True,
            )
            frame = cells.select(**wanted, excess="excess").collect()
            if len(frame) == np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")):
                problem = pl.when(pl.col("excess").str.strip_chars() != "").then(pl.lit(_TOO_LONG))
                return _finished(frame.with_row_index("line").with_columns(problem=problem), chosen)
    return _frame(chosen, _records(header, mark, block.decode().split("\n")[:-1]))


def _records(header: list[str], mark: str, lines: list[str]) -> Iterator[_Row]:
    """A stray quote spoils only the line that it is in."""
    start = 0
    while start < len(lines):
        rest = (f"{lines[line]}\n" for line in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=mark, strict=True, skipinitialspace=True)
        line = start
        try:
            for cells in reader:
                problem = _TOO_LONG if "".join(cells[len(header) :]).strip() else None
                yield line, lines[line], problem, dict(zip(header, cells, strict=False))
                line = start + reader.line_num
            if line < len(lines) or reader.line_num > 1:
                yield len(lines) - 1, None, None, {}  # so that the lines of a last, long cell are counted
            return
        except csv.Error:
            yield (
                line,
                lines[line],
                'is not a valid row; put a cell that holds " in quotes, and double it',
                {},
            )
            start = line + 1


def _json_frame(chosen: dict[str, str], block: bytes) -> pl.DataFrame:
    lines = lines_of(block)
    is_object = lines["text"].str.starts_with("{") & lines["text"].str.strip_chars_end().str.ends_with("}")
    objects, frames = lines.filter(is_object), []
    with suppress(pl.exceptions.PolarsError):
        text = block if is_object.all() else objects["text"].str.join("\n").item().encode()
        cells = pl.read_ndjson(text, schema=dict.fromkeys(chosen.values(), pl.String))
        frames = [_finished(objects.hstack(cells.select(**chosen)), chosen)]
        lines = lines.filter(~is_object)
    rows = [(line, text, _json_object(text)) for line, text in lines.iter_rows()]
    checked = [(line, text, None if row else "is not a JSON object", row) for line, text, row in rows]
    return pl.concat([*frames, _frame(chosen, checked)], how="diagonal").sort("line")


def _json_object(line: str | bytes) -> dict[str, Any]:
    with suppress(orjson.JSONDecodeError):
        if isinstance(row := orjson.loads(line), dict):
            return row
    return {}


def _frame(chosen: dict[str, str], rows: Iterable[_Row]) -> pl.DataFrame:
    schema = {"line": pl.UInt32, **dict.fromkeys(["text", "problem", *chosen], pl.String)}
    cells = [
        (
            line,
            text,
            problem,
            *(None if row.get(name) is None else str(row[name]) for name in chosen.values()),
        )
        for line, text, problem, row in rows
    ]
    return _finished(pl.DataFrame(cells, schema, orient="row"), chosen)


def _finished(frame: pl.DataFrame, chosen: dict[str, str]) -> pl.DataFrame:
    """With a time joined to its day, and a header that joined files repeat made a blank line."""
    is_header = (frame["url"] == chosen["url"]) & (frame["time"] == chosen["time"])
    if is_header.any():
        frame = frame.with_columns(pl.when(~is_header.fill_null(False)).then(pl.exclude("line")).name.keep())
    if "day" not in chosen:
        return frame
    time, day = pl.col("time"), pl.col("day").str.strip_chars().str.strip_suffix(" 00:00:00")
    return frame.with_columns(time=pl.when(time.str.contains(_CLOCK)).then(day + " " + time).otherwise(time))
