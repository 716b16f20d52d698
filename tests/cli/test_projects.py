"""Plugins from project folders and entry points. The working ones share one training."""

import shutil
from functools import partial
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "shopping_list"
WEATHER = """
from annai.agent import Plugin, Reply

plugin = Plugin("weather", None)
EXAMPLES = [
    "今日の天気は", "明日の天気を教えて", "[札幌](place)の天気はどう", "[大阪](place)の天気予報",
    "雨は降る？", "傘はいるかな", "週末は晴れる？", "[京都](place)は雨かな", "気温は何度", "天気を調べて",
]

@plugin.task("weather", examples=EXAMPLES)
async def weather(request):
    return Reply(f"{request.get('place')}は晴れです。")
"""
FAULTY = """
import time
from annai.agent import Plugin

print("loading")
plugin = Plugin("games", None)

@plugin.task("dice", examples=["サイコロを振って", "サイコロお願い", "サイコロ転がして"])
def dice(request):
    print("rolling")
    raise ValueError("no dice")

@plugin.task("fortune", examples=["おみくじを引いて", "おみくじお願い", "おみくじやりたい"], timeout=0.1)
def fortune(request):
    time.sleep(3600)
"""


def install(folder, source):
    """Lay a module out as pip would, with an entry point that names its `plugin`."""
    metadata = folder / "annai_extra-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: annai-extra\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[annai.plugins]\nextra = annai_extra:plugin\n")
    (folder / "annai_extra.py").write_text(source, "utf-8")
    return folder


@pytest.fixture(scope="module")
def chat(annai, tmp_path_factory):
    project = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("projects") / "list")
    (project / "games.py").write_text(FAULTY, "utf-8")
    site = install(tmp_path_factory.mktemp("site"), WEATHER)
    return partial(annai, "chat", "--project", project, PYTHONPATH=site)


def test_the_example_takes_items_that_it_has_never_seen(chat):
    lines = [
        "にんじんを買い物リストに入れて",
        "買い物リストにシャンプーを追加して",
        "違う、リンス",
        "買い物リストに追加して",
        "コーヒー",
        "買い物リストを読んで",
    ]
    last = chat("--json", stdin=lines).rows[-1]
    assert last["replies"] == ["にんじん、リンス、コーヒー"]
    assert last["state"]["shopping_list"] == {"items": ["にんじん", "リンス", "コーヒー"]}


def test_an_installed_plugin_wins_over_unsupported_and_leaves_the_rest(chat):
    rows = chat("--json", stdin=["横浜の天気を教えて", "お母さんに電話をかけて", "横浜駅に行きたい"]).rows
    assert [row["intent"] for row in rows] == ["weather", "unsupported_phone", "set_destination"]
    assert rows[0]["replies"] == ["横浜は晴れです。"]


def test_faults_and_prints_go_to_standard_error(chat):
    run = chat("--json", stdin=["地図を拡大して", "サイコロを振って", "おみくじを引いて", "もう少し"])
    assert [row["state"]["scale_m"] for row in run.rows] == [100, 100, 100, 50]
    assert "games.py:11: ValueError: no dice" in run.stderr
    assert "line 3: the task fortune failed: TimeoutError" in run.stderr
    assert {"loading", "rolling"} <= set(run.stderr.split())
    assert run.status == 0


def test_an_emoji_is_escaped_under_a_legacy_code_page(chat):
    run = chat(stdin=["牛乳を買い物リストに入れて"], PYTHONIOENCODING="cp932")
    assert (run.status, run.stdout.decode("cp932").strip()) == (0, r"牛乳を追加しました\U0001f44d")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("notes.md", "", "is not a project"),
        ("broken.py", "\ndef f(:\n", "broken.py:2: SyntaxError"),
        ("broken.py", "\n\nimport no_such_module\n", "broken.py:3: ModuleNotFoundError"),
        (
            "clash.py",
            "from annai.agent import Plugin\np = Plugin('p', None)\np.task('mute')(print)",
            "already handles mute",
        ),
        ("utterances/note.txt", "メモして\n[牛乳をメモ\n", "note.txt:2: broken markup"),
    ],
)
def test_a_broken_project_names_its_fault(annai, tmp_path, file, content, message):
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(content, "utf-8")
    run = annai("chat", "--project", tmp_path)
    assert (run.status, run.stdout) == (1, b"")
    assert message in run.stderr


@pytest.mark.parametrize(
    ("source", "message"), [("1 / 0", "failed to load"), ("plugin = 1", "must name a Plugin")]
)
def test_a_broken_entry_point_does_not_vanish(annai, tmp_path, source, message):
    run = annai("chat", PYTHONPATH=install(tmp_path, source))
    assert run.status == 1
    assert f"annai_extra:plugin {message}" in run.stderr
