import json

import numpy as np
import pytest

from annai.agent.turn_log import FORMAT_FIELD
from annai.corpora.transcripts import Utterance
from annai.errors import InputError
from annai.topics.salience.graph import salience_graph
from annai.topics.salience.model import BUNDLED
from annai.topics.salience.tracking import EMPTY, mentions_in, remember, saliences


def rows_of(texts, **settings):
    return list(salience_graph(list(map(Utterance, texts)), **settings).rows())


def read(path):
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def test_the_command_finds_each_subject_in_order(annai, meeting, tmp_path):
    (tmp_path / "in.txt").write_text("".join(meeting), "cp932")
    assert annai("topics", "salience", tmp_path / "in.txt", "--out", tmp_path).status == 0
    rows = read(tmp_path / "utterances.jsonl")
    assert [row["text"] for row in rows] == meeting
    assert all(list(row) == ["text", "topics", "salient"] for row in rows)
    assert [sum(row["topics"]) for row in rows] == pytest.approx([1] * len(rows))
    assert [np.argmax(rows[at]["topics"]) for at in (40, 100, 160)] == [0, 1, 2]
    assert set(read(tmp_path / "topics.jsonl")[1]["words"][:4]) == {"学校", "給食", "生徒", "教室"}
    assert rows == rows_of(meeting)


def test_a_turn_log_is_read_past_a_torn_line_and_conversations_stay_apart(annai, tmp_path):
    def turn(conversation, text, reply):
        row = {FORMAT_FIELD: 1, "conversation": conversation, "text": text, "result": {"replies": [reply]}}
        return json.dumps(row)

    lines = [turn("a", "京都へ", "京都ですね"), turn("b", "音量", "はい")[:30], turn("b", "地図", "はい")]
    (tmp_path / "turns.log").write_text("\n".join(lines))
    run = annai(
        "topics", "salience", tmp_path / "turns.log", "--out", tmp_path, "--topics", "2", "--published"
    )
    assert "turns.log:2: cut short" in run.stderr
    rows = read(tmp_path / "utterances.jsonl")
    assert [(row["speaker"], list(row["salient"]), len(row["topics"])) for row in rows] == [
        ("user", ["京都"], 2),
        ("agent", ["京都"], 2),
        ("user", ["地図"], 2),
        ("agent", ["地図"], 2),
    ]


def test_the_command_uses_given_coefficients(annai, tmp_path):
    saved = json.loads(BUNDLED.read_text("utf-8"))
    saved["regressions"] = {name: {"intercept": 0} for name in saved["regressions"]}
    (tmp_path / "model.json").write_text(json.dumps(saved))
    (tmp_path / "in.txt").write_text("ダムです。", "utf-8")
    annai("topics", "salience", tmp_path / "in.txt", "--out", tmp_path, "--model", tmp_path / "model.json")
    assert read(tmp_path / "utterances.jsonl")[0]["salient"] == {"ダム": 0.75}


def test_the_command_and_the_agent_agree(meeting):
    memory = EMPTY
    for row in rows_of(meeting[50:110]):
        memory = remember(memory, mentions_in(row["text"]))
        assert row["salient"] == pytest.approx(saliences(memory), abs=1e-4)


def test_spellings_are_one_word_shown_as_last_written():
    rows = rows_of(["ＥＴＣを使う。", "はい。", "ETCを使う。"])
    assert [list(row["salient"]) for row in rows] == [["ＥＴＣ"], ["ＥＴＣ"], ["ETC"]]


def test_salience_does_not_look_ahead(meeting):
    assert [row["salient"] for row in rows_of(meeting)[:70]] == [
        row["salient"] for row in rows_of(meeting[:70])
    ]


def test_a_sentence_before_any_noun_has_a_mixture_and_no_words():
    first, _ = rows_of(["はい。", "ダムです。"], topics=8)
    assert first["salient"] == {}
    assert sum(first["topics"]) == pytest.approx(1)


def test_a_topic_is_named_by_compounds_and_not_by_their_fragments():
    graph = salience_graph([Utterance("待機児童が減った。")] * 3, topics=1)
    assert graph.topic_words() == [["待機児童"]]


@pytest.mark.parametrize(
    ("text", "topics", "message"), [("はい。", 3, "no nouns"), ("ダム", 0, "from 1 to 8")]
)
def test_what_cannot_be_drawn_is_refused(text, topics, message):
    with pytest.raises(InputError, match=message):
        rows_of([text], topics=topics)
