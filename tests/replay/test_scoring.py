"""The six types, and comparing two agents."""

import json
import random
import threading

import pytest

from annai.agent.replay import Outputs, Source, is_regression, replay

SIX_TYPES = [
    {"text": "横浜駅に行きたい", "intent": "set_destination", "queries": ["横浜駅"]},
    {"text": "地図を拡大して", "intent": "zoom_out", "queries": []},
    {"text": "横浜駅に行きたい", "intent": "set_destination", "queries": ["川崎駅"]},
    {"text": "横浜駅に行きたい", "intent": "search_cafe", "queries": []},
    {"text": "こんにちは", "intent": "greet"},
    {"text": "音量を上げて", "intent": "order_pizza"},
    {"text": "ぬぽげらむ", "asr_error": True},
    {"text": "家に帰る", "intent": "go_home", "asr_error": True},
    {"text": "近くのコンビニ"},
]


def test_the_command_gives_the_six_types(annai, write_log):
    run = annai("replay", write_log(SIX_TYPES), "--json")
    (summary,) = run.rows
    assert run.status == 0
    assert summary["types"] == {"1": 1, "2": 1, "3": 1, "4": 1, "5": 2, "6": 2}
    assert (summary["rows"], summary["labelled"], summary["task_accuracy"]) == (9, 8, 0.5)
    assert summary["out_of_scope"] == {kind: {"rejected": 1, "triggered": 1} for kind in "56"}
    assert summary["per_task"]["set_destination"]["types"] == {"1": 1, "2": 0, "3": 1, "4": 0}
    assert summary["confusion"]["zoom_out"] == {"zoom_in": 1}
    assert [error["line"] for error in summary["errors"]] == [2, 3, 4, 6, 8]
    assert "Task accuracy 50.0%" in annai("replay", write_log(SIX_TYPES)).text


@pytest.mark.parametrize(
    ("text", "intent", "queries", "kind"),
    [
        ("近くのマクド", "search_facility", ["マクド"], "1"),
        ("近くのマクド", "search_facility", ["マクドナルド"], "1"),
        ("近くのマクド", "search_facility", None, "1"),
        ("近くのマクド", "search_facility", [], "3"),
        ("渋谷でラーメン屋を探して", " Search_Restaurant", ["渋谷"], "3"),
        ("音量を2つ上げて", "volume_up", [], "1"),
        ("スーパーはもういいや、家に帰ろう", "go_home", [], "1"),
        ("はい", "affirm", [], "1"),
        ("あ" * 3000, "go_home", [], "2"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_queries(replayed, text, intent, queries, kind):
    assert replayed([{"text": text, "intent": intent, "queries": queries}])["types"][kind] == 1


@pytest.mark.parametrize("yes", ["affirm", "cancel_guidance"])
def test_answers_are_judged_in_context_however_the_rows_are_shuffled(replayed, yes):
    turns = [
        ("目的地を設定して", "set_destination", []),
        ("新横浜", "set_destination", ["新横浜"]),
        ("案内を中止して", "cancel_guidance", []),
        ("はい", yes, []),
        ("府中に行きたい", "set_destination", ["府中"]),
        ("広島のほう", "choose", []),
    ]
    rows = [
        {"conversation": name, "time": time, "text": text, "intent": intent, "queries": queries}
        for name in "abc"
        for time, (text, intent, queries) in enumerate(turns)
    ]
    random.Random(0).shuffle(rows)
    summary = replayed(rows)
    assert (summary["types"]["1"], summary["conversations"]) == (18, 3)


def test_rows_without_a_conversation_stand_alone(replayed):
    rows = [
        {"text": "横浜駅に行きたい"},
        {"text": "案内を中止して"},
        {"text": "はい", "intent": "cancel_guidance"},
    ]
    assert replayed(rows)["types"]["2"] == 1


def test_a_misspelt_label_is_pointed_out(replayed):
    assert "Is zoom_in meant?" in replayed([{"text": "拡大", "intent": "zoomin"}])["notes"][0]


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_any_number_of_cores_gives_the_same(car, write_log, tmp_path, start):
    chance = random.Random(1)
    choices = [*SIX_TYPES, {"text": "はい"}, {"text": "案内を中止"}, {"text": "明日の天気は"}]
    names = ["", *["long"] * 30, *map(str, range(30))]
    log = write_log([chance.choice(choices) | {"conversation": chance.choice(names)} for _ in range(1500)])
    alone = replay(log, car, outputs=Outputs(rows=tmp_path / "1"))
    done = threading.Event()
    if start == "spawn":  # a process with threads must not fork
        threading.Thread(target=done.wait, daemon=True).start()
    together = replay(log, car, outputs=Outputs(rows=tmp_path / "2"), jobs=2)
    done.set()
    assert together == alone
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert sum(alone["types"].values()) == alone["labelled"]
    right = [point["right"] for point in alone["threshold_curve"]]
    assert right == sorted(right, reverse=True)


def test_the_listed_errors_are_bounded(replayed):
    summary = replayed([{"text": "拡大して", "intent": "mute"}] * 450)
    assert (summary["error_count"], len(summary["errors"])) == (450, 400)


HOUSE = [
    {"text": "電気をつけて", "intent": "lights"},
    {"text": "金沢の天気を教えて", "intent": "weather", "queries": "金沢"},
    {"text": "横浜駅に行きたい", "intent": "set_destination"},
]


def test_another_domain_has_its_intents_as_tasks(write_log, small_model):
    types = replay(write_log(HOUSE), Source(model=small_model))["types"]
    assert (types["1"], types["5"]) == (2, 1)


def test_losing_a_task_is_a_regression(annai, write_log, small_model, model_without_lights):
    log = write_log(HOUSE[:2])
    worse = annai(
        "replay",
        log,
        "--model",
        model_without_lights,
        "--against",
        small_model,
        "--fail-on-regression",
        "--json",
    )
    comparison = json.loads(worse.text)["comparison"]
    assert (worse.status, comparison["broken"], comparison["fixed"]) == (3, 1, 0)
    assert comparison["rows"][0]["baseline"]["intent"] == "lights"
    better = replay(log, Source(model=small_model), baseline=Source(model=model_without_lights))
    assert better["comparison"]["fixed"] == 1
    assert not is_regression(better)


def test_without_labels_any_change_is_a_regression(write_log, small_model, model_without_lights):
    log, source = write_log([{"text": "電気をつけて"}]), Source(model=small_model)
    changed = replay(log, source, baseline=Source(model=model_without_lights))
    assert is_regression(changed)
    assert not is_regression(changed, tolerance=1)
    assert not is_regression(replay(log, source, baseline=source))


PLUGIN = """
from pathlib import Path
from annai.agent import Plugin, Reply, Slot

plugin = Plugin("tickets", None)

@plugin.task("travel", slots=[Slot("place", "どこへ？")], confirm="買いますか？")
def travel(request):
    print("bought")
    Path(__file__).with_name("bought").write_text(request["place"], "utf-8")
    return Reply("買いました。")
"""


def test_handlers_run_only_when_asked(annai, write_log, small_model, tmp_path):
    write_log(PLUGIN, "tickets.py")
    log = write_log(
        [{"conversation": 1, "text": text, "intent": "travel"} for text in ("大阪へ行く", "はい")]
    )
    arguments = ("replay", log, "--project", tmp_path, "--model", small_model, "--json")
    quiet = annai(*arguments)
    assert quiet.rows[0]["types"]["1"] == 2
    assert "--run-actions" in quiet.stderr
    assert not (tmp_path / "bought").exists()
    assert annai(*arguments, "--run-actions").rows[0]["types"]["1"] == 2
    assert (tmp_path / "bought").read_text("utf-8") == "大阪"
