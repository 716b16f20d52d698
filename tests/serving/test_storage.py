"""Every store keeps the same promises, through crashes, reloads and several processes."""

import json
import signal
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import urllib3
from websockets.exceptions import ConnectionClosedOK


def test_answered_turns_survive_kills(serve, bot, store):
    server, stop = serve("--project", bot, "--store", store), threading.Event()

    def talk(sender):
        """Sends each message until it is answered."""
        answers = []
        while not stop.is_set():
            with suppress(urllib3.exceptions.HTTPError):
                answers += server.say(sender, "/count", message_id=len(answers))
            time.sleep(0.002)
        return answers

    with ThreadPoolExecutor(4) as pool:
        talks = [pool.submit(talk, f"user{number}") for number in range(4)]
        for _ in range(2):
            time.sleep(0.3)
            server.kill()
            server.start()
        time.sleep(0.3)
        stop.set()
    for each in talks:
        assert each.result() == [str(number + 1) for number in range(len(each.result()))]
        assert each.result()


def test_two_processes_take_turns(serve, bot, store):
    servers = [serve("--project", bot, "--store", store) for _ in range(2)]
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(
            lambda n: servers[n % 2].say("a", '/count{"pause": 0.005}', message_id=n // 2), range(80)
        )
    assert sorted(int(text) for [text] in answers) == sorted([*range(1, 41)] * 2)
    assert servers[0].effects("a") == 40


def test_a_trigger_and_a_reminder_reach_a_socket_on_another_worker(serve, bot, redis):
    first, second = (serve("--project", bot, "--store", redis.url) for _ in range(2))
    with first.socket() as socket:
        second.request("POST", f"/conversations/{socket.conversation}/trigger_intent", {"name": "thanks"})
        assert socket.receive()["replies"] == ["どういたしまして。"]
        second.say(socket.conversation, "/remind")
        assert ["1"] in (socket.receive()["replies"] for _ in range(2))


def test_a_reminder_outlives_the_process(serve, bot, store, wait_for):
    server = serve("--project", bot, "--store", store)
    server.say("a", '/remind{"pause": 0.5}')
    server.kill()
    server.start()
    wait_for(lambda: server.tracker("a")["slots"]["total"] == 1)


def test_old_conversations_expire(serve, bot, store, wait_for):
    server = serve("--project", bot, "--store", store, "--expire-days", 1 / 86_400)
    assert server.say("a", "/count", message_id=1) + server.say("a", "/count") == ["1", "2"]
    wait_for(lambda: server.request("GET", "/users/a").status == 404)
    if "://" not in store:
        with closing(sqlite3.connect(store)) as database:
            wait_for(lambda: not database.execute("SELECT 1 FROM turns").fetchall())
    assert server.say("a", "/count", message_id=1) == ["1"]
    assert server.effects("a") == 3


def test_a_user_is_exported_and_erased(serve, annai, bot, store, tmp_path):
    server = serve("--project", bot, "--store", store)
    for sender in ("taken", "left"):
        server.say(sender, f"{sender}-private", message_id=1)
    state, turn = annai("conversations", "export", "taken", "--store", store).rows
    assert (state["turns"], turn["text"]) == (1, "taken-private")
    assert list(map(json.loads, server.request("GET", "/users/taken").data.splitlines())) == [state, turn]
    assert annai("conversations", "erase", "taken", "--store", store).status == 0
    assert [row["user"] for row in annai("conversations", "list", "--store", store).rows] == ["left"]
    assert "nothing is stored" in annai("conversations", "export", "taken", "--store", store).stderr
    for file in tmp_path.glob("store.sqlite*"):
        assert b"taken" not in file.read_bytes()
        assert file.stat().st_mode & 0o077 == 0
    assert server.say("taken", "/count", message_id=1) == ["1"]


def test_erasing_reaches_what_has_expired(serve, annai, bot):
    server = serve("--project", bot, "--expire-days", 0.5 / 86_400)
    server.say("a", "private")
    server.kill()
    time.sleep(0.6)
    annai("conversations", "erase", "a", "--store", server.store)
    assert not any(b"private" in file.read_bytes() for file in server.store.parent.glob("*.sqlite*"))


def test_actions_work_in_their_project_and_reload_its_modules(serve, own_bot):
    (own_bot / "word.txt").write_text("word")
    (own_bot / "helpers.py").write_text(
        "import asyncio\nWORD = asyncio.run(asyncio.sleep(0, open('word.txt').read()))"
    )
    extra = own_bot / "actions" / "extra.py"
    extra.write_text(
        "import helpers" + extra.read_text().replace('"done"', "helpers.WORD").replace("sleep(1)", "sleep(0)")
    )
    server = serve("--project", own_bot)
    assert server.say("a", "/block") == ["word"]
    (own_bot / "helpers.py").write_text("WORD = 'another'")
    assert server.request("PUT", "/model").status == 204
    assert server.say("a", "/block") == ["another"]


def test_redis_going_away_is_an_error_and_loses_nothing(serve, bot, redis, wait_for):
    server = serve("--project", bot, "--store", redis.url)
    assert server.say("a", "/count") == ["1"]
    redis.kill()
    assert server.post("a", "/count").status == server.request("GET", "/health").status == 503
    redis.start()
    wait_for(lambda: server.request("GET", "/health").status == 200)
    assert wait_for(lambda: server.post("a", "/count", message_id=2).status == 200)
    assert server.tracker("a")["slots"]["total"] == 2


def test_a_new_model_loads_with_no_dropped_request(serve, own_bot, wait_for):
    server = serve("--project", own_bot)
    before = server.request("GET", "/status").json()["model_id"]
    examples = ["数えて", "数を数えて", "カウントして", "一つ足して"]
    (own_bot / "data" / "more.yml").write_text(
        json.dumps({"nlu": [{"intent": "count", "examples": [{"text": each} for each in examples]}]})
    )
    answers = []
    with ThreadPoolExecutor(1) as pool:
        loading = pool.submit(server.request, "PUT", "/model", timeout=120)
        while not loading.done():
            answers += server.say("a", "/count")
            time.sleep(0.01)
    assert loading.result().status == 204
    assert answers + server.say("a", "数えて") == [str(number + 1) for number in range(len(answers) + 1)]
    assert server.request("GET", "/status").json()["model_id"] != before

    (own_bot / "domain.yml").write_text("slots: [")
    assert "domain.yml" in server.request("PUT", "/model").json()["message"]
    server.process.send_signal(signal.SIGHUP)
    wait_for(lambda: "domain.yml" in server.log)
    assert server.say("b", "数えて") == ["1"]


def test_a_shutdown_finishes_the_turns_under_way(serve, bot, wait_for):
    server = serve("--project", bot)
    with server.socket() as socket, ThreadPoolExecutor(1) as pool:
        socket.send(text='/count{"pause": 1}')
        slow = pool.submit(server.say, "a", '/count{"pause": 1}')
        wait_for(lambda: b"annai_connections 3.0" in server.request("GET", "/metrics").data)
        server.process.terminate()
        assert slow.result() == socket.receive()["replies"] == ["1"]
        with pytest.raises(ConnectionClosedOK, match="1001"):
            socket.receive()
    assert server.process.wait(10) == 0


def test_the_stored_state_stops_growing(serve, bot):
    server = serve("--project", bot)
    sizes = []
    for _ in range(2):
        for text in ["/ask_status", "/deny", "/redeliver", "/ask_storage", "/stop", "/greet"] * 20:
            server.say("a", text)
        sizes.append(len(server.request("GET", "/users/a").data.partition(b"\n")[0]))
    assert sizes[1] < sizes[0] + 20


def test_a_served_log_can_be_replayed(serve, annai, bot, tmp_path):
    server = serve("--project", bot, "--log", tmp_path / "log.jsonl")
    for text in ("荷物は今どこですか", "/deny", "ありがとう"):
        server.say("a", text)
    run = annai("replay", tmp_path / "log.jsonl", "--project", bot, "--json", "--fail-on-regression")
    assert (run.status, run.rows[0]["rows"]) == (0, 3)


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        ("CREATE TABLE other (a)", "another program's"),
        ("PRAGMA user_version = 99", "upgrade annai"),
        (None, "not a database"),
    ],
)
def test_a_file_that_is_no_store_is_left_alone(annai, bot, tmp_path, setup, cause):
    path = tmp_path / "other.db"
    if setup:
        with closing(sqlite3.connect(path)) as database:
            database.execute(setup)
    else:
        path.write_text("notes " * 100)
    before = path.read_bytes()
    assert cause in annai("serve", "--project", bot, "--store", path).stderr
    assert path.read_bytes() == before
