"""Real servers: annai's, in a process of its own, and Redis."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from itertools import count

import pytest
import urllib3
from websockets.sync.client import connect

from annai.agent.rasa import write_starter

_numbers = count()

EXTRA_ACTIONS = '''
import asyncio
import datetime
import os
import time

from rasa_sdk import Action
from rasa_sdk.events import ReminderScheduled, SlotSet


class Count(Action):
    """Has an effect outside the conversation, and reads before it writes, so that a race would show."""

    def name(self):
        return "action_count"

    async def run(self, dispatcher, tracker, domain):
        total = tracker.get_slot("total") + 1
        await asyncio.sleep(float(next(tracker.get_latest_entity_values("pause"), 0)))
        with open(os.environ["EFFECTS"], "a") as effects:
            print(tracker.sender_id, file=effects)
        dispatcher.utter_message(text=str(total))
        return [SlotSet("total", total)]


class Block(Action):
    def name(self):
        return "action_block"

    def run(self, dispatcher, tracker, domain):
        time.sleep(1)
        dispatcher.utter_message(text="done")


class Remind(Action):
    def name(self):
        return "action_remind"

    def run(self, dispatcher, tracker, domain):
        pause = float(next(tracker.get_latest_entity_values("pause"), 0.1))
        when = datetime.datetime.now() + datetime.timedelta(seconds=pause)
        return [ReminderScheduled("count", when, kill_on_user_message=False)]


class Recite(Action):
    def name(self):
        return "action_recite"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(text="|".join(e["text"] for e in tracker.events if e["event"] == "user"))


class Flood(Action):
    def name(self):
        return "action_flood"

    def run(self, dispatcher, tracker, domain):
        for number in range(7):
            dispatcher.utter_message(image=f"https://example.com/{number}.png")
'''
EXTRA_INTENTS = ["count", "block", "remind", "recite", "flood"]


def write_bot(folder):
    """The starter project, with actions that show what ran, and when."""
    write_starter(folder)
    (folder / "actions" / "extra.py").write_text(EXTRA_ACTIONS)
    (folder / "domain").mkdir()
    domain = {
        "intents": EXTRA_INTENTS,
        "entities": ["pause"],
        "slots": {"total": {"type": "any", "initial_value": 0}},
        "actions": [f"action_{name}" for name in EXTRA_INTENTS],
    }
    (folder / "domain" / "extra.yml").write_text(json.dumps(domain))
    rules = [
        {"rule": name, "steps": [{"intent": name}, {"action": f"action_{name}"}]} for name in EXTRA_INTENTS
    ]
    (folder / "data" / "extra.yml").write_text(json.dumps({"rules": rules}))
    return folder


@pytest.fixture(scope="session")
def bot(tmp_path_factory):
    return write_bot(tmp_path_factory.mktemp("bot"))


@pytest.fixture
def own_bot(tmp_path):
    """A copy that the test may change."""
    return write_bot(tmp_path / "bot")


class Server:
    def __init__(self, command, folder, arguments, variables):
        self.effects_file, self.log_file = folder / "effects", folder / f"log{next(_numbers)}"
        arguments = list(map(str, arguments))
        self.store = folder / "conversations.sqlite"
        self._command = [command, "serve", "--port", "0", "--store", self.store, *arguments]
        self._environment = os.environ | {"EFFECTS": str(self.effects_file)} | variables
        self.http = urllib3.PoolManager(retries=False, timeout=30, maxsize=32)
        self.start()

    def start(self):
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(self._command, stderr=log, stdout=log, env=self._environment)
        while not (found := re.search(r"Serving at (https?)://.*:(\d+)/app", self.log)):
            assert self.process.poll() is None, self.log
            time.sleep(0.02)
        self.port = int(found[2])
        self.url = f"{found[1]}://127.0.0.1:{self.port}"
        self._command += ["--port", str(self.port)]

    def kill(self):
        self.process.kill()
        self.process.wait()

    @property
    def log(self):
        return self.log_file.read_text()

    def effects(self, sender=None):
        """How often action_count has run."""
        lines = self.effects_file.read_text().splitlines() if self.effects_file.exists() else []
        return len(lines) if sender is None else lines.count(sender)

    def request(self, method, path, json=None, **options):
        return self.http.request(method, self.url + path, json=json, redirect=False, **options)

    def post(self, sender, message, headers=None, **fields):
        body = json.dumps({"sender": sender, "message": message, **fields})
        return self.request("POST", "/webhooks/rest/webhook", body=body, headers=headers)

    def say(self, sender, message, **fields):
        response = self.post(sender, message, **fields)
        assert response.status == 200, response.data
        return [part["text"] for part in response.json() if "text" in part]

    def tracker(self, sender, query=""):
        return self.request("GET", f"/conversations/{sender}/tracker{query}").json()

    def socket(self, query="", **options):
        return Socket(connect(f"ws://127.0.0.1:{self.port}/ws{query}", proxy=None, **options))


class Socket:
    def __init__(self, connection):
        self.connection = connection
        self.ready = self.receive()
        self.conversation = self.ready["conversation"]

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.connection.close()

    def send(self, **frame):
        self.connection.send(json.dumps(frame))

    def receive(self):
        return json.loads(self.connection.recv(timeout=20))

    def ask(self, **frame):
        self.send(**frame)
        return self.receive()


def _serving(command, next_folder):
    servers = []

    def start(*arguments, **variables):
        servers.append(Server(command, next_folder(), arguments, variables))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()
        assert "Traceback" not in server.log, server.log


@pytest.fixture
def serve(command, tmp_path):
    """Starts a server with these arguments and environment variables. A test's servers share a store."""
    yield from _serving(command, lambda: tmp_path)


@pytest.fixture(scope="session")
def serve_once(command, tmp_path_factory):
    """Each has a store of its own, or else one would fire another's reminders."""
    yield from _serving(command, lambda: tmp_path_factory.mktemp("server"))


@pytest.fixture(scope="session")
def server(serve_once, bot):
    return serve_once("--project", bot, "--allow-origin", "https://shop.example")


@pytest.fixture(scope="session")
def car(serve_once, agent):
    return serve_once()


@pytest.fixture
def sender():
    return f"user{next(_numbers)}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session", name="wait_for")
def wait_for_fixture():
    return wait_for


class Daemon:
    """Another program that listens on a port. `{port}` in its arguments is filled in."""

    def __init__(self, arguments, **options):
        self.port, self._options = free_port(), options
        self._arguments = [str(each).format(port=self.port) for each in arguments]
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            self._arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **self._options
        )
        wait_for(lambda: is_listening(self.port))

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def daemon():
    started = []
    yield lambda *arguments, **options: started.append(Daemon(arguments, **options)) or started[-1]
    for each in started:
        each.process.terminate()
        each.process.wait()


@pytest.fixture
def redis(daemon, tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("install redis-server")
    server = daemon(
        "redis-server", "--bind", "127.0.0.1", "--port", "{port}", "--appendonly", "yes", cwd=tmp_path
    )
    server.url = f"redis://127.0.0.1:{server.port}"
    return server


@pytest.fixture(params=["sqlite", "redis"])
def store(request, tmp_path):
    """The address of an empty store of each kind."""
    return (
        request.getfixturevalue("redis").url if request.param == "redis" else str(tmp_path / "store.sqlite")
    )
