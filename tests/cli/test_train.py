"""`annai train`, `annai evaluate` and `annai lookups`."""

import json

import pytest

from annai.corpora import write_examples

TABLE = "発話,意図\n天気を教えて,天気\n[金沢](place)の天気,天気\n電気をつけて,照明\n明かりをつけて,照明\n"


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def data(tmp_path_factory, examples):
    path = tmp_path_factory.mktemp("data") / "examples.jsonl"
    write_examples(path, examples)
    return path


@pytest.fixture(scope="module")
def trained(annai, data):
    run = annai("train", data, "--out", data.with_name("model"), PYTHONHASHSEED=1)
    assert (run.status, run.stdout) == (0, b"")
    assert "[4/4]" in run.stderr
    return data.with_name("model")


def test_training_again_saves_the_same_bytes(annai, data, trained, tmp_path):
    annai("train", data, "--out", tmp_path / "again", PYTHONHASHSEED=2)
    assert files_of(tmp_path / "again") == files_of(trained)


def test_encoding_and_locale_do_not_change_the_model(annai, tmp_path):
    for encoding, locale in [("utf-8", "C"), ("cp932", "C.UTF-8")]:
        (tmp_path / f"{encoding}.csv").write_bytes(TABLE.encode(encoding))
        variables = {"LC_ALL": locale, "PYTHONUTF8": 0, "PYTHONCOERCECLOCALE": 0}
        assert (
            annai("train", tmp_path / f"{encoding}.csv", "--out", tmp_path / encoding, **variables).status
            == 0
        )
    assert files_of(tmp_path / "utf-8") == files_of(tmp_path / "cp932")


def test_conflicts_are_reported_with_their_lines(annai, tmp_path):
    (tmp_path / "nlu.csv").write_text(TABLE + "電気を つけて,天気\n", "utf-8")
    run = annai("train", tmp_path / "nlu.csv", "--out", tmp_path / "model")
    assert run.status == 0
    assert "nlu.csv:4: 照明" in run.stderr
    assert "nlu.csv:6: 天気" in run.stderr


def test_a_fault_names_its_line_and_leaves_the_old_model(annai, trained, tmp_path):
    before = files_of(trained)
    (tmp_path / "nlu.csv").write_text(TABLE + "こんにちは,\n", "utf-8")
    run = annai("train", tmp_path / "nlu.csv", "--out", trained)
    assert run.status == 1
    assert "nlu.csv:6: the intent is missing" in run.stderr
    assert files_of(trained) == before


def test_a_folder_of_other_files_is_refused_before_training(annai, data):
    run = annai("train", data, "--out", data.parent)
    assert run.status == 1
    assert "something other than a model" in run.stderr
    assert "Training" not in run.stderr


def test_lookups_are_given_and_replaced(annai, data, tmp_path):
    def found(text):
        return [
            each["value"]
            for each in annai("parse", "--model", model, text).rows[0]["entities"]
            if each["entity"] == "room"
        ]

    model, lookup = tmp_path / "model", tmp_path / "room.txt"
    lookup.write_text("書斎\n", "utf-8")
    annai("train", data, "--lookup", lookup, "--out", model)
    assert found("書斎と納戸の電気をつけて") == ["書斎"]
    lookup.write_text("納戸\n", "utf-8")
    assert annai("lookups", lookup, "--model", model).status == 0
    assert found("書斎と納戸の電気をつけて") == ["納戸"]
    assert (
        "rooms is a new entity"
        in annai("lookups", lookup.rename(tmp_path / "rooms.txt"), "--model", model).stderr
    )


def test_the_clock_can_be_given(annai):
    (row,) = annai("parse", "--now", "2025-04-01T09:30-07:00", "今夜8時に知らせて").rows
    assert [each["value"] for each in row["entities"]] == ["2025-04-01T20:00:00-07:00"]


def test_evaluation_prints_figures_and_errors(annai, trained, tmp_path):
    (tmp_path / "test.csv").write_text(
        "text,intent\n[大阪](place)へ行く,travel\n電気をつけて,greet\n", "utf-8"
    )
    (result,) = annai("evaluate", tmp_path / "test.csv", "--model", trained, "--json").rows
    assert (result["intent_accuracy"], result["slot_f1"], result["exact_match"]) == (0.5, 1, 0.5)
    assert result["errors"][0]["source"].endswith("test.csv:3")
    text = annai("evaluate", tmp_path / "test.csv", "--model", trained).text
    assert "greet taken for lights" in text
    assert "50.0%" in text


def test_evaluation_takes_the_test_rows_of_split_data(annai, trained, tmp_path):
    def count(*partitions, options=()):
        rows = [
            {"utt": "やあ", "annot_utt": "やあ", "intent": "greet", "partition": name} for name in partitions
        ]
        (tmp_path / "ja-JP.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        return annai("evaluate", tmp_path / "ja-JP.jsonl", "--model", trained, "--json", *options).rows[0][
            "examples"
        ]

    assert count("train", "train", "dev", "dev", "test") == 1
    assert count("train", "dev", "dev") == 2
    assert count("train", "train", "test", options=["--partition", "train"]) == 2


def test_cross_validation(annai, data, examples):
    (result,) = annai("evaluate", data, "--folds", "3", "--json").rows
    assert result["examples"] == len(examples)
    assert 0.6 < result["intent_accuracy"] < 1


def test_the_ablation_has_twelve_rows_and_categories_help(annai, tmp_path):
    # Only a word's category tells the intents apart.
    names = {
        "food": "寿司 蕎麦 饂飩 餃子 炒飯 焼肉 刺身 雑炊",
        "shop": "本屋 花屋 酒屋 薬局 銀行 床屋 質屋 米屋",
    }
    rows = [f"{name}を探して,{intent}" for intent, own in names.items() for name in own.split()]
    (tmp_path / "nlu.csv").write_text("\n".join(["text,intent", *rows]), "utf-8")
    for intent, own in names.items():
        (tmp_path / f"{intent}.csv").write_text("\n".join(["name", *own.split()]), "utf-8")
    table = annai("evaluate", tmp_path, "--ablation", "--json").rows[0]["ablation"]
    assert len({(row["bigram_selection"], row["categories"], row["k"]) for row in table}) == 12
    assert all((row["accuracy"] == 1) == row["categories"] for row in table)


def test_the_search_trains_with_what_it_chose(annai, data, tmp_path):
    run = annai("train", data, "--search", "--out", tmp_path / "model")
    settings = json.loads((tmp_path / "model" / "model.json").read_text("utf-8"))["settings"]
    chosen = next(line for line in run.stderr.splitlines() if line.startswith("Chosen"))
    assert f"k={settings['features']['decay']:g}," in chosen
    assert f"{settings['max_features']:,} features, C={settings['cost']:g}" in chosen


def test_the_current_folder_is_not_replaced(annai, data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = annai("train", data, "--out", ".")
    assert run.status == 1
    assert "current folder" in run.stderr


def test_an_intent_typed_in_another_case_is_the_same_intent(annai, tmp_path):
    (tmp_path / "nlu.csv").write_text(
        "text,intent\nやあ,Greet\nどうも,greet\nおはよう,greet\nまたね,bye\n", "utf-8"
    )
    (tmp_path / "test.csv").write_text("text,intent\nやあ,ＧＲＥＥＴ\n", "utf-8")
    assert "2 intents" in annai("train", tmp_path / "nlu.csv", "--out", tmp_path / "model").stderr
    (result,) = annai("evaluate", tmp_path / "test.csv", "--model", tmp_path / "model", "--json").rows
    assert (result["intent_accuracy"], list(result["intents"])) == (1, ["greet"])
