"""Time and memory of the car agent, each beside its yardstick in the same run. Needs Linux or macOS."""

import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import fugashi
import unidic_lite
from common import own, report

from annai.agent import load_agent

ANNAI = str(Path(sys.executable).with_name("annai"))
TEXTS = [row.text for row in own("carnav-test")]
ROUNDS = 9
# A child's peak memory starts at its parent's, so a small process has to be the parent.
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def interleaved(*jobs):
    """The median time of each job. They take turns, so that a busy machine slows all alike."""
    rounds = [[seconds(job) for job in jobs] for _ in range(ROUNDS)]
    return [median(times) for times in zip(*rounds, strict=True)]


def run(*command, lines=()):
    text = "".join(f"{line}\n" for line in lines)
    return subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True).stdout


def first_reply(*options):
    with subprocess.Popen(
        [ANNAI, "chat", "--json", *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as chat:
        chat.stdin.write("横浜駅に行きたい\n".encode())
        chat.stdin.flush()
        assert chat.stdout.readline()
        chat.kill()


def conversation(agent, texts):
    state = agent.start()
    for text in texts:
        state = agent.turn(state, text).conversation


def tagging(tagger, texts):
    for text in texts:
        [word.feature for word in tagger(text)]


def million_names(folder):
    """A project whose dictionary has a million generated names that start as real ones do."""
    chance = random.Random(0)
    kanji = sorted({character for text in TEXTS for character in text if "一" <= character <= "鿿"})
    endings = ["駅", "公園", "病院", "小学校", "ビル", "店", "町", "神社"]
    names = set()
    while len(names) < 1_000_000:
        names.add("".join(chance.choices(kanji, k=chance.randint(3, 5))) + chance.choice(endings))
    (folder / "dictionaries").mkdir(parents=True)
    (folder / "dictionaries" / "place.tsv").write_text("\n".join(["name", *sorted(names)]), "utf-8")
    return folder


def main(scratch):
    os.environ["ANNAI_HOME"] = str(scratch / "home")
    report(
        "First start, with training", f"{seconds(lambda: run(ANNAI, 'parse', 'はい')):.1f} s", "about 15 s"
    )

    start, sklearn = interleaved(first_reply, lambda: run(sys.executable, "-c", "import sklearn.svm"))
    report(
        f"Cached start to first reply (import sklearn.svm: {sklearn:.2f} s)",
        f"{start:.2f} s, {start / sklearn:.2f}x",
        "must 1x, aim 0.5x",
    )

    agent = load_agent()
    tagger = fugashi.Tagger(shlex.join(["-r", f"{unidic_lite.DICDIR}/mecabrc", "-d", unidic_lite.DICDIR]))
    long_texts = ["、".join(TEXTS[first : first + 10]) for first in range(0, len(TEXTS), 10)]
    for name, texts in [("A turn", TEXTS), ("A turn ten times as long", long_texts)]:
        turn, tag = interleaved(partial(conversation, agent, texts), partial(tagging, tagger, texts))
        each = 1e6 / len(texts)
        report(
            f"{name} (fugashi: {tag * each:.0f} µs)",
            f"{turn * each:.0f} µs, {turn / tag:.1f}x",
            "must 40x, aim 15x",
        )

    for repeats in (1, 10):
        lines = TEXTS * repeats
        for command in (["parse"], ["chat", "--json"]):
            taken = seconds(partial(run, ANNAI, *command, lines=lines))
            report(f"annai {' '.join(command)}, {len(lines):,} lines, with start-up", f"{taken:.2f} s")
        peak = float(run(sys.executable, "-c", PEAK_MEMORY, ANNAI, "chat", lines=lines))
        report(f"Peak resident memory over {len(lines):,} turns", f"{peak:.0f} MB", "must 300 MB, aim 150 MB")

    project = million_names(scratch / "project")
    report(
        "A million more names: first start",
        f"{seconds(partial(run, ANNAI, 'chat', '--project', project)):.1f} s",
    )
    large = load_agent(project)
    for name, (usual, with_million) in [
        ("cached start", interleaved(first_reply, partial(first_reply, "--project", project))),
        ("a turn", interleaved(partial(conversation, agent, TEXTS), partial(conversation, large, TEXTS))),
    ]:
        report(f"A million more names: {name}", f"{with_million / usual - 1:+.0%}", "at most +20%")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
