import codecs
import json
import os
import random
import subprocess

import pytest

LINES = ["", "名古屋城に行きたい", "", "拡大", "はい"]
TEXT = "".join(f"{line}\r\n" for line in LINES)


def test_json_rows_follow_the_contract(annai):
    run = annai("chat", "--json", stdin=["名古屋城に行きたい", "案内を中止して", "はい"])
    first, asked, last = run.rows
    assert (run.status, run.stderr) == (0, "")
    assert list(first) == ["text", "intent", "replies", "commands", "state"]
    assert {"destination", "results", "volume", "muted", "scale_m"} <= first["state"].keys()
    assert list(first["state"]["destination"]) == ["name", "lat", "lon"]
    assert first["commands"][0]["destination"] == asked["state"]["destination"]
    assert (last["intent"], last["commands"]) == ("cancel_guidance", [{"type": "stop_guidance"}])
    assert last["state"]["destination"] is None


def test_plain_output_shows_the_reply_the_command_and_the_link(annai):
    reply, command, link = annai(
        "chat", "--at", "35.681,139.767", stdin=["横浜駅に行きたい"]
    ).text.splitlines()
    assert reply == "横浜駅を目的地にしました。直線で約27キロです。"
    assert command.startswith("  → start_guidance destination=横浜駅,35.")
    assert link.startswith("  https://")


@pytest.mark.parametrize(
    ("position", "message"), [("東京", "latitude and longitude"), ("139.7,35.6", "latitude first")]
)
def test_a_bad_position(annai, position, message):
    run = annai("chat", "--at", position)
    assert (run.status, run.stdout) == (1, b"")
    assert message in run.stderr


@pytest.mark.parametrize(
    "data",
    [
        *(
            pytest.param(TEXT.encode(name), id=name)
            for name in ("utf-8", "utf-8-sig", "cp932", "euc_jp", "utf-16")
        ),
        pytest.param(codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"), id="utf-16-be"),
        pytest.param(TEXT.rstrip().encode(), id="no final newline"),
    ],
)
def test_input_encodings(annai, data):
    assert [row["text"] for row in annai("chat", "--json", stdin=data).rows] == LINES


def test_no_input(annai):
    assert annai("chat", "--json") == (0, b"", "")


@pytest.mark.parametrize(("padding", "encoding"), [("", "utf-8"), ("a", "cp932")])
def test_a_huge_line_costs_one_turn(annai, padding, encoding):
    run = annai("chat", "--json", stdin=f"{padding}{'あ' * 1_000_000}\n地図を拡大して\n".encode(encoding))
    huge, following = run.rows
    assert "長すぎ" in huge["replies"][0]
    assert following["intent"] == "zoom_in"
    assert "line 1" in run.stderr


def test_binary_input_runs_no_task(annai):
    data = random.Random(0).randbytes(4000) + b"\n"
    run = annai("chat", "--json", stdin=data)
    assert len(run.rows) == data.count(b"\n")
    assert not any(row["commands"] for row in run.rows)
    assert "not text" in run.stderr


def test_a_pipe_is_answered_line_by_line(agent, command):
    with subprocess.Popen([command, "chat", "--json"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as chat:
        for text in ("", "地図を拡大して", "もう少し"):
            chat.stdin.write(f"{text}\n".encode("cp932"))
            chat.stdin.flush()
            row = json.loads(chat.stdout.readline())
            assert row["text"] == text
    assert row["state"]["scale_m"] == 50


def test_json_survives_a_legacy_code_page(annai):
    (row,) = annai("chat", "--json", stdin=["了解👍"], PYTHONIOENCODING="cp932").rows
    assert row["text"] == "了解👍"


def test_a_profile_keeps_the_home_and_nothing_else(annai, tmp_path):
    options = ("chat", "--json", "--profile", tmp_path / "new" / "profile.json")
    annai(*options, stdin=["自宅を横浜駅に登録して", "音量を上げて"])
    (row,) = annai(*options, stdin=["家に帰りたい"]).rows
    assert (row["state"]["destination"]["name"], row["state"]["volume"]) == ("横浜駅", 5)


def test_a_piped_chat_keeps_nothing(annai):
    annai("chat", stdin=["自宅を横浜駅に登録して"])
    assert annai("chat", "--json", stdin=["家に帰りたい"]).rows[0]["state"]["home"] is None


def test_a_damaged_profile_is_named_and_left_alone(annai, tmp_path):
    profile = tmp_path / "profile.json"
    profile.write_text("[1, 2")
    run = annai("chat", "--profile", profile, stdin=["自宅を横浜駅に登録して"])
    assert run.status == 1
    assert f"{profile}: is not a profile" in run.stderr
    assert profile.read_text() == "[1, 2"


def test_a_terminal_chat_greets_survives_stray_bytes_and_keeps_the_home(agent, command, home):
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    profile = home / "profile.json"
    try:
        os.write(keyboard, b"\xff\xfe\n" + "自宅を横浜駅に登録して\n\x04".encode())
        environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
        done = subprocess.run(
            [command, "chat"], stdin=terminal, capture_output=True, env=environment, timeout=300
        )
        assert done.returncode == 0
        assert done.stdout.decode().startswith("案内です。")
        assert json.loads(profile.read_bytes())["home"]["name"] == "横浜駅"
    finally:
        os.close(keyboard)
        os.close(terminal)
        profile.unlink(missing_ok=True)
