import csv
import gzip
import io
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annai.corpora import Dataset, Entry, Example, Span, read_dataset, read_lookup, write_examples
from annai.errors import DataError

quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
KYOTO = Example("京都へ行く", "go", (Span(0, 2, "place"),))
RASA = """\
version: "3.1"
nlu:
- intent: yes
  examples: |
    - はい

    # a note
    - [東京](city)から[なにわ](city:大阪)へ
- intent: faq/ask_name
  metadata: {owner: me}
  examples:
  - text: |
      天気を教えて
    metadata: {mood: calm}
  - text: 007
- synonym: 大阪
  examples: |
    - 浪速
- regex: code
  examples: |
    - [A-Z]\\d{4}
- lookup: city
  examples: |
    - 那覇
"""


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")

    def save(name, content):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def block(*lines, kind="intent"):
    return f"nlu:\n- {kind}: go\n  examples: |\n" + "".join(f"    - {line}\n" for line in lines)


def json_lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def spanned(*extents):
    entities = [{"start": start, "end": end, "entity": "e"} for start, end in extents]
    return json_lines({"text": "東京 駅", "intent": "go", "entities": entities})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_rasa_yaml(save, encoding, newline):
    path = save("nlu.yml", RASA.replace("\n", newline).encode(encoding))
    dataset = read_dataset(path)
    assert dataset == Dataset(
        [
            Example("はい", "yes"),
            Example("東京からなにわへ", "yes", (Span(0, 2, "city"), Span(4, 7, "city", value="大阪"))),
            Example("天気を教えて", "faq/ask_name"),
            Example("007", "faq/ask_name"),
        ],
        [Entry("city", "那覇")],
        {"浪速": "大阪"},
        {"code": [r"[A-Z]\d{4}"]},
    )
    assert [example.source for example in dataset.examples] == [f"{path}:{line}" for line in (5, 8, 13, 15)]


def test_the_locale_does_not_matter_and_heavy_modules_load_late(save):
    script = (
        "import sys, annai.corpora\n"
        "assert not {'yaml', 'openpyxl', 'charset_normalizer'} & set(sys.modules)\n"
        "print(ascii(annai.corpora.read_dataset(sys.argv[1]).examples[2].text))"
    )
    legacy = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output([sys.executable, "-c", script, save("nlu.yml", RASA)], env=legacy)
    assert printed.decode().strip() == ascii("天気を教えて")


@pytest.mark.parametrize(
    ("markup", "text", "spans"),
    [
        (
            '🍣[二人]{"entity": "n", "role": "r", "group": "1", "value": 2}',
            "🍣二人",
            [(1, 3, "n", "r", "1", "2")],
        ),
        ('[京都][{"entity": "a"}, {"entity": "b"}]へ', "京都へ", [(0, 2, "a"), (0, 2, "b")]),
        ("[七時](time:19:00)", "七時", [(0, 2, "time", None, None, "19:00")]),
        ("[重要] [京都](place)へ (笑) [注]（一）", "[重要] 京都へ (笑) [注]（一）", [(5, 7, "place")]),
        ("a[0][1] ] [", "a[0][1] ] [", []),
    ],
)
def test_markup(save, markup, text, spans):
    expected = Example(text, "go", tuple(Span(*span) for span in spans))
    assert read_dataset(save("m.yml", block(markup))).examples == [expected]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "Utterance,Label\n [京都](place)へ行く , go\n"),
        ("a.tsv.gz", gzip.compress("発話\t意図\n[京都](place)へ行く\tgo\n".encode("cp932"))),
        ("a.csv", 'text,intent,entities\n京都へ行く,go,"[{""start"":0,""end"":2,""entity"":""place""}]"\n'),
        ("a.json", '[{"text": "[京都](place)へ行く", "intent": "go"}]'),
        ("a.jsonl", '{"utt": "京都へ行く", "annot_utt": "[place : 京都] へ行く", "intent": "go"}'),
    ],
)
def test_every_format_gives_the_same_example(save, name, content):
    assert read_dataset(save(name, content)).examples == [KYOTO]


def test_offsets_in_a_table_count_leading_spaces(save):
    path = save("a.tsv", 'text\tintent\tentities\n 京都へ\tgo\t[{"start":1,"end":3,"entity":"place"}]\n')
    assert read_dataset(path).examples == [Example(" 京都へ", "go", (Span(1, 3, "place"),))]


def test_old_rasa_json(save):
    data = {
        "common_examples": [{"text": "やあ", "intent": "greet"}],
        "entity_synonyms": [{"value": "大阪", "synonyms": ["浪速"]}],
        "regex_features": [{"name": "zip", "pattern": "[0-9]{7}"}],
        "lookup_tables": [{"name": "city", "elements": ["那覇"]}],
    }
    dataset = read_dataset(save("old.json", json.dumps({"rasa_nlu_data": data}, indent=1)))
    assert dataset == Dataset(
        [Example("やあ", "greet")], [Entry("city", "那覇")], {"浪速": "大阪"}, {"zip": ["[0-9]{7}"]}
    )
    assert dataset.examples[0].source.endswith("old.json:5")


def test_massive_gives_only_the_partition_asked_for(save):
    annotated = "[date : 明日] [song : let it be] をかけて"
    rows = [
        {"partition": "train", "intent": "play", "utt": "明日 let it be をかけて", "annot_utt": annotated},
        {"partition": "test", "intent": "stop", "utt": "止めて", "annot_utt": "止めて"},
    ]
    path = save("ja-JP.jsonl", json_lines(*rows))
    assert [example.spans for example in read_dataset(path).examples] == [
        (Span(0, 2, "date"), Span(3, 12, "song"))
    ]
    assert read_dataset(path, partition="test").examples == [Example("止めて", "stop")]
    with pytest.raises(DataError, match="only in test and train"):
        read_dataset(path, partition="dev")


def test_files_named_after_another_partition_are_left_out_of_a_folder(save):
    folder = save("split/train.csv", "text,intent\nはい,yes\n").parent
    held_out = save("split/test.csv", "text,intent\nいいえ,no\n")
    assert read_dataset(folder).examples == [Example("はい", "yes")]
    assert read_dataset(folder, partition="test") == read_dataset(held_out)


def test_a_rasa_project_gives_only_its_training_data(save):
    project = save("bot/config.yml", "language: ja\n").parent
    save("bot/endpoints.yml", "nlu:\n  url: x\n")
    save("bot/results/report.json", "{}")
    save("bot/tests/nlu.yml", block("held out"))
    save("bot/data/stories.yml", "stories:\n- story: s\n  steps:\n  - intent: go\n")
    save("bot/data/~$open.xlsx", "lock")
    save("bot/data/lookups/place.txt", "那覇\n")
    nlu = save("bot/data/nlu/go.yml", block("[京都](place)へ行く"))
    expected = Dataset([KYOTO], [Entry("place", "那覇")])
    assert read_dataset(project) == read_dataset(project / "data", nlu) == expected


def test_a_corpus_folder(save):
    folder = save("own/word_classes.tsv", "name\twords\nmove\t行く 向かう\n").parent
    utterances = save("own/utterances/go.txt", "# a note\n[京都](place)へ行く\n")
    save("own/dictionaries/place.tsv", "name\treading\n那覇\tなは\n")
    dataset = read_dataset(folder)
    assert dataset == Dataset(
        [KYOTO], [Entry("place", "那覇", ("なは",))], word_classes={"行く": "move", "向かう": "move"}
    )
    assert dataset.examples[0].source == f"{utterances}:2"


@pytest.mark.parametrize(
    ("name", "content", "variants"),
    [
        ("city.txt", "# cities\r\n那覇\r\n\r\n", ()),
        ("city.txt", "name\treading\n那覇\tなは\n".encode("utf-16"), ("なは",)),
        (
            "city.csv.gz",
            gzip.compress("名前,読み,別名\n那覇,なは,那覇市|naha\n".encode()),
            ("なは", "那覇市", "naha"),
        ),
        ("city.jsonl", '{"name": "那覇", "reading": null, "variants": ["naha"]}', ("naha",)),
        ("any.yml", RASA, ()),
    ],
)
def test_lookups(save, name, content, variants):
    assert list(read_lookup(save(name, content))) == [Entry("city", "那覇", variants)]


def test_a_table_of_names_is_a_lookup(save):
    dataset = read_dataset(save("city.csv", "Name,Category\n 那覇 ,x\n"), save("m.yml", block("はい")))
    assert dataset.entries == [Entry("city", "那覇")]


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("f.csv", "text,intent\na,x\n ,x\n", 3, "text is empty"),
        ("f.csv", "text,intent\na,\nb,x\n", 2, "intent is missing"),
        ("f.csv", "text,kind\na,x\n", 2, "column called intent"),
        ("f.csv", "name,words,intent\na,b,x\n", 2, "field called text"),
        ("f.csv", "text,intent\n" + "あ" * 2001 + ",x\n", 2, "longer than 2,000"),
        ("f.csv", "text,intent,entities\na,x,[{'a': 1}]\n", 2, "not a JSON list"),
        ("f.csv", "text,intent,partition\na,x,trian\n", 2, "train, dev or test"),
        ("f.csv", "text,intent\n", None, "no examples"),
        ("f.jsonl", '{"text": "a", "intent": "x"}\n{"text": "b", "intent": null}', 2, "intent is missing"),
        ("f.jsonl", '{"text": "a", "intent": ["x", "y"]}', 1, "single string"),
        ("f.jsonl", '{"utt": "a", "annot_utt": "[s : b]", "intent": "x"}', 1, "does not spell"),
        ("f.jsonl", spanned((0, 5)), 1, "outside the text"),
        ("f.jsonl", spanned((-1, 1)), 1, "outside the text"),
        ("f.jsonl", spanned((2, 0)), 1, "ends before"),
        ("f.jsonl", spanned((2, 3)), 1, "blank"),
        ("f.jsonl", spanned((1, 4), (0, 2)), 1, "overlaps"),
        ("f.jsonl", spanned((0, None)), 1, "whole number"),
        ("f.yml", block("a", "[b](c"), 5, "broken markup"),
        ("f.yml", block("[b]（place）"), 4, "half-width"),
        ("f.yml", block('[b]{"role": "to"}'), 4, "names no entity"),
        ("f.yml", block(""), 4, "text is empty"),
        ("f.yml", block("a", "(", kind="regex"), 5, "does not compile"),
        ("f.yml", block("a", kind="intnet"), 2, "exactly one of the keys"),
        ("f.yml", block("a") + "    b\n", 5, "does not start with -"),
        ("f.yml", block("a").replace("examples", "example"), 3, "example is unknown"),
        ("f.yml", block("a").replace("|", ">"), 3, "joins the examples"),
        ("f.yml", block("[a](b)").replace("|", ""), 4, "not valid YAML"),
        ("f.yml", block("a").removeprefix("nlu:\n"), 1, "top-level key nlu"),
        ("f.yml", block("a") * 2, 5, "given twice"),
        ("f.yml", block("あ", "い\x07"), 5, "control character"),
        ("f.yml", block("a", kind="synonym") + "- {synonym: b, examples: [a]}", 5, "synonym of both"),
        ("f.yml", "nlu: " + "[" * 100 + "]" * 100, 1, "levels deep"),
        ("f.yml", "nlu: " + "[" * 100_000, 1, "nest"),
        ("f.yml", ALIAS_BOMB, 17, "aliases repeat"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_faults_name_their_file_line_and_cause(save, name, content, line, cause):
    path = save(name, content)
    with pytest.raises(DataError, match=cause) as fault:
        read_dataset(path)
    assert (fault.value.path, fault.value.line) == (path, line)


def test_a_missing_file_is_named():
    with pytest.raises(DataError, match=r"absent\.yml: cannot be read"):
        read_dataset(Path("absent.yml"))


def test_conflicts_ignore_width_case_and_spaces():
    intents = [Example("ＯＫ です", "yes"), Example("okです", "fine")]
    spans = [KYOTO, Example(KYOTO.text, "go")]
    agreeing = [Example("a b", "x", (Span(2, 3, "e"),)), Example("AB", "", (Span(1, 2, "e"),))]
    assert Dataset([*intents, *agreeing, *spans]).conflicts() == [intents, spans]


words = st.text('あ漢ｱa1 ,:"(){}🍣', min_size=1, max_size=5).filter(lambda word: word == word.strip())
parts = st.lists(st.tuples(words, st.none() | st.sampled_from(["place", "地名"])), min_size=1, max_size=4)


def example_of(parts, intent="go"):
    text, spans = "", []
    for word, entity in parts:
        if entity:
            spans.append(Span(len(text), len(text) + len(word), entity))
        text += word
    return Example(text, intent, tuple(spans))


@quick
@given(parts, st.sampled_from(["[{}]({})", '[{}]{{"entity": "{}"}}', '[{}][{{"entity": "{}"}}]']))
def test_markup_round_trips_through_yaml_and_tables(save, parts, form):
    markup = "".join(form.format(word, entity) if entity else word for word, entity in parts)
    table = io.StringIO()
    csv.writer(table).writerows([("text", "intent"), (markup, "go")])
    dataset = read_dataset(save("p.yml", block(markup)), save("p.csv", table.getvalue()))
    assert dataset.examples == [example_of(parts)] * 2


@quick
@given(parts)
def test_massive_offsets_survive_the_spaces_around_slots(save, parts):
    annotated = " ".join(f"[{entity} : {word}]" if entity else word for word, entity in parts)
    row = {"utt": example_of(parts).text, "annot_utt": annotated, "intent": "go"}
    assert read_dataset(save("p.jsonl", json_lines(row))).examples == [example_of(parts)]


@quick
@given(parts, st.text(min_size=1).filter(str.strip), st.sampled_from(["out.jsonl", "out.jsonl.gz"]))
def test_written_examples_read_back_equal(save, parts, text, name):
    detailed = Example(" [a](b)\ud83d", "x", (Span(1, 2, "e", "role", "1", "value"),))
    examples = [example_of(parts, ""), Example(text, "any"), detailed]
    path = save(name, "")
    write_examples(path, examples)
    assert read_dataset(path).examples == examples


FRAGMENTS = [
    *'[]{}():,"|>\n あ\0',
    "- ",
    "\n  ",
    "&a ",
    "*a",
    "intent: ",
    "examples: ",
    "text: ",
    '"entity"',
    "1",
]


@quick
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_any_text_gives_a_dataset_or_a_data_error(save, text):
    for name, content in [
        ("x.yml", f"nlu:\n- {text}"),
        ("x.yml", block(text)),
        ("x.csv", f"text,intent\n{text}"),
    ]:
        with suppress(DataError):
            read_dataset(save(name, content))


FIELDS = ["text", "intent", "entities", "entity", "start", "end", "name", "annot_utt", "rasa_nlu_data"]
values = st.recursive(
    st.sampled_from([None, True, 0, 1, 1.5, float("inf"), "", "あ", "[]"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(FIELDS), inner, max_size=3),
    max_leaves=6,
)


@quick
@given(st.dictionaries(st.sampled_from(FIELDS), values))
def test_any_json_gives_a_dataset_or_a_data_error(save, row):
    with suppress(DataError):
        read_dataset(save("x.jsonl", json_lines(row)))
