"""Starting annai, Rasa and Redis for a benchmark, and talking to them."""

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
import sysconfig
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml
from peers.environments import HERE as PEERS
from peers.environments import python_of

ANNAI = Path(sysconfig.get_path("scripts"), "annai")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Process:
    """A server, which is ready once `path` answers, or with no path once it listens."""

    def __init__(self, command, path=None, port=None, **options):
        self.port = port or free_port()
        self._command = [str(part).format(port=self.port) for part in command]
        self._path, self._options = path, options
        self.start()

    def start(self):
        began = time.perf_counter()
        self.process = subprocess.Popen(
            self._command,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            **self._options,
        )
        while not self._is_ready():
            if self.process.poll() is not None:
                raise SystemExit(f"{' '.join(self._command)} failed")
            time.sleep(0.02)
        self.seconds_to_start = time.perf_counter() - began

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def call(self, path, body=None):
        request = urllib.request.Request(
            f"http://127.0.0.1:{self.port}{path}", body and json.dumps(body).encode()
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            return json.load(response)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    def _is_ready(self):
        with suppress(OSError):
            return (
                self.call(self._path)
                if self._path
                else socket.create_connection(("127.0.0.1", self.port)).close() is None
            )
        return False


def annai(*arguments):
    return Process([ANNAI, "serve", "--port", "{port}", *arguments], "/health")


def redis(folder):
    return Process(
        ["redis-server", "--bind", "127.0.0.1", "--port", "{port}", "--appendonly", "yes"], cwd=folder
    )


def action_server(project, python=None):
    environment = os.environ | {"SANIC_HOST": "127.0.0.1"}
    command = [python or python_of("rasa_diet"), "-m", "rasa_sdk", "--actions", "actions", "--port", "{port}"]
    return Process(command, "/health", cwd=project, env=environment)


@contextmanager
def rasa(project, folder, actions_port):
    """Rasa, trained on a copy of the project. Its tokenizer becomes fugashi, since stock Rasa has none."""
    python, copy = python_of("rasa_diet"), folder / "rasa"
    shutil.copytree(project, copy, dirs_exist_ok=True, copy_function=shutil.copyfile)
    config = yaml.safe_load((copy / "config.yml").read_text("utf-8"))
    kept = [each for each in config["pipeline"] if not each["name"].startswith("Spacy")]
    if not any(each["name"] == "DIETClassifier" for each in kept):
        kept[:0] = [
            {"name": "CountVectorsFeaturizer"},
            {"name": "DIETClassifier", "epochs": 30, "random_seed": 1},
        ]
    config["pipeline"] = [{"name": "rasa_tokenizer.FugashiTokenizer"}, *kept]
    (copy / "config.yml").write_text(yaml.safe_dump(config), "utf-8")
    (copy / "endpoints.yml").write_text(f"action_endpoint:\n  url: http://127.0.0.1:{actions_port}/webhook\n")
    environment = os.environ | {"PYTHONPATH": str(PEERS), "RASA_TELEMETRY_ENABLED": "false"}
    trained = subprocess.run(
        [python, "-m", "rasa", "train"], cwd=copy, env=environment, capture_output=True, text=True
    )
    if trained.returncode:
        raise SystemExit(trained.stderr[-3000:])
    command = [python, "-m", "rasa", "run", "--enable-api", "-i", "127.0.0.1", "--port", "{port}"]
    with Process(command, "/status", cwd=copy, env=environment) as server:
        yield server


class Client:
    """The least that speaks HTTP/1.1, so that the load takes little of the two cores."""

    def __init__(self, port):
        self.port, self._streams = port, None

    async def post(self, path, body):
        data = json.dumps(body).encode()
        head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {len(data)}\r\n\r\n"
        try:
            reader, writer = self._streams = self._streams or await asyncio.open_connection(
                "127.0.0.1", self.port
            )
            writer.write(head.encode() + data)
            headers = (await reader.readuntil(b"\r\n\r\n")).lower()
            content = await reader.readexactly(int(headers.split(b"content-length:")[1].split()[0]))
        except (OSError, EOFError) as error:
            self.close()
            raise ConnectionError from error
        if headers.split()[1] != b"200":
            raise ConnectionError(content.decode())
        return json.loads(content)

    def say(self, sender, text, **fields):
        return self.post("/webhooks/rest/webhook", {"sender": sender, "message": text, **fields})

    def close(self):
        if self._streams:
            self._streams[1].close()
        self._streams = None
