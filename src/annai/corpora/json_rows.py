"""A stream of JSON objects: one a line, in an array, or simply one after another."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annai.corpora.files import MAX_RECORD_LENGTH
from annai.errors import DataError

_BETWEEN_OBJECTS = re.compile(r"[\s,\[\]\ufeff]*")


def json_rows(path: Path, pieces: Iterator[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with the line that it starts on, and with its own keys in lower case."""
    parse = json.JSONDecoder().raw_decode
    text, position, line, open_arrays = "", 0, 1, 0
    while True:
        if text.startswith("\n{", position):
            position += 1
            line += 1
        else:
            gap = next(_BETWEEN_OBJECTS.finditer(text, position))[0]
            position += len(gap)
            line += gap.count("\n")
            open_arrays += gap.count("[") - gap.count("]")
        try:
            row, end = parse(text, position)
        except json.JSONDecodeError as error:
            # No token spans lines, so only a fault on the last line can be due to text yet to come.
            if text.find("\n", error.pos) < 0 and (longer := _extended(path, text[position:], pieces, line)):
                text, position = longer, 0
                continue
            if position == len(text):
                break
            raise _syntax_fault(path, error, line, line + text.count("\n", position, error.pos)) from error
        except (RecursionError, ValueError) as error:
            raise DataError(path, "is nested too deeply or holds a huge number; simplify it", line) from error
        if not isinstance(row, dict):
            raise DataError(path, 'a row must be a JSON object, such as {"text": "..."}', line)
        yield line, row if "".join(row).islower() else {name.lower(): value for name, value in row.items()}
        line += text.count("\n", position, end)
        position = end
    if open_arrays:
        raise DataError(path, "the JSON array's brackets do not match; is the file complete?", line)


def _extended(path: Path, start: str, pieces: Iterator[str], line: int) -> str | None:
    """The start of an object at twice its length, which keeps parsing it anew linear. None at the end."""
    if len(start) > MAX_RECORD_LENGTH:
        raise DataError(path, f"the object is longer than {MAX_RECORD_LENGTH:,} characters; split it", line)
    following = []
    length = 0
    for piece in pieces:
        following.append(piece)
        length += len(piece)
        if length > min(len(start), MAX_RECORD_LENGTH - len(start)):
            break
    return "".join([start, *following]) if length else None


def _syntax_fault(path: Path, error: json.JSONDecodeError, line: int, noticed: int) -> DataError:
    cause = error.msg.removesuffix(" at") + (f", on line {noticed}" if noticed > line else "")
    return DataError(path, f"is not valid JSON ({cause}); check its quotes, commas and brackets", line)
