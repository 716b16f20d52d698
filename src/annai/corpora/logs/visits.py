"""A log of any format as parts, each of which gives checked visits wherever it is sent."""

import re
from collections.abc import Callable, Iterator
from datetime import tzinfo
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from annai.corpora.files import read_blocks
from annai.corpora.logs.access import access_parser
from annai.corpora.logs.blocks import line_blocks, whole_cells
from annai.corpora.logs.clock import milliseconds
from annai.corpora.logs.histories import SQLITE_SIGNATURE, history_frames
from annai.corpora.logs.tabular import row_frames, text_layout
from annai.corpora.tables import ZIP_SIGNATURE
from annai.corpora.times import time_of
from annai.errors import DataError, InputError

MAX_SAMPLES = 20
_SAMPLE_LENGTH = 100
_FIELDS = ("user", "time", "url")
_ARRAY_START = re.compile(rb'\s*\[\s*\{\s*"')


class Malformed(NamedTuple):
    path: Path
    line: int
    problem: str
    shape: str
    """The line with x for each letter and 9 for each digit: any part of a broken line may be a secret."""


class Visits(NamedTuple):
    names: list[str]
    users: NDArray[Any]
    """Indices into `names`."""
    times: NDArray[np.int64]
    """Milliseconds since 1970."""
    urls: pl.Series
    malformed: int
    samples: list[Malformed]
    challenges: int
    """Requests that were answered with a demand for credentials, and are left out."""
    lines: int


class Part(NamedTuple):
    path: Path
    first_line: int | None
    """None where the part follows on from the one before."""
    frame: Callable[[], pl.DataFrame]
    """`line` from 0, and `user`, `time` and `url` as text. It may add `text`, `problem`, `is_challenge`."""

    def visits(self, zone: tzinfo) -> Visits:
        """The samples' lines count from 0, at the start of the part."""
        frame = self.frame()
        nothing = pl.lit(None, pl.String)
        absent = {"text": nothing, "problem": nothing, "is_challenge": pl.lit(False)}
        frame = frame.with_columns(
            pl.col("user").str.strip_chars(),
            ms=milliseconds(frame["time"], zone),
            **{name: value for name, value in absent.items() if name not in frame.columns},
        )
        user = pl.col("user")
        is_whole = pl.col("problem").is_null() & pl.col("ms").is_not_null() & (pl.col("url") != "")
        is_whole &= (user != "") & ~user.str.contains("\ufffd", literal=True)
        whole = frame.select(is_whole.fill_null(False)).to_series()
        text = pl.coalesce("text", pl.concat_str(*_FIELDS, separator=" ", ignore_nulls=True))
        faulty = frame.filter(~whole).with_columns(text=text)
        faulty = faulty.filter(pl.col("text").str.contains(r"^\s*#|^[\s,;|\x22]*$").not_())
        kept = frame.select("user", "ms", "url").filter(whole & ~frame["is_challenge"])
        names = kept["user"].unique().sort()
        return Visits(
            names.to_list(),
            kept["user"].cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int32),
            kept["ms"].to_numpy(),
            kept["url"],
            len(faulty),
            [
                Malformed(self.path, row["line"], _problem(row, zone), _shape(row["text"]))
                for row in faulty.head(MAX_SAMPLES).iter_rows(named=True)
            ],
            int(whole.sum()) - len(kept),
            frame["line"][-1] + 1,
        )


def log_parts(path: Path) -> Iterator[Part]:
    """The format is told from the content, never from the name."""
    pieces = read_blocks(path)
    head = next(pieces, b"")
    pieces = chain([head], pieces)
    if head.startswith(SQLITE_SIGNATURE):
        for number, frame in enumerate(history_frames(path, pieces)):
            yield Part(path, None if number else 1, partial(pl.DataFrame, frame))
        return
    blocks = line_blocks(path, pieces)
    first = b"" if head.startswith(ZIP_SIGNATURE) else next(blocks, b"\n")
    if not first or _ARRAY_START.match(first):
        yield from (Part(path, 1, partial(pl.DataFrame, frame)) for frame in row_frames(path))
        return
    if parse := access_parser(first):
        skipped, blocks = 0, chain([first], blocks)
    elif layout := text_layout(path, first):
        parse, skipped = layout
        blocks = chain([first.split(b"\n", skipped)[-1]], blocks)
        blocks = whole_cells(blocks) if skipped else blocks
    elif first.isspace():  # a log that has just been rotated
        return
    else:
        raise DataError(
            path,
            "is not a Squid, Apache or nginx log or a browser's history, and has no header row; "
            "give a table the columns user, time and url",
        )
    for number, block in enumerate(blocks):
        yield Part(path, None if number else skipped + 1, partial(parse, block))


def _problem(row: dict[str, Any], zone: tzinfo) -> str:
    if row["problem"]:
        return str(row["problem"])
    if missing := [field for field in _FIELDS if not (row[field] or "").strip()]:
        return f"has no {' or '.join(missing)}"
    time = row["time"].strip()
    try:
        time_of(time, zone)
    except InputError as error:
        return re.sub(r"""['"].*['"]""", lambda _: repr(_shape(time)), str(error), flags=re.DOTALL)
    return "holds bytes that are not text; save the file as UTF-8"


def _shape(text: str) -> str:
    start, mark, _ = text.strip()[:_SAMPLE_LENGTH].partition("?")
    shape = re.sub(r"[^\d\s:/.,;|\[\]{}\"+-]", "x", re.sub(r"\d", "9", start))
    return shape + "…" * bool(mark or len(text) > _SAMPLE_LENGTH)
