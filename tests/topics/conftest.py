"""A small corpus with three subjects."""

import json
import random

import pytest

SUBJECTS = {
    "野球": ["投手", "打者", "球場", "監督", "試合", "安打", "盗塁", "捕手", "球団", "三振"],
    "料理": ["野菜", "包丁", "醤油", "味噌", "豆腐", "砂糖", "食材", "鍋", "弁当", "昆布"],
    "鉄道": ["電車", "線路", "切符", "車両", "特急", "改札", "駅員", "運賃", "車掌", "踏切"],
}


@pytest.fixture(scope="session")
def subjects():
    return SUBJECTS


@pytest.fixture(scope="session")
def articles():
    """Every one is signed by the 編集者."""
    draw = random.Random(0)
    return [
        {
            "id": f"{label}{number}",
            "label": label,
            "text": "と".join(draw.sample(words, 6)) + "について。編集者より",
        }
        for number in range(40)
        for label, words in SUBJECTS.items()
    ]


@pytest.fixture
def write_rows(tmp_path):
    def write(rows, name="rows.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def rows_in():
    return lambda path: [json.loads(line) for line in path.read_text("utf-8").splitlines()]
