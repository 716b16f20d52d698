"""A large file as blocks of whole lines, which can be parsed apart from each other."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import polars as pl

from annai.corpora.files import MAX_RECORD_LENGTH, decode, encoding_of
from annai.errors import DataError

_PIECES_IN_BLOCK = 144
_SAMPLED_RUNS = 2000
_BEYOND_ASCII = re.compile(rb"[\x80-\xff][\x40-\xff]*")
_LINES_IN_CELL = 50


def line_blocks(path: Path, pieces: Iterator[bytes]) -> Iterator[bytes]:
    """UTF-8, with a line feed after every line. Bytes that are not text become U+FFFD."""
    head = next(pieces, b"")
    pieces = chain([head.removeprefix(codecs.BOM_UTF8)], pieces)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        pieces = map(str.encode, decode(path, pieces))
    if b"\r" in head and b"\n" not in head:
        pieces = (piece.replace(b"\r", b"\n") for piece in pieces)
    rest = b""
    while batch := list(islice(pieces, _PIECES_IN_BLOCK)):
        batch[-1], feed, unfinished = batch[-1].rpartition(b"\n")
        if feed:
            yield _as_utf8(b"".join([rest, *batch, feed]))
            rest = unfinished
        else:
            block, feed, rest = b"".join([rest, *batch, unfinished]).rpartition(b"\n")
            if feed:
                yield _as_utf8(block + feed)
        if len(rest) > MAX_RECORD_LENGTH:
            raise DataError(path, f"has a line of over {MAX_RECORD_LENGTH:,} bytes; give one request a line")
    if rest:
        yield _as_utf8(rest + b"\n")


def whole_cells(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The blocks, cut again so that none ends inside a quoted cell of several lines."""
    rest = b""
    for block in blocks:
        block = rest + block
        end = len(block)
        if b'"' in block and block.count(b'"') % 2:
            start = end
            for _ in range(_LINES_IN_CELL):
                start = block.rfind(b"\n", 0, max(start - 1, 0)) + 1
                if block.count(b'"', start) % 2:
                    end = start
                    break
        rest = block[end:]
        if end:
            yield block[:end]
    if rest:
        yield rest


def lines_of(block: bytes) -> pl.DataFrame:
    """`line`, counted from 0, and `text`."""
    return (
        pl.Series("text", [block[:-1].decode()]).str.split("\n").explode().to_frame().with_row_index("line")
    )


def _as_utf8(block: bytes) -> bytes:
    with suppress(UnicodeDecodeError):
        if block.isascii() or block.decode():
            return block
    sample = b" ".join([b"", *(run[0] for run in islice(_BEYOND_ASCII.finditer(block), _SAMPLED_RUNS))])
    return block.decode(encoding_of(sample) or "utf_8", "replace").encode()
