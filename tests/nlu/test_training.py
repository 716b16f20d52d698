"""Training on users' own data, through the Python API."""

from dataclasses import replace
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from annai import nlu
from annai.corpora import Dataset, Entry, Example, Span, read_dataset
from annai.errors import DataError, InputError

NOW = datetime(2025, 4, 1, 9, 30, tzinfo=timezone(timedelta(hours=9)))

PROJECT = """\
nlu:
- intent: ticket
  examples: |
    - [東京]{"entity": "city", "role": "from"}から[大阪]{"entity": "city", "role": "to"}まで
    - [仙台]{"entity": "city", "role": "from"}から[福岡]{"entity": "city", "role": "to"}までの切符
    - [大阪]{"entity": "city", "role": "to"}まで[2枚](count)
    - [福岡]{"entity": "city", "role": "from"}から[三枚](count)お願い
    - [なにわ]{"entity": "city", "role": "to", "value": "大阪"}までの切符
- intent: remind
  examples: |
    - [7時](time)に知らせて
    - [明日](date)の[10時半](time)に知らせて
    - [金曜日](date)にリマインドして
    - 今夜[9時](time)にリマインド
- intent: order_status
  examples: |
    - 注文の状況を教えて
    - 注文はいつ届く
    - 荷物はどこ
- intent: weather
  examples: |
    - 天気を教えて
    - 今日の天気は
    - 雨は降る
- lookup: place
  examples: |
    - 那覇
    - 函館
- synonym: 那覇
  examples: |
    - ナーファ
- regex: order_id
  examples: |
    - '[a-z]{2}-\\d{4}'
""".replace("'", "")


def examples_of(**lines):
    return [Example.from_markup(line, intent) for intent, own in lines.items() for line in own]


def slots(model, text):
    return [(each.entity, each.value) for each in model.parse(text, now=NOW).entities]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    path = tmp_path_factory.mktemp("project") / "nlu.yml"
    path.write_text(PROJECT, "utf-8")
    return read_dataset(path)


@pytest.fixture(scope="module")
def bot(dataset):
    return nlu.train(dataset)


def test_roles_follow_the_particles(bot):
    entities = bot.parse("名古屋から広島まで").as_json()["entities"]
    assert [(each["value"], each["role"]) for each in entities] == [("名古屋", "from"), ("広島", "to")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("那覇の天気", [("place", "那覇")]),
        ("ナーファの天気", [("place", "那覇")]),
        ("注文AB-1234はいつ届く", [("order_id", "AB-1234")]),
        ("なにわまでの切符", [("city", "大阪")]),
        ("大阪まで十二枚", [("city", "大阪"), ("count", 12)]),
        ("今夜8時に知らせて", [("time", "2025-04-01T20:00:00+09:00")]),
        ("明日の6時に知らせて", [("date", "2025-04-02"), ("time", "2025-04-02T06:00:00+09:00")]),
    ],
)
def test_values(bot, text, expected):
    assert slots(bot, text) == expected


def test_measures_that_no_example_labels_are_reported_on_request(bot, dataset):
    text = "5キロ先の天気"
    assert slots(bot, text) == []
    assert slots(nlu.train(dataset, settings=nlu.Settings(measures=True)), text) == [("distance", 5000)]


def test_lookups_change_without_training(bot, tmp_path):
    changed = bot.with_lookups([Entry("place", "那覇"), Entry("place", "稚内", ("わっかない",))])
    changed.save(tmp_path / "model")
    loaded = nlu.Model.load(tmp_path / "model")
    assert slots(loaded, "わっかないの天気") == [("place", "稚内")]
    assert slots(loaded, "ナーファの天気") == [("place", "那覇")]
    assert slots(loaded, "函館の天気") == []
    assert slots(bot, "函館の天気") == [("place", "函館")]
    assert loaded.id == changed.id != bot.id


def test_retraining_keeps_the_settings_and_the_changed_lookups(dataset, tmp_path):
    settings = nlu.Settings(measures=True, rejection=nlu.Rejection(threshold=0.1), seed=4)
    nlu.train(dataset, settings=settings).with_lookups([Entry("place", "稚内")]).save(tmp_path / "model")
    more = replace(dataset, examples=[*dataset.examples, Example("傘は要る", "weather")])
    model = nlu.retrain(nlu.Model.load(tmp_path / "model"), more)
    assert model.settings == settings
    assert slots(model, "稚内の天気") == [("place", "稚内")]
    assert model.parse("傘は要る").intent.name == "weather"


def test_a_label_that_ends_inside_a_token_is_learned():
    model = nlu.train(examples_of(go=["[東京都](area)庁へ", "[大阪](area)へ"], greet=["こんにちは"]))
    assert [(each.start, each.end) for each in model.parse("東京都庁へ").entities] == [(0, 3)]


def test_names_of_one_lookup_can_still_decide_the_intent():
    examples = examples_of(cool=["エアコンつけて", "エアコンお願い"], light=["照明つけて", "照明お願い"])
    model = nlu.train(examples, [Entry("device", "エアコン"), Entry("device", "照明")])
    assert [each.intent.name for each in model.parse_many(["エアコンをオン", "照明をオン"])] == [
        "cool",
        "light",
    ]


def test_english():
    model = nlu.train(
        examples_of(
            play=["play [Hey Jude](song)", "please play [Yesterday](song)", "play [Let It Be](song) now"],
            alarm=[
                "wake me at [seven am](time)",
                "set an alarm for [6:30 pm](time)",
                "alarm at [noon](time)",
            ],
        )
    )
    assert slots(model, "Play Paint It Black") == [("song", "Paint It Black")]
    assert slots(model, "wake me at eight pm") == [("time", "2025-04-01T20:00:00+09:00")]
    assert model.parse("set my alarm").intent.name == "alarm"


def test_spans_alone_train_an_extractor():
    lines = ["[田中](name)さんが来た", "昨日[佐藤](name)さんに会った", "[鈴木](name)さんの本", "雨が降った"]
    model = nlu.train([Example.from_markup(line, "") for line in lines])
    assert model.intents == ()
    assert slots(model, "高橋さんが来た") == [("name", "高橋")]


def test_the_thesaurus_carries_an_intent_to_words_that_no_example_has():
    examples = examples_of(food=["寿司がいい", "ラーメンがいい"], pet=["犬がいい", "猫がいい"])
    ranked = nlu.train(examples).parse_many(["天ぷらがいい", "ハムスターがいい"])
    assert [each.ranking[0].name for each in ranked] == ["food", "pet"]


@pytest.mark.parametrize("name", ["vectors.kv", "vectors.txt", "vectors.bin", "vectors.txt.gz"])
def test_word_vectors_do_so_too_and_are_not_needed_afterwards(tmp_path, name):
    groups = [[f"{stem}{ending}" for ending in "aeiouy"] for stem in ("zorb", "plim")]
    groups[0][-1], groups[1][-1] = "qux", "wev"
    words = [*groups[0], *groups[1], *(f"other{number}" for number in range(400))]
    chance = np.random.default_rng(0)
    matrix = chance.normal(size=(len(words), 20))
    matrix[:12] = np.repeat(chance.normal(size=(2, 20)), 6, axis=0) + matrix[:12] / 100
    vectors, path = KeyedVectors(20), tmp_path / name
    vectors.add_vectors(words, matrix)
    vectors.save(str(path)) if name.endswith(".kv") else vectors.save_word2vec_format(
        str(path), binary="bin" in name
    )
    examples = examples_of(first=groups[0][:-1], second=groups[1][:-1])
    nlu.train(examples, settings=nlu.Settings(vectors=path)).save(tmp_path / "model")
    path.unlink()
    parsed = nlu.Model.load(tmp_path / "model").parse_many(["qux", "wev"])
    assert [each.intent.name for each in parsed] == ["first", "second"]
    assert str(tmp_path) not in (tmp_path / "model" / "model.json").read_text("utf-8")


def test_a_file_that_holds_no_vectors_is_named(dataset, tmp_path):
    (tmp_path / "notes.txt").write_text("These are not vectors.\nNor are these.\n")
    with pytest.raises(DataError, match=r"notes\.txt: cannot be read as word vectors"):
        nlu.train(dataset, settings=nlu.Settings(vectors=tmp_path / "notes.txt"))


def test_the_seed_decides_the_model(bot, dataset):
    assert nlu.train(dataset).id == bot.id != nlu.train(dataset, settings=nlu.Settings(seed=1)).id


@pytest.mark.parametrize("data", ["nlu.yml", [("こんにちは", "greet")]])
def test_anything_but_examples_is_refused(data):
    with pytest.raises(InputError, match="read_dataset"):
        nlu.train(data)


def test_a_span_outside_its_text_is_refused():
    examples = [Example("東京へ", "go", (Span(2, 9, "city"),)), Example("やあ", "greet")]
    with pytest.raises(InputError, match="東京へ"):
        nlu.train(Dataset(examples))


@given(
    st.lists(st.sampled_from(["東京", "から", "まで", "那覇", " ", "８時", "ｶﾞ", "AB-1234", "😀", "枚", "三"]))
)
def test_entities_are_in_order_and_inside_the_text(bot, pieces):
    text = "".join(pieces)
    edges = [edge for each in bot.parse(text).entities for edge in (each.start, each.end)]
    assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
