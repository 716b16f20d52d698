"""The accuracy that a release must reach, on the development set under ANNAI_DATA."""

import json
import os
from pathlib import Path
from statistics import mean

import pytest

QUERIES = {"place", "address", "postal_code", "phone", "line", "facility", "food", "scale"}


@pytest.fixture
def rows():
    root = os.environ.get("ANNAI_DATA")
    path = Path(root or "", "data", "nlu", "carnav-dev", "dev.jsonl")
    if not (root and path.is_file()):
        pytest.skip("ANNAI_DATA does not name a folder that holds data/nlu/carnav-dev/dev.jsonl")
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_targets(rows, agent):
    tasks = {row["intent"] for row in rows} - {"out_of_scope"}
    right, exact, triggered = [], [], []
    for row in rows:
        parsed = agent.model.parse(row["text"])
        if row["intent"] not in tasks:
            triggered.append(parsed.intent.name in tasks)
            continue
        right.append(parsed.intent.name == row["intent"])
        if row.get("queries"):
            found = [row["text"][each.start : each.end] for each in parsed.entities if each.entity in QUERIES]
            exact.append(found == row["queries"])
    assert len(tasks) == 22
    assert mean(right) >= 0.93
    assert mean(exact) >= 0.92
    assert mean(triggered) <= 0.10
