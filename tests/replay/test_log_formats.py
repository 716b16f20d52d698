"""annai's own log, tables and Rasa's events."""

import gzip
import json
import os
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annai.agent.replay import Outputs, is_regression, replay
from annai.agent.replay.cells import as_text_cell, queries_cell, queries_of, text_of
from annai.agent.replay.times import seconds_of
from annai.agent.turn_log import TurnLog
from annai.errors import DataError


def test_a_logged_chat_replays_exactly(annai, car, tmp_path, home):
    log, profile = tmp_path / "chat.log", tmp_path / "profile.json"
    annai("chat", "--profile", profile, "--log", log, stdin=["自宅を横浜駅に登録して"])
    lines = ["家に帰る", "府中に行きたい", "あとどれくらい", "=拡大\u2028", "自宅を大阪駅に登録して"]
    annai("chat", "--profile", profile, "--at", "35.68,139.76", "--log", log, stdin=lines)
    before = profile.read_bytes()
    summary = replay(log, car)
    assert (summary["conversations"], summary["logged"]["compared"], summary["logged"]["changed"]) == (
        2,
        6,
        0,
    )
    assert summary["logged"]["models"] == {summary["model"]: 6}
    assert summary["labelled"] == 0
    assert os.name == "nt" or log.stat().st_mode & 0o777 == 0o600
    assert profile.read_bytes() == before
    assert not (home / "profile.json").exists()

    log.write_text(log.read_text("utf-8").replace('"intent": "go_home"', '"intent": "mute"'), "utf-8")
    summary = replay(log, car)
    assert [(row["line"], row["logged"]["differs"]) for row in summary["logged"]["rows"]] == [
        (2, ("intent",))
    ]
    assert is_regression(summary)


def test_chat_with_a_model_of_another_domain(annai, small_model):
    assert (
        annai("chat", "--model", small_model, "--json", stdin=["電気をつけて"]).rows[0]["intent"] == "lights"
    )


def test_a_line_torn_anywhere_costs_only_itself(agent, car, tmp_path):
    path = tmp_path / "chat.jsonl"
    turn = agent.turn(agent.start(), "地図を拡大\ud83d")
    TurnLog(path).write("a", turn, model="m")
    line = path.read_bytes()
    for cut in range(1, len(line) - 1, 7):
        path.write_bytes(line + line[:cut])
        summary = replay(path, car)
        assert summary["rows"] == 1
        assert "line 2" in summary["notes"][0]
        TurnLog(path).write("b", turn, model="m")
        assert replay(path, car)["rows"] == 2


def test_the_log_is_not_appended_to_another_file(write_log):
    with pytest.raises(DataError, match="other than an annai log"):
        TurnLog(write_log("text,intent\n", "data.csv"))


TABLE = """time,conversation,text,intent,queries,asr_error
2025/4/1 10:00,a,新横浜,set_destination,新横浜,FALSE
2025/4/1 9:30,b,渋谷のラーメンを探して,search_restaurant,渋谷、ラーメン,
2025/4/1 9:59,a,目的地を設定して,set_destination,,0
2025/4/1 9:40,b,ぬぽげらむ,,,○
"""


@pytest.mark.parametrize(
    "content",
    [
        TABLE.encode(),
        TABLE.replace("\n", "\r\n").encode("cp932"),
        TABLE.replace(",", "\t").replace("○", "はい").encode("utf-16"),
        gzip.compress(TABLE.replace("、", "|").replace("○", "1").encode()),
        TABLE.replace("渋谷、ラーメン", '"[""ラーメン"", ""渋谷""]"').encode(),
        TABLE.replace("time,conversation,text,intent", "日時,会話ID,発話,意図").encode(),
    ],
    ids=range(6),
)
def test_tables_as_they_are_saved(replayed, content):
    assert replayed(content, "log.csv")["types"] == {"1": 3, "2": 0, "3": 0, "4": 0, "5": 0, "6": 1}


def test_newest_first_with_equal_times(replayed):
    turns = [(3, "はい", "cancel_guidance"), (3, "案内を中止", ""), (2, "横浜駅に行く", ""), (1, "拡大", "")]
    rows = [{"conversation": 1, "time": time, "text": text, "intent": intent} for time, text, intent in turns]
    assert replayed(rows)["types"]["1"] == 1


MOMENT = datetime(2025, 4, 13, 21, 5).timestamp()


@pytest.mark.parametrize(
    "written",
    [
        "2025-04-13T21:05:00", "2025/4/13 21:05", "２０２５年４月１３日（日）２１時０５分",
        "令和7年4月13日 午後9時5分",
        "13.04.2025 21:05", "4/13/2025 9:05 PM", "20250413210500", 45760.878472, MOMENT, int(MOMENT * 1000),
    ],
)  # fmt: skip
def test_times(written):
    assert seconds_of(written) == pytest.approx(MOMENT, abs=1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("text,asr_error\n拡大,maybe\n", "log.csv:2: asr_error is 'maybe'"),
        ("text,time,conversation\n拡大,01/02/2025,a\n", "log.csv:2: .*either way round"),
        ("text,time,conversation\n拡大,soon,a\n", "log.csv:2: the time 'soon'"),
        ("text,intent,queries\n拡大,zoom_in,[横浜\n", "log.csv:2: the queries"),
        ("text,lat,lon\n拡大,139.7,35.6\n", "log.csv:2: the position"),
        ("text\n", "no messages"),
        ('{"words": "拡大"}\n', 'log.csv:1: the row has no "text"'),
        ('{"annai_log": 2, "text": "拡大"}\n', "log.csv:1: has format 2"),
        ('{"sender_id": "a", "events": null}', "include_events=ALL"),
    ],
)
def test_faults_name_their_line(replayed, content, message):
    with pytest.raises(DataError, match=message):
        replayed(content, "log.csv")


def test_an_output_never_replaces_the_log(replayed, tmp_path):
    with pytest.raises(DataError, match="named twice"):
        replayed([{"text": "拡大"}], outputs=Outputs(rows=tmp_path / "log.jsonl"))


def said(time, text, intent, **metadata):
    parsed = {"intent": {"name": intent, "confidence": 0.9}, "entities": []}
    return {"event": "user", "timestamp": time, "text": text, "parse_data": parsed, "metadata": metadata}


EVENTS = [
    {"event": "session_started", "timestamp": 1.0},
    said(2.0, "横浜駅に行きたい", "set_destination"),
    {"event": "bot", "timestamp": 2.1, "text": "はい"},
    said(3.0, "案内を中止して", "stop"),
    said(4.0, "EXTERNAL: remind", "remind", is_external=True),
    said(5.0, "/restart", "restart"),
    {"event": "restart", "timestamp": 5.1},
    said(6.0, "はい", "affirm"),
]
TRACKER = {"sender_id": "a", "slots": {}, "events": EVENTS}


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(TRACKER, indent=2),
        json.dumps([TRACKER]),
        json.dumps({"tracker": TRACKER, "messages": []}),
        [{"sender_id": "a", **event} for event in EVENTS],
    ],
    ids=["tracker", "trackers", "wrapped", "broker"],
)
def test_rasa(replayed, content):
    summary = replayed(content, "rasa_event.log")
    assert summary["intents"] == {"set_destination": 1, "cancel_guidance": 1, "affirm": 1}
    assert (summary["conversations"], summary["labelled"], summary["logged"]["changed"]) == (2, 0, 1)
    assert "Did not score 2" in summary["notes"][0]


@given(st.lists(st.text("横浜a1 ,|/[]'\"=-、", min_size=1).filter(lambda text: text == text.strip())))
def test_queries_survive_a_cell(queries):
    assert queries_of({"queries": as_text_cell(queries_cell(queries))}, "") == tuple(queries)


@given(st.text("=+-@' a＝\t"))
def test_a_cell_is_never_a_formula_and_reads_back(text):
    assert not as_text_cell(text).lstrip().startswith(tuple("=+-@＝"))
    assert text_of(as_text_cell(text)) == text
