"""Turns a second and latency over the network, beside Rasa serving the same project in the same run.

Needs ANNAI_DATA, redis-server, and Python 3.10 for Rasa. `--no-rasa` leaves Rasa out.
"""

import asyncio
import json
import shutil
import sys
import tempfile
import time
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

import aiohttp
import numpy as np
import servers
import uvloop
from common import DATA, megabytes, own, report

SENDERS = 16
SECONDS = 10
ROUNDS = 3
_names = count()


class Load(NamedTuple):
    rate: float
    p99: float

    def __str__(self):
        return f"{self.rate:,.0f}/s, p99 {self.p99 * 1000:,.0f} ms"


async def over_rest(client, texts):
    sender = f"sender{next(_names)}"
    for text in texts:
        yield await client.say(sender, text)


async def over_openai(client, texts):
    user, messages = f"user{next(_names)}", []
    for text in texts:
        messages.append({"role": "user", "content": text})
        yield (reply := await client.post("/v1/chat/completions", {"messages": messages, "user": user}))
        messages.append(reply["choices"][0]["message"])


async def over_websocket(client, texts):
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(f"http://127.0.0.1:{client.port}/ws") as socket,
    ):
        await socket.receive()
        for text in texts:
            await socket.send_json({"text": text})
            yield await socket.receive_json()


def load(ports, conversations, channel=over_rest):
    """Each sender goes through the conversations, as a new user each time. Two seconds warm up."""

    async def send(number, start, latencies):
        client = servers.Client(ports[number % len(ports)])
        for texts in cycle(conversations[number % len(conversations) :] + conversations):
            began = time.perf_counter()
            async for _ in channel(client, texts):
                if (now := time.perf_counter()) > start + SECONDS:
                    return
                if now > start:
                    latencies.append(now - began)
                began = now

    async def run():
        start, latencies = time.perf_counter() + 2, []
        await asyncio.gather(*(send(number, start, latencies) for number in range(SENDERS)))
        return Load(len(latencies) / SECONDS, np.percentile(latencies, 99))

    return uvloop.run(run())


def in_turns(first, second, conversations):
    """Each server's median. They take turns, so that a busy spell of the machine slows both."""
    rounds = [[load([server.port], conversations) for server in (first, second)] for _ in range(ROUNDS)]
    return [Load(*medians) for medians in np.median(rounds, axis=0)]


def long_conversation(server, texts):
    """The median turn among the first and the last 500 of 20,000."""

    async def run():
        client, seconds = servers.Client(server.port), []
        for _, text in zip(range(20_000), cycle(texts)):
            began = time.perf_counter()
            await client.say("long", text)
            seconds.append(time.perf_counter() - began)
        return f"{np.median(seconds[:500]) * 1e6:,.0f}, {np.median(seconds[-500:]) * 1e6:,.0f} µs"

    return uvloop.run(run())


def main(folder):
    source = DATA.parents[1] / "rasa"
    project = shutil.copytree(source / "bot", folder / "bot", copy_function=shutil.copyfile)
    recorded = json.loads((source / "recorded" / "conversations.json").read_text("utf-8"))
    conversations = [[turn["user"] for turn in each["turns"]] for each in recorded]
    rule_only = [["こんにちは", "営業時間を教えて", "何時まで開いていますか", "さようなら"]]
    serve = ["--project", project, "--store", folder / "store.sqlite"]

    servers.annai(*serve).kill()
    with servers.annai(*serve) as server:
        report("annai, REST, SQLite: the recorded conversations", str(load([server.port], conversations)))
        report(
            "  start, and memory", f"{server.seconds_to_start:.1f} s, {megabytes(server.process.pid):.0f} MB"
        )
        report("  over the WebSocket", str(load([server.port], conversations, over_websocket)))
        report("  over OpenAI's API", str(load([server.port], conversations, over_openai)))
        report(
            "  a turn at the start and end of 20,000",
            long_conversation(server, conversations[0]),
            "no growth",
        )
    with servers.annai("--store", folder / "car.sqlite") as server:
        lines = [row.text for row in own("carnav-test")]
        report(
            "annai, REST, SQLite: the car agent",
            str(load([server.port], [lines[n : n + 10] for n in range(0, len(lines), 10)])),
        )
    with servers.redis(folder) as redis:
        shared = ["--project", project, "--store", f"redis://127.0.0.1:{redis.port}"]
        with servers.annai(*shared) as first, servers.annai(*shared) as second:
            report("annai, REST, two workers on Redis", str(load([first.port, second.port], conversations)))
    if "--no-rasa" in sys.argv:
        return
    with servers.action_server(project) as actions:
        (project / "endpoints.yml").write_text(
            f"action_endpoint:\n  url: http://127.0.0.1:{actions.port}/webhook\n"
        )
        with servers.annai(*serve, "--remote-actions") as server:
            report("annai, REST, with Rasa's action server", str(load([server.port], conversations)))
        with servers.rasa(project, folder, actions.port) as server, servers.annai(*serve) as own_server:
            ours, theirs = in_turns(own_server, server, conversations)
            our_rules, their_rules = in_turns(own_server, server, rule_only)
            report("annai, REST, SQLite, in turns with Rasa", str(ours))
            report("  rule-only turns", str(our_rules))
            report("Rasa, REST, in memory", str(theirs))
            report("  rule-only turns", str(their_rules))
            report(
                "  start, and memory",
                f"{server.seconds_to_start:.1f} s, {megabytes(server.process.pid):.0f} MB",
            )
    report("Turns a second against Rasa", f"{ours.rate / theirs.rate:.0f}x", "must 30x, aim 100x")
    report("  rule-only turns", f"{our_rules.rate / their_rules.rate:.0f}x")
    report("p99 against Rasa", f"1/{theirs.p99 / ours.p99:.0f}", "must 1/10")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
