"""Text and tables, however they were saved."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from annai.errors import DataError

_ENCODINGS = ["utf_8", "utf_16", "cp932", "euc_jp"]


def encoding_of(data: bytes) -> str | None:
    """The encoding of Japanese text, or None when the bytes are not text."""
    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    return best.encoding if best else None


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DataError(path, f"cannot be read ({error.strerror})") from error
    encoding = encoding_of(data)
    if encoding is None:
        raise DataError(path, "is not text; save it as UTF-8, UTF-16 or Shift_JIS")
    return data.decode(encoding).removeprefix("\ufeff")


def read_table(path: Path, key: str) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row with its line number. The header is the first line that names the column `key`."""
    text = read_text(path)
    header = re.search(rf'(?im)^(?:.*[\t,;|])? *"?{re.escape(key)}"? *(?:[\t,;|].*)?\r?$', text)
    if header is None:
        raise DataError(path, f"has no header row; add one with a column called {key}")
    above = text.count("\n", 0, header.start())
    separator = max("\t,;|", key=header[0].count)
    rows = csv.reader(io.StringIO(text[header.start() :], newline=""), delimiter=separator, strict=True)
    try:
        columns = [column.strip().lower() for column in next(rows)]
        for row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells[len(columns) :]):
                raise DataError(path, "has more cells than the header has columns", above + rows.line_num)
            if any(cells):
                yield above + rows.line_num, dict(zip(columns, cells, strict=False))
    except csv.Error as error:
        raise DataError(
            path, f"is not a valid table ({error}); check its quotes", above + rows.line_num
        ) from error
