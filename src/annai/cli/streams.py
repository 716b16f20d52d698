"""Standard input and output, in whatever encoding they come."""

import codecs
import io
import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, TextIO, cast

from annai.corpora.files import encoding_of
from annai.nlu import MAX_TEXT_LENGTH
from annai.storage import one_line

_PROGRESS_EVERY_S = 2
_ROWS_AT_ONCE = 1000
_SAMPLE_BYTES = 1 << 16
_ASCII_LINE = re.compile(rb"([\x00-\x09\x0b-\x7f]*?)\r?\n")


def input_lines() -> Iterator[str]:
    """Each line as soon as it arrives. One past the length limit is cut to just over it."""
    stream: TextIO = sys.stdin
    if stream is None:
        return
    raw = io.BufferedReader(cast(io.RawIOBase, io.FileIO(stream.fileno(), closefd=False)), _SAMPLE_BYTES)
    # ASCII says nothing about the encoding, so the guess waits for the first other line.
    while plain := _ASCII_LINE.match(raw.peek()):
        raw.read(plain.end())
        yield plain[1][: MAX_TEXT_LENGTH + 1].decode()
    text = io.TextIOWrapper(raw, _encoding(raw.peek()), errors="replace", newline="\n")
    while line := text.readline(MAX_TEXT_LENGTH + 3):
        rest = line
        while rest and not rest.endswith("\n"):
            rest = text.readline(_SAMPLE_BYTES)
        yield line.removeprefix("\ufeff").removesuffix("\n").removesuffix("\r")


def _encoding(sample: bytes) -> str:
    """The encoding of a sample, which may end in the middle of a character."""
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    with suppress(UnicodeDecodeError):
        codecs.getincrementaldecoder("utf-8")().decode(sample)
        return "utf-8"
    return encoding_of(sample) or encoding_of(sample[:-1]) or "utf-8"


def write(stream: TextIO, text: str) -> None:
    """Write a line, escaping what the stream's encoding cannot hold."""
    stream.write(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding) + "\n")
    stream.flush()


def write_json(stream: TextIO, row: Mapping[str, Any]) -> None:
    write_json_rows(stream, [row])


def write_json_rows(stream: TextIO, rows: Iterable[Mapping[str, Any]]) -> None:
    is_utf8 = stream.encoding.lower().replace("-", "") == "utf8"
    lines = map(json.JSONEncoder(ensure_ascii=not is_utf8, default=str).encode, rows)
    while batch := list(islice(lines, _ROWS_AT_ONCE)):
        write(stream, one_line("\n".join(batch)))


def complain(message: str) -> None:
    write(sys.stderr, f"annai: {message}")


def progress() -> Callable[[str, int], None]:
    """Shows each new stage, and its count now and then."""
    due, shown = 0.0, ""

    def show(stage: str, count: int) -> None:
        nonlocal due, shown
        if stage != shown or time.monotonic() >= due:
            write(sys.stderr, f"{stage}: {count:,}" if stage == shown else stage)
            due, shown = time.monotonic() + _PROGRESS_EVERY_S, stage

    return show
