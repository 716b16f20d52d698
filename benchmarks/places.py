"""Resolving stations, importing, and looking up among a million places. Needs ANNAI_DATA.

The million are generated: real town names and positions, with made-up shops around them.
"""

import csv
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import osmium
import servers
import uvloop
from common import DATA, external, measured, megabytes, own, report

from annai.agent import Message, Position, load_agent
from annai.agent.carnav import gazetteer
from annai.corpora.tables import read_rows
from annai.places.database import database_path, open_places
from annai.places.geometry import Box, distance_m
from annai.places.importing import import_places, remove_places
from annai.places.readers import read_source
from annai.places.spelling import name_key

GEO = DATA.parent / "geo"
EXTRACT = GEO / "osm-tokyo-merged" / "shibuya-roads-tokyo-pois.osm.pbf"
TOWNS = GEO / "towns" / "japanese-addresses-api.tar.gz"
SHIBUYA = Position(35.658, 139.7016)
SEED = 1 if "--test" in sys.argv else 0
KINDS = {
    "コンビニ": "ストア",
    "飲食店": "食堂",
    "カフェ": "珈琲",
    "駐車場": "パーク",
    "ホテル": "館",
    "銀行": "支店",
}


def median_seconds(job, inputs):
    seconds = []
    for each in inputs:
        began = time.perf_counter()
        job(each)
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def timed(*command):
    return median_seconds(partial(subprocess.run, check=True, capture_output=True), [command])


def tiled(target, copies):
    """The extract many times over, side by side."""
    with osmium.SimpleWriter(target) as writer:
        for kind in (osmium.osm.NODE, osmium.osm.WAY):
            for copy in range(copies):
                shift = copy * 10**11
                for each in osmium.FileProcessor(EXTRACT, kind):
                    if each.is_node():
                        writer.add(
                            each.replace(id=each.id + shift, location=(each.lon + copy * 0.2, each.lat))
                        )
                    else:
                        writer.add(
                            each.replace(id=each.id + shift, nodes=[node.ref + shift for node in each.nodes])
                        )
    return target


def importing(folder):
    bare = "import osmium, sys; sum(1 for _ in osmium.FileProcessor(sys.argv[1]))"
    for name, path in (
        ("the Tokyo extract", EXTRACT),
        ("ten copies of it", tiled(folder / "ten.osm.pbf", 10)),
    ):
        ours, theirs = [], []
        for _ in range(3):
            theirs.append(timed(sys.executable, "-c", bare, path))
            ours.append(timed(servers.ANNAI, "places", "import", "--no-routing", path))
            remove_places([path])
        report(
            f"Import of {name}, against a bare pyosmium pass",
            f"{min(ours):.1f} s, {min(ours) / min(theirs):.1f}x",
            "3x",
        )


def stations(agent):
    rows = [row for _, row in read_rows(GEO / "stations" / "station.csv.gz", "name") if row["closed"] == "0"]
    sample = random.Random(SEED).sample(rows, 1000)
    for column, form, target in (
        ("original_name", "{}駅に行きたい", "95%"),
        ("name_kana", "{}えきに行きたい", "90%"),
    ):
        missed = []
        for row in sample:
            state = agent.turn(agent.start(), form.format(row[column])).conversation.states["carnav"]
            point = float(row["lat"]), float(row["lng"])
            if not any(
                each and each.point and distance_m(each.point, point) < 500
                for each in (state.destination, *state.results)
            ):
                missed.append(row[column])
        report(
            f"Stations found, or offered, from {form.format('〜')}", f"{100 - len(missed) / 10:.1f}%", target
        )
        print("  missed:", *missed[:40], file=sys.stderr)


def understanding(agent, when):
    """Imported names must not turn other requests into destinations."""
    for name, rows in (("carnav-dev", external("carnav-dev", "dev")), ("carnav-tune", own("carnav-tune"))):
        tasks = [row for row in rows if row.intent in agent.model.intents]
        right = sum(agent.model.parse(row.text).intent.name == row.intent for row in tasks)
        report(f"Intent accuracy on {name}, {when}", f"{right / len(tasks):.1%}")
    talk = external("chitchat-ja", "dev")
    commands = sum(bool(agent.turn(agent.start(), Message(row.text, SHIBUYA)).commands) for row in talk)
    report(f"Small talk that gives a command, {when}", f"{commands / len(talk):.1%}")


def million(folder):
    chance, towns = random.Random(SEED), [record.site for record in read_source(TOWNS).items]
    rows = []
    for town in chance.choices(towns, k=1_000_000):
        kind, suffix = chance.choice(list(KINDS.items()))
        lat, lon = town.lat + chance.gauss(0, 0.002), town.lon + chance.gauss(0, 0.002)
        rows.append((chance.choice(towns).name[:2] + town.name + suffix, kind, round(lat, 6), round(lon, 6)))
    with (folder / "million.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("name", "kind", "lat", "lon"), *rows])
    cost = measured(servers.ANNAI, "places", "import", folder / "million.csv")
    size = database_path().stat().st_size / 1e6
    report(
        "Importing a million more: time, memory, database",
        f"{cost.seconds:.0f} s, {cost.megabytes:.0f} MB, {size:.0f} MB",
    )

    bare = sqlite3.connect(folder / "bare.sqlite")
    bare.execute("CREATE TABLE places (name, kind, lat, lon)")
    bare.executemany("INSERT INTO places VALUES (?, ?, ?, ?)", rows)
    bare.executescript(
        "CREATE INDEX by_name ON places (name);"
        "CREATE VIRTUAL TABLE boxes USING rtree (id, south, north, west, east);"
        "INSERT INTO boxes SELECT rowid, lat, lat, lon, lon FROM places;"
    )
    nearby = """SELECT name, lat, lon FROM boxes JOIN places ON places.rowid = id
        WHERE north >= ? AND south <= ? AND east >= ? AND west <= ? AND kind = 'コンビニ'
        ORDER BY (lat - ?) * (lat - ?) + (lon - ?) * (lon - ?) LIMIT 3"""
    names, points = (
        [row[0] for row in chance.sample(rows, 2000)],
        [row[2:] for row in chance.sample(rows, 2000)],
    )
    by_name = median_seconds(
        lambda name: bare.execute("SELECT * FROM places WHERE name = ?", (name,)).fetchall(), names
    )

    def bare_nearby(point):
        return bare.execute(nearby, (*Box.around(point, 1000), *point[:1] * 2, *point[1:] * 2)).fetchall()

    around = median_seconds(bare_nearby, points)
    for label, seconds, bare_seconds in (
        (
            "A name lookup",
            median_seconds(lambda name: open_places().named(name_key(name)), names[:1000]),
            by_name,
        ),
        ("  resolved among namesakes", median_seconds(gazetteer.find, names[1000:]), by_name),
        (
            "The nearest three of a kind",
            median_seconds(lambda point: open_places().nearest(["#コンビニ"], point, 3), points),
            around,
        ),
    ):
        report(
            f"{label}, against bare SQLite", f"{seconds * 1e6:.0f} µs, {seconds / bare_seconds:.1f}x", "5x"
        )

    async def drive(port):
        client, seconds = servers.Client(port), []
        for number, (name, (lat, lon)) in enumerate(zip(names, points, strict=True)):
            for text in (f"{name}に行きたい", "近くのコンビニ"):
                began = time.perf_counter()
                await client.say(f"car{number}", text, metadata={"position": {"lat": lat, "lon": lon}})
                seconds.append(time.perf_counter() - began)
        return statistics.median(seconds)

    with servers.annai("--store", folder / "store.sqlite") as server:
        report("A destination or a search, over REST", f"{uvloop.run(drive(server.port)) * 1000:.1f} ms")
        report("The server's memory after 4,000 of them", f"{megabytes(server.process.pid):.0f} MB", "400 MB")


def main(folder):
    os.environ["ANNAI_HOME"] = str(folder)
    agent = load_agent()
    understanding(agent, "with no import")
    importing(folder)
    began = time.perf_counter()
    count = sum(each.places for each in import_places([*GEO.glob("*/*.gz"), EXTRACT], routing=False))
    report(f"Importing all {count:,} real places", f"{time.perf_counter() - began:.0f} s")
    understanding(agent, "with them")
    stations(agent)
    million(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
