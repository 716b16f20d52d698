"""Reading a project: its faults, what is not honoured, and where its actions run."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from annai.agent.failures import describe
from annai.errors import AnnaiError


def story(*steps):
    return {"data/more.yml": {"stories": [{"story": "s", "steps": list(steps)}]}}


@pytest.mark.parametrize(
    ("files", "note"),
    [
        (
            {"config.yml": "pipeline:\n  - name: DucklingEntityExtractor\n"},
            "config.yml:2: DucklingEntityExtractor is not run",
        ),
        ({"config.yml": "language: ja\npipeline: null\npolicies:\n"}, "TEDPolicy is not run"),
        (
            {"credentials.yml": "rest:\nslack:\n  slack_token: ${UNSET}\n"},
            "credentials.yml:2: the channel slack",
        ),
        ({"credentials.yml": "socketio:\n  jwt_key: a\n"}, "Socket.IO is switched off"),
        ({"endpoints.yml": "tracker_store:\n  type: mongod\n"}, "endpoints.yml:1: tracker_store is not used"),
        (
            {"domain/more.yml": "slots:\n  a:\n    type: my.Slot\n"},
            "more.yml:3: the custom slot type my.Slot",
        ),
        (
            {"domain/more.yml": "slots:\n  a:\n    type: text\n    mapings: []\n"},
            "more.yml:4: the key mapings",
        ),
        ({"domain/more.yml": "actions: [action_absent]"}, "no action is named action_absent"),
        ({"domain/more.yml": "forms:\n  f:\n    required_slots: [grade]"}, "nothing asks for grade"),
        ({"data/more.yml": "flows: {}"}, "the key flows"),
        (story({"user": "やあ"}, {"bot": "どうも"}), "end-to-end steps"),
        (story({"intent": "join"}, {"action": "utter_price"}), "where another runs"),
        (
            story({"checkpoint": "nowhere"}, {"intent": "deny"}, {"action": "utter_price"}),
            "checkpoint nowhere",
        ),
    ],
)
def test_what_is_not_honoured_is_listed(project, files, note):
    assert note in "\n".join(project(files).agent.notes)


def test_a_project_that_is_honoured_in_full_has_no_notes(travel_agent):
    assert travel_agent.notes == ()


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        (
            {"domain/more.yml": "slots:\n  a:\n    mappings:\n      - type: from_moon\n"},
            r"more.yml:4: slots.a.mappings.type",
        ),
        ({"domain/more.yml": "responses:\n  utter_a: hello\n"}, r"more.yml:2: responses.utter_a"),
        ({"domain/more.yml": "forms:\n  f:\n    required_slots: [nope]\n"}, "more.yml:2: the slot nope"),
        ({"domain/more.yml": "intents: &a [*a]"}, "aliases"),
        ({"domain.yml": "- a"}, "not a mapping"),
        (story({"intent": "greet"}, {"action": "utter_nope"}), r"more.yml:\d+: the action utter_nope"),
        ({"actions/more.py": "\nimport nope\n"}, "more.py:2: ModuleNotFoundError"),
    ],
)
def test_a_fault_names_its_line(project, files, fault):
    with pytest.raises(AnnaiError, match=fault):
        project(files)


def test_yaml_is_read_as_rasa_reads_it(project):
    text = "responses:\n  utter_yes:\n    - text: yes\n      buttons: [{title: 19:00, payload: はい}]\n"
    talk = project(
        {"domain/more.yml": text.encode("cp932")} | story({"intent": "deny"}, {"action": "utter_yes"})
    )
    talk("/deny")
    assert talk.turn.bubbles == ({"text": "yes", "buttons": [{"title": "19:00", "payload": "はい"}]},)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("1 / 0", "more.py:6: ZeroDivisionError"),
        ("raise SystemExit", "SystemExit"),
        ("return [{'event': 'slot'}]", "lacks a field"),
        ("return [{'event': 'followup', 'name': self.name()}]", "actions in a row"),
    ],
)
def test_an_action_that_fails_costs_one_turn(project, body, cause):
    code = "import rasa_sdk\nclass A(rasa_sdk.Action):\n def name(self):\n"
    code += f"  return 'action_a'\n def run(self, *_):\n  {body}"
    files = {"actions/more.py": code, "domain/more.yml": "actions: [action_a]"}
    talk = project(files | story({"intent": "deny"}, {"action": "action_a"}))
    assert talk("/deny") == []
    assert cause in describe(talk.turn.error, "deny")
    assert talk("/ask_price") == ["一律500円です。"]


def test_actions_on_rasa_sdks_own_server(project, agent):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    endpoints = {"action_endpoint": {"url": f"http://127.0.0.1:{port}/webhook", "token": "secret"}}
    talk = project({"endpoints.yml": endpoints}, actions="remote")
    talk("/chain")
    problem = describe(talk.turn.error, "chain")
    assert "did not answer" in problem
    assert "secret" not in problem

    command = [sys.executable, "-m", "rasa_sdk", "--actions", "actions", "--port", str(port)]
    environment = os.environ | {"SANIC_HOST": "127.0.0.1"}
    with subprocess.Popen(
        command, cwd=project.folder, env=environment, stderr=subprocess.DEVNULL, start_new_session=True
    ) as server:
        try:
            deadline = time.monotonic() + 60
            while not talk("/restart", "/chain") and time.monotonic() < deadline:
                time.sleep(0.2)
            city = '/inform{"city":"博多"}'
            assert talk("/buy_ticket", city, city) == ["行き先と同じです。", "どこから乗りますか？"]
            assert talk.slots["messages"] == 4
            assert talk("/stop", "目的地を設定して", "横浜") == ["横浜を目的地にしました。"]
        finally:
            os.killpg(server.pid, signal.SIGKILL)


def test_remote_actions_need_an_address(project):
    with pytest.raises(AnnaiError, match="names no action server"):
        project({}, actions="remote")


def test_init_chat_and_replay(annai, tmp_path):
    bot = tmp_path / "bot"
    assert annai("init", bot).status == 0
    assert "exists already" in annai("init", bot).stderr
    lines = ["荷物はいまどこ", "はい", "123456", "あさって", "朝がいい"]
    run = annai("chat", "--project", bot, "--json", stdin=lines)
    assert run.rows[1]["state"]["active_loop"] == "redelivery_form"
    assert run.rows[-1]["replies"] == ["お荷物123456を、明後日の午前にお届けします。"]
    assert "[午後]" in annai("chat", "--project", bot, stdin=lines).text

    said = [
        {"event": "user", "text": text, "timestamp": time}
        for time, text in enumerate(["/redeliver", "12345です"])
    ]
    (tmp_path / "log.json").write_text(json.dumps({"sender_id": "a", "events": said}))
    for options, first in (([], "お届けは"), (["--run-actions"], "番号は6桁")):
        run = annai(
            "replay", tmp_path / "log.json", "--project", bot, "--rows", tmp_path / "rows.jsonl", *options
        )
        assert json.loads((tmp_path / "rows.jsonl").read_text("utf-8"))["result"]["replies"][0].startswith(
            first
        )
        assert ("--run-actions" in run.stderr) == (not options)
