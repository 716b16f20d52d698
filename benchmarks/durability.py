"""Many open sockets, and kills under load: is any answered turn lost? Needs redis-server."""

import asyncio
import json
import random
import resource
import tempfile
import time
from pathlib import Path

import aiohttp
import servers
import uvloop
from common import megabytes, report

from annai.agent.rasa import write_starter

SOCKETS, TURNS = 1000, 10
KILLS, SENDERS = 20, 16
TEXTS = ["再配達をお願いします", "123456", "保管期間は", "明日で", "午後がいい"]


async def many_sockets(server):
    """All are open before the first speaks, and until the last is answered."""
    everyone = asyncio.Barrier(SOCKETS)

    async def talk(session):
        async with session.ws_connect(f"http://127.0.0.1:{server.port}/ws") as socket:
            await socket.receive()
            await everyone.wait()
            right = 0
            for number in range(TURNS):
                await socket.send_json({"id": number, "text": TEXTS[number % len(TEXTS)]})
                reply = await socket.receive_json()
                is_finished = "お届けします" in reply["replies"][0]
                right += reply["turn"] == number + 1 and is_finished == (
                    number % len(TEXTS) == len(TEXTS) - 1
                )
            await everyone.wait()
            return right

    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        began = time.perf_counter()
        right = sum(await asyncio.gather(*(talk(session) for _ in range(SOCKETS))))
    seconds = time.perf_counter() - began
    report(f"{SOCKETS:,} open WebSockets: turns answered rightly", f"{right:,} of {SOCKETS * TURNS:,}", "all")
    report("  time, and the server's memory", f"{seconds:.0f} s, {megabytes(server.process.pid):.0f} MB")


async def kills(name, workers):
    """Each sender sends a message until it is answered, to any worker. Then the store must hold each once."""
    chance, is_over = random.Random(0), False

    async def talk(sender):
        clients, answered = [servers.Client(worker.port) for worker in workers], 0
        while not is_over:
            try:
                await chance.choice(clients).say(
                    sender, TEXTS[answered % len(TEXTS)], message_id=answered, metadata={"n": answered}
                )
                answered += 1
            except ConnectionError:
                await asyncio.sleep(0.02)
        return answered

    talks = {f"{name}{n}": asyncio.create_task(talk(f"{name}{n}")) for n in range(SENDERS)}
    for number in range(KILLS):
        await asyncio.sleep(chance.uniform(0.2, 1))
        workers[number % len(workers)].kill()
        await asyncio.to_thread(workers[number % len(workers)].start)
    await asyncio.sleep(4)
    is_over = True
    total = lost = twice = 0
    for sender, task in talks.items():
        answered = await task
        async with aiohttp.request("GET", f"http://127.0.0.1:{workers[0].port}/users/{sender}") as response:
            rows = list(map(json.loads, (await response.read()).splitlines()))[1:]
        stored = [
            event["metadata"]["n"] for row in rows for event in row["events"] if event["event"] == "user"
        ]
        total, lost, twice = (
            total + answered,
            lost + len(set(range(answered)) - set(stored)),
            twice + len(stored) - len(set(stored)),
        )
    report(
        f"{KILLS} kills on {name}: answered, lost, stored twice", f"{total:,}, {lost}, {twice}", "none lost"
    )


def main(folder):
    write_starter(project := folder / "bot")
    with servers.annai("--project", project, "--store", folder / "store.sqlite") as server:
        uvloop.run(many_sockets(server))
        uvloop.run(kills("SQLite", [server]))
    with servers.redis(folder) as redis:
        shared = ["--project", project, "--store", f"redis://127.0.0.1:{redis.port}"]
        with servers.annai(*shared) as first, servers.annai(*shared) as second:
            uvloop.run(kills("Redis", [first, second]))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (4 * SOCKETS, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
