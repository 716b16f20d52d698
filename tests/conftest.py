"""Fixtures for the whole suite. The car model trains once, in a temporary ANNAI_HOME."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from annai import nlu
from annai.agent import load_agent
from annai.corpora import Entry, Example

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("quick")

COMMAND = Path(sysconfig.get_path("scripts"), "annai")

# A small assistant that knows nothing about cars, and trains in a moment.
UTTERANCES = {
    "weather": [
        "[金沢](place)の天気を教えて", "明日の[大阪](place)の天気", "[東京](place)の天気はどう",
        "[京都](place)は晴れるかな", "今日の天気は", "[仙台](place)で雨は降る",
        "週末の[福岡](place)の天気予報", "天気を調べて",
    ],
    "travel": [
        "[大阪](place)へ行く", "[渋谷](place)行きに乗りたい", "[東京](place)から[京都](place)まで",
        "[バス](vehicle)で行く", "[電車](vehicle)で[新宿](place)へ行きたい", "明日[仙台](place)へ行く",
        "[タクシー](vehicle)で行きたい", "[福岡](place)行きの切符", "3番の[大阪](place)行き",
    ],
    "book": [
        "予約して", "席を予約してください", "予約をお願いします", "[新宿](place)で予約して",
        "[大阪](place)で予約したい", "予約を取って", "今夜の予約をしたい",
    ],
    "lights": ["電気をつけて", "明かりをつけて", "照明をつけてください", "電気つけて", "部屋の電気をお願い"],
    "play": [
        "[Hey Jude](song)をかけて", "[Yellow Submarine](song)を再生して", "[ふるさと](song)をかけて",
        "[All You Need Is Love](song)をかけて", "[春よ来い](song)を流して", "[Come Together](song)が聴きたい",
    ],
    "timer": [
        "タイマーを[5分](duration)", "[10分](duration)のタイマー", "タイマーを[30秒](duration)にして",
        "[1時間](duration)測って", "タイマーをかけて",
    ],
    "greet": ["こんにちは", "おはよう", "こんばんは", "やあ", "おはようございます"],
    "affirm": ["はい", "うん", "はい、そうです", "オッケー", "そうです"],
    "deny": ["いいえ", "違う", "違います", "だめ", "いいえ、結構です"],
    "choose": ["一番目", "二番目", "三番目", "最初の", "最後の", "2番目のやつ"],
    "more": ["もう少し", "もっと", "もうちょっと", "あと少し"],
    "repeat": ["もう一度言って", "もう一回言って", "なんて言った", "繰り返して"],
    "nlu_fallback": ["えーと", "あー", "そのー", "ん"],
}  # fmt: skip
PLACES = ["札幌", "京都", "東京", "大阪", "新宿", "渋谷", "那覇", "金沢"]


@pytest.fixture(scope="session")
def examples():
    return [Example.from_markup(line, intent) for intent, lines in UTTERANCES.items() for line in lines]


@pytest.fixture(scope="session")
def entries():
    return [
        *(Entry("place", name) for name in PLACES),
        Entry("place.airport", "関西国際空港", ("関空", "かんくう")),
        Entry("vehicle", "ばす"),
        Entry("vehicle", "電車"),
    ]


@pytest.fixture(scope="session")
def model(examples, entries):
    """The small assistant's model."""
    return nlu.train(examples, entries)


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANNAI_HOME", str(folder))
        yield folder


@pytest.fixture(scope="session")
def agent(home):
    """The car agent."""
    return load_agent()


class Run(NamedTuple):
    status: int
    stdout: bytes
    stderr: str

    @property
    def text(self):
        return self.stdout.decode()

    @property
    def rows(self):
        return [json.loads(line) for line in self.text.splitlines()]


@pytest.fixture(scope="session")
def command():
    return COMMAND


@pytest.fixture(scope="session")
def annai(agent):
    """Runs the command. `stdin` is lines or bytes, and other keywords are environment variables."""

    def run(*arguments, stdin=b"", **variables):
        data = stdin if isinstance(stdin, bytes) else "".join(f"{line}\n" for line in stdin).encode()
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"} | {k: str(v) for k, v in variables.items()}
        done = subprocess.run(
            [COMMAND, *arguments], input=data, capture_output=True, env=environment, timeout=300
        )
        stderr = done.stderr.decode(errors="replace")
        assert "Traceback" not in stderr, stderr
        return Run(done.returncode, done.stdout, stderr)

    return run


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and recordings."""
    if not os.environ.get("ANNAI_DATA"):
        pytest.skip("set ANNAI_DATA")
    return Path(os.environ["ANNAI_DATA"])


@pytest.fixture
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)


@pytest.fixture
def page(browser):
    return browser.new_page()
