"""Standard input and output, in whatever encoding they come."""

import io
import json
import sys
from collections.abc import Iterator, Mapping
from typing import Any, TextIO, cast

from annai.corpora.files import encoding_of
from annai.nlu import MAX_TEXT_LENGTH

_SAMPLE_BYTES = 1 << 16


def input_lines() -> Iterator[str]:
    """Each line as soon as it arrives. One past the length limit is cut to just over it."""
    stream: TextIO = sys.stdin
    if stream is None:
        return
    raw = io.BufferedReader(cast(io.RawIOBase, io.FileIO(stream.fileno(), closefd=False)), _SAMPLE_BYTES)
    encoding = encoding_of(_whole_lines(raw.peek())) or "utf-8"
    text = io.TextIOWrapper(raw, encoding, errors="replace", newline="\n")
    while line := text.readline(MAX_TEXT_LENGTH + 3):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(_SAMPLE_BYTES)
        yield line.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")


def _whole_lines(sample: bytes) -> bytes:
    """A sample may end in the middle of a character. A line of UTF-16 ends in two bytes."""
    lines, newline, _ = sample.rpartition(b"\n\0" if b"\n\0" in sample else b"\n")
    return lines + newline or sample


def write(stream: TextIO, text: str) -> None:
    """Write a line, escaping what the stream's encoding cannot hold."""
    stream.write(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding) + "\n")
    stream.flush()


def write_json(stream: TextIO, row: Mapping[str, Any]) -> None:
    is_utf8 = stream.encoding.lower().replace("-", "") == "utf8"
    line = json.dumps(row, ensure_ascii=not is_utf8, default=str)
    # Python's splitlines, among others, takes these for the end of a line.
    write(stream, line.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085"))


def complain(message: str) -> None:
    write(sys.stderr, f"annai: {message}")
