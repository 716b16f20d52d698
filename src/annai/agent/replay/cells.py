"""The values of a log's cells, as people and spreadsheets write them."""

import ast
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from annai.agent.carnav import Place
from annai.agent.plugin import Position
from annai.corpora.spans import Span, span_from_json
from annai.errors import InputError
from annai.nlu.normalize import fold, key_of, normalize

_YES = frozenset({
    "1", "1.0", "true", "t", "yes", "y", "on", "ok", "はい", "真", "あり", "有", "有り", "○", "〇",
    "◯", "●", "◎", "✓", "✔", "☑", "レ",
})  # fmt: skip
_NO = frozenset(["0", "0.0", "false", "f", "no", "n", "off", "ng", "いいえ", "偽", "✕", "✗", "×", "☐"])
_NOTHING = frozenset(["", *["-", "ー", "―", "—", "nan", "null", "none", "n/a", "#n/a", "なし", "無し", "無"]])
_FORMULA_STARTS = tuple("=+-@＝＋－＠")
# The first of these that a cell holds separates its queries.
_SEPARATORS = [
    re.compile(pattern)
    for pattern in (r"[|｜]", r"[;；\t\r\n]", r"、|(?<!\d)[,，]|[,，](?!\d{3})", r"(?<!\d)[/／]|[/／](?!\d)")
]
_SPACE_BESIDE_JAPANESE = re.compile(r"(?<![!-~\s])\s+|\s+(?![!-~\s])")


def plain(value: object) -> str:
    """A name or a mark, without the differences that typing makes."""
    return "" if value is None else unicodedata.normalize("NFKC", str(value)).strip()


def is_blank(value: object) -> bool:
    return plain(value).lower() in _NOTHING


def flag_of(column: str, value: object) -> bool:
    mark = plain(value).lower()
    # An x is neither: it is a tick to some and a cross to others.
    if not (mark in _YES or mark in _NO or mark in _NOTHING):
        raise InputError(f"{column} is {value!r}, which is not clearly yes or no; write TRUE or FALSE")
    return mark in _YES


def as_text_cell(text: str) -> str:
    """The text so that a spreadsheet does not run it as a formula."""
    return f"'{text}" if text.lstrip("'").lstrip().startswith(_FORMULA_STARTS) else text


def text_of(value: object) -> str:
    """The reverse of `as_text_cell`."""
    if isinstance(value, dict | list):
        raise InputError("the text is a JSON list or object; give each message as one string")
    text = "" if value is None else str(value)
    return text[1:] if text.startswith("'") and as_text_cell(text[1:]) == text else text


def queries_of(row: Mapping[str, Any], text: str) -> tuple[str, ...] | None:
    """From `queries`, or else from the `entities` of training data. None when the row has neither."""
    value = row.get("queries", row.get("entities"))
    if value is None:
        return None
    if not isinstance(value, list):
        value = [] if is_blank(value) else _items(text_of(value).strip(), text)
    return tuple(filter(None, (_query(item, text).strip() for item in value)))


def queries_cell(queries: Sequence[str]) -> str:
    """The reverse of `queries_of`."""
    joined = "|".join(queries)
    with suppress(InputError):
        if queries_of({"queries": joined}, "") == tuple(queries):
            return joined
    return json.dumps(queries, ensure_ascii=False)


def spans_of(row: Mapping[str, Any]) -> list[Span]:
    value = row.get("entities")
    items = value if isinstance(value, list) else [] if is_blank(value) else _items(str(value).strip(), "")
    return list(map(span_from_json, items))


def located(queries: Sequence[str], text: str) -> Iterator[tuple[int, int] | None]:
    """Where each query was said. Of several places, the last that is free: an earlier one was taken back."""
    normalized = normalize(text)
    free = fold(normalized.text)
    extents = {}
    for index, key in sorted(enumerate(map(key_of, queries)), key=lambda each: (-len(each[1]), -each[0])):
        if key and (start := free.rfind(key)) >= 0:
            extents[index] = normalized.starts[start], normalized.ends[start + len(key) - 1]
            free = free[:start] + "\0" * len(key) + free[start + len(key) :]
    return map(extents.get, range(len(queries)))


def _items(cell: str, text: str) -> list[Any]:
    if cell.startswith("["):
        for parse in (json.loads, ast.literal_eval):  # pandas writes lists as Python does
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(items := parse(cell), list):
                    return items
        raise InputError(
            f'the queries {cell!r} are not a valid list; write ["横浜", "カフェ"] or 横浜|カフェ'
        )
    separator = next((each for each in _SEPARATORS if each.search(cell)), None)
    if separator is None and cell in text:
        return [cell]
    return (separator or _SPACE_BESIDE_JAPANESE).split(cell)


def _query(item: object, text: str) -> str:
    match item:
        case {"start": int(start), "end": int(end)}:
            return text[start:end]
        case {"value": value} | (str() | int() | float() as value):
            return str(value)
    raise InputError(f"the query {item!r} is not text; list the words as they were said")


def position_of(row: Mapping[str, Any]) -> Position | None:
    """From `position`, or from the columns `lat` and `lon`."""
    value = row.get("position") or row
    if isinstance(value, Mapping):
        parts = [value.get("lat"), value.get("lon")]
        if parts == [None, None]:
            return None
    else:
        parts = value if isinstance(value, list) else re.split(r"[\s,、]+", plain(value).strip("[]() "))
    if all(map(is_blank, parts)):
        return None
    with suppress(ValueError):
        lat, lon = (float(plain(part)) for part in parts)
        if -90 <= lat <= 90 and -180 <= lon <= 180:
            return Position(lat, lon)
    raise InputError("the position is not on Earth; give latitude, then longitude, as in 35.681,139.767")


def home_of(value: object) -> Place | None:
    match value:
        case {"name": str(name), "lat": int() | float() as lat, "lon": int() | float() as lon}:
            return Place(name, lat, lon)
        case {"name": str(name)} | str(name) if name:
            return Place(name)
    return None
