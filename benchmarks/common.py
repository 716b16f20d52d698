"""The data sets that the benchmarks read, and how they print."""

import gzip
import json
import os
from pathlib import Path
from typing import NamedTuple

from annai.corpora import Example
from annai.corpora.tables import read_rows

DATA = Path(os.environ["ANNAI_DATA"]) / "data" / "nlu" if os.environ.get("ANNAI_DATA") else None


class Row(NamedTuple):
    text: str
    intent: str
    queries: list[str]


def own(name):
    """A model-written set in benchmarks/data."""
    rows = []
    for _, row in read_rows(Path(__file__).parent / "data" / f"{name}.tsv", "intent"):
        example = Example.from_markup(row["markup"], row["intent"])
        rows.append(Row(example.text, example.intent, [example.text[s.start : s.end] for s in example.spans]))
    return rows


def external(name, split):
    """A set under ANNAI_DATA; empty without it."""
    if DATA is None:
        return []
    path = next((DATA / name).glob(f"{split}.jsonl*"))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [Row(row["text"], row["intent"], row.get("queries", [])) for row in map(json.loads, lines)]


def report(measure, figure, target=""):
    print(f"{measure:<66}{figure:>22}  {target}", flush=True)
