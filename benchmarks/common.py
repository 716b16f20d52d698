"""The data sets that the benchmarks read, and how they measure and print."""

import gzip
import json
import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from annai.corpora import Example
from annai.corpora.tables import read_rows

DATA = Path(os.environ["ANNAI_DATA"]).resolve() / "data" / "nlu" if os.environ.get("ANNAI_DATA") else None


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


def rows_of(name, split):
    return json_lines(next((DATA / name).glob(f"{split}.jsonl*")))


def topic_file(name, file="docs.jsonl.gz"):
    return DATA.parent / "topics" / name / file


def json_lines(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def external(name, split):
    """A set under ANNAI_DATA; empty without it."""
    rows = rows_of(name, split) if DATA else []
    return [Row(row["text"], row["intent"], row.get("queries", [])) for row in rows]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measured(*command, cwd=None):
    """What a command and its children take. Needs Linux."""
    start, before, peak = time.perf_counter(), os.times(), 0
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, cwd=cwd)
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.1)
        if process.returncode:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read().decode(errors='replace')[-2000:]}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(time.perf_counter() - start, cpu, peak)


def megabytes(pid):
    """Of a process and its children, with shared pages counted once."""
    with suppress(OSError, IndexError):
        own_share = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return own_share + sum(map(megabytes, children))
    return 0


def report(measure, figure, target=""):
    print(f"{measure:<66}{figure:>22}  {target}", flush=True)
