"""Documents to analyse: the rows of a table, the lines of a text file, or the files in a folder."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from annai.corpora.files import decode, plain_name, read_blocks, read_text, split_lines
from annai.corpora.tables import JSON_SUFFIXES, cell, column_name, read_rows
from annai.errors import DataError

TEXT_COLUMNS = ("text", "body", "content", "snippet", "本文", "テキスト", "内容", "文章", "コメント")
_TITLE_COLUMNS = ("title", "タイトル", "件名", "見出し")
_LABEL_COLUMNS = ("label", "labels", "gold", "ラベル")
_WEB_SUFFIXES = (".html", ".htm", ".xhtml")
_TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst")
_TABLE_SUFFIXES = (*JSON_SUFFIXES, ".csv", ".tsv", ".xlsx", ".xlsm")
_LIST_SEPARATOR = re.compile(r"[|\n]")
_ENTITY = re.compile(r"&#?\w+;")


class Document(NamedTuple):
    id: str | int
    text: str
    title: str = ""
    url: str = ""
    labels: tuple[str, ...] = ()
    """The gold classes, for scoring only."""
    query: str = ""
    """The search that found it."""
    suggestions: tuple[str, ...] = ()
    row: Mapping[str, Any] = MappingProxyType({})
    """All of a table's row, which starts at `line`."""
    line: int = 0

    def field(self, name: str) -> str:
        value = self.row.get(name)
        return " ".join(map(str, value)) if isinstance(value, list) else _string(value)

    @property
    def whole(self) -> str:
        return f"{self.title}\n{self.text}" if self.title else self.text


class Columns(NamedTuple):
    """Names to use instead of the usual ones."""

    text: str | None = None
    label: str | None = None


_USUAL_COLUMNS = Columns()


def read_documents(
    paths: Iterable[Path],
    columns: Columns = _USUAL_COLUMNS,
    *,
    skipped: Path | None = None,
) -> Iterator[Document]:
    """Streamed. A file's id is its path in the folder, and a row with no id gets its number, from 1."""
    count = 0
    for path in paths:
        before = count
        for document in _folder(path, columns, skipped) if path.is_dir() else _file(path, columns):
            count += 1
            yield document._replace(id=count) if document.id == "" else document
        if count == before:
            raise DataError(
                path, "holds no documents; give a table, JSON Lines, or a folder of text or HTML files"
            )


def _folder(folder: Path, columns: Columns, skipped: Path | None) -> Iterator[Document]:
    left_out = skipped.resolve() if skipped else None
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if any(part.startswith((".", "~$", "__MACOSX")) for part in name.parts) or not path.is_file():
            continue
        if left_out in path.resolve().parents:
            continue
        suffix = plain_name(path).suffix
        if suffix in _TABLE_SUFFIXES:
            yield from _rows(path, columns)
        elif suffix in _WEB_SUFFIXES + _TEXT_SUFFIXES:
            labels = name.parts[:1] if columns.label == "folder" and len(name.parts) > 1 else ()
            yield _whole_file(path, name.as_posix())._replace(labels=labels)


def _file(path: Path, columns: Columns) -> Iterable[Document]:
    suffix = plain_name(path).suffix
    if suffix in _WEB_SUFFIXES:
        return [_whole_file(path, path.name)]
    if suffix in _TEXT_SUFFIXES and not _has_header(path, columns):
        lines = split_lines(path, decode(path, read_blocks(path)))
        return (Document("", line.strip()) for line in lines if line.strip())
    return _rows(path, columns)


def _has_header(path: Path, columns: Columns) -> bool:
    """Excel saves a table as .txt too."""
    try:
        next(read_rows(path, columns.text or TEXT_COLUMNS), None)
    except DataError as error:
        return error.line is not None
    return True


def _whole_file(path: Path, name: str) -> Document:
    if plain_name(path).suffix not in _WEB_SUFFIXES:
        return Document(name, read_text(path))
    from annai.corpora.web_pages import parse_html

    page = parse_html(read_text(path))
    return Document(name, page.text, page.title)


def _rows(path: Path, columns: Columns) -> Iterator[Document]:
    text_columns = (column_name(columns.text),) if columns.text else TEXT_COLUMNS
    label_columns = (column_name(columns.label),) if columns.label else _LABEL_COLUMNS
    for line, row in read_rows(path, text_columns):
        text, title = cell(row, text_columns), cell(row, _TITLE_COLUMNS)
        if text is None and not title and row.keys().isdisjoint(text_columns):
            raise DataError(
                path, f"has no {text_columns[0]}; name the field that holds it with --text-column", line
            )
        if isinstance(text, dict | list):
            raise DataError(path, f"the {text_columns[0]} must be a string", line)
        name = row.get("id")
        yield Document(
            name if isinstance(name, int | str) else _string(name),
            _string(text),
            _string(title),
            _string(row.get("url")),
            _strings(cell(row, label_columns)),
            _string(row.get("query")).strip(),
            _strings(row.get("suggestions") or row.get("suggestion")),
            row,
            line,
        )


def _string(value: Any) -> str:
    """Search engines and exports leave entities such as &amp; in plain text."""
    if value is None:
        return ""
    text = str(value)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _strings(value: Any) -> tuple[str, ...]:
    """A JSON list, also inside a cell, or a cell with | or line breaks between its items."""
    if value is None:
        return ()
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.startswith("[") else _LIST_SEPARATOR.split(value)
        except (ValueError, RecursionError):
            value = [item.strip(" '\"") for item in value.strip("[]").split(",")]  # as pandas writes a list
    items = (str(item).strip() for item in (value if isinstance(value, list) else [value]))
    return tuple(filter(None, items))
