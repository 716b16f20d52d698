import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annai.corpora.transcripts import (
    LONGEST_SENTENCE,
    MAX_CHARACTERS,
    MAX_SENTENCES,
    read_transcript,
    split_sentences,
)
from annai.errors import DataError

SAID = [("議長", "ダムを議論します。"), ("議長", "意見はありますか？"), ("委員", "堤防が先です。")]
FORMS = {
    "talk.txt": "議長：ダムを議論します。\n\n議長: 意見はありますか？\n委員：堤防が先です。\n",
    "talk.csv": "発言者,発言\n議長,ダムを議論します。意見はありますか？\n委員,堤防が先です。\n",
    "excel.txt": "Speaker\tText\r\n議長\tダムを議論します。意見はありますか？\r\n委員\t堤防が先です。\r\n",
    "talk.jsonl": "".join(json.dumps({"speaker": who, "text": text}) + "\n" for who, text in SAID),
    "meeting.json": json.dumps({"utterances": [{"speaker": who, "text": text} for who, text in SAID]}),
    "talk.vtt": "WEBVTT\n\nNOTE 下書き\n\nopening\n00:01.000 --> 00:02.000 align:start\n<v 議長>ダムを\n\n"
    "00:02.000 --> 00:03.000\n<v 議長><ruby>議論<rt>ぎろん</rt></ruby>します。\n\n"
    "00:04.000 --> 00:05.000\n<v 議長>意見は\nありますか？</v>\n<v 委員>堤防が先です。\n",
    "talk.srt": "1\n00:00:01,000 --> 00:00:02,000\n議長：<i>ダム</i>を議論します。\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\n議長：意見はありますか？\n\n"
    "3\n00:00:05,000 --> 00:00:06,000\n委員：堤防が先です。\n",
}


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_transcript(tmp_path / name, **options)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_sentences(read, name, encoding):
    content = FORMS[name].encode(encoding)
    for sentences in (read(name, content), read(f"{name}.gz", gzip.compress(content)), read("bare", content)):
        assert [(each.speaker, each.text) for each in sentences] == SAID


@pytest.mark.parametrize(
    "sentences",
    [
        ["「行こう。」と言った。", "本当？！", "はい"],
        ["**大事です。**"],
        ["幅は３．５メートル．", "狭い．"],
        ["Mr. Chair, it costs 2.5 euros.", " Really?", " See http://a.example/?q=1 first."],
    ],
)
def test_sentences_end_at_stops_but_not_inside_quotations_or_numbers(sentences):
    assert list(split_sentences("".join(sentences))) == [each.strip() for each in sentences]


@given(st.lists(st.sampled_from([*"「」（）。！?.．A1 、\n\r", "語" * 700]), max_size=20).map("".join))
def test_splitting_loses_only_space(text):
    sentences = list(split_sentences(text))
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(0 < len(each) <= LONGEST_SENTENCE for each in sentences)


def test_prose_is_taken_neither_for_a_table_nor_for_speakers(read):
    lines = ["Text, or speech", "内容", "注意：雨です。", "#1 は 10:30 に始まる。"]
    assert [(each.speaker, each.text) for each in read("a.txt", "\n".join(lines))] == [
        ("", each) for each in lines
    ]


def test_each_cue_without_stops_is_a_sentence_with_its_time(read):
    cues = "WEBVTT\n\n00:01.000 --> 00:02.000\nthe R&amp;D\nbudget\n\n01:05.500 --> 01:06.000\n次の議題\n"
    assert [(each.text, each.time) for each in read("a.vtt", cues)] == [
        ("the R&D budget", "00:00:01"),
        ("次の議題", "00:01:05"),
    ]


def test_exported_conversations_are_untangled_and_include_the_replies(read):
    rows = [
        {"conversation": "a", "user": None, "turns": 2, "state": {}},
        {
            "conversation": "a",
            "text": "駅へ",
            "time": 1.8e9,
            "messages": [{"text": "どの駅？"}, {"image": "x"}],
        },
        {"conversation": "b", "text": "帰る", "replies": []},
        {"conversation": "a", "text": "/remind", "triggered": True, "messages": [{"text": "休憩です"}]},
    ]
    sentences = read("export.jsonl", "\n".join(map(json.dumps, rows)))
    assert [(each.conversation, each.speaker, each.text) for each in sentences] == [
        ("a", "user", "駅へ"),
        ("a", "agent", "どの駅？"),
        ("a", "agent", "休憩です"),
        ("b", "user", "帰る"),
    ]
    assert sentences[0].time == "2027-01-15T08:00:00+00:00"


def test_the_text_column_can_be_named(read):
    assert read("a.csv", "who,Said\n甲,ダムです。", text_column="said")[0].text == "ダムです。"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "a.txt: holds no sentences"),
        ("a.txt", b"\0\1\2", "is not text"),
        ("a.csv", "who,said\n甲,ダム", "a column called text"),
        ("a.txt", 'speaker\ttext\n甲\t"ダム"です\n', "a.txt:2: is not a valid table"),
        ("a.jsonl", '{"text": "ダム"}\n{"said": "川"}', "a.jsonl:2: has no text"),
        ("a.jsonl", '{"text": ["ダム"]}', "a.jsonl:1: the text must be a string"),
        ("a.vtt", "ダムです。", "is not valid WebVTT"),
        ("a.vtt", "WEBVTT\n\n00:0x.000 --> 00:02.000\nダム\n", "a.vtt:3: is not a cue"),
        ("a.txt", "川。\n" * (MAX_SENTENCES + 1), "over the limit"),
        ("a.txt", "a" * (MAX_CHARACTERS + 1), "over the limit"),
    ],
    ids=range(10),
)
def test_faults_are_named(read, name, content, message):
    with pytest.raises(DataError, match=message):
        read(name, content)
