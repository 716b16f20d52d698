"""The cells of an xlsx workbook, as text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.styles.numbers import is_datetime
from openpyxl.utils.escape import unescape

from annai.corpora.files import check_expansion
from annai.errors import DataError

_MAX_BYTES = 256_000_000
_ZERO_PADDED = re.compile("0+")


def sheets(path: Path, blocks: Iterable[bytes]) -> Iterator[Iterator[tuple[int, list[str]]]]:
    """For each sheet, its rows with their numbers."""
    data = io.BytesIO()
    for block in blocks:
        data.write(block)
        if data.tell() > _MAX_BYTES:
            raise DataError(path, f"is a workbook of over {_MAX_BYTES:,} bytes; save it as CSV")
    try:
        size = data.tell()
        check_expansion(path, size, sum(part.file_size for part in zipfile.ZipFile(data).infolist()))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            workbook = load_workbook(data, read_only=True, data_only=True, keep_links=False)
    except DataError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise _unreadable(path, error) from error
    for sheet in workbook.worksheets:
        yield _rows(path, sheet)


def _rows(path: Path, sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
    try:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if cells:
                yield number, [_shown(cell) for cell in cells]
    except Exception as error:
        raise _unreadable(path, error) from error


def _shown(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case str():
            return str(unescape(value))
        case bool():
            return str(value).upper()
        case int() | float() if value % 1 == 0:
            width = len(cell.number_format) if _ZERO_PADDED.fullmatch(cell.number_format) else 0
            return str(int(value)).zfill(width)
        case float():
            return f"{value:.15g}"  # Excel's precision
        case datetime() if value.time() == time() and is_datetime(cell.number_format.lower()) == "date":
            return value.date().isoformat()
    return str(value)


def _unreadable(path: Path, error: Exception) -> DataError:
    return DataError(path, f"is not a readable xlsx workbook ({error}); save it again as xlsx or CSV")
