"""Speed and memory of `annai replay` on generated logs. Pass --million for a million rows. Needs Linux."""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from common import measured, own, report

ANNAI = str(Path(sys.executable).with_name("annai"))
OPEN_CONVERSATIONS = 1000
OPENINGS = ["", "えっと、", "あの、", "ねえ、", "すみません、"]


def write_log(path, count):
    """Interleaved conversations of five turns on average, half labelled, with many different texts."""
    chance, rows = random.Random(0), own("carnav-test")
    conversations = list(range(OPEN_CONVERSATIONS))
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            slot, row = chance.randrange(OPEN_CONVERSATIONS), chance.choice(rows)
            if chance.random() < 0.2:
                conversations[slot] = OPEN_CONVERSATIONS + number
            text = chance.choice(OPENINGS) + row.text
            fields = {"time": 1_700_000_000 + number / 100, "conversation": conversations[slot], "text": text}
            if chance.random() < 0.5:
                fields |= {"intent": row.intent, "queries": row.queries}
            elif chance.random() < 0.3:
                fields["text"] += "".join(chance.choices("あかさたなはまやらわ", k=6))
            file.write(json.dumps(fields, ensure_ascii=False) + "\n")


def main(scratch, options):
    subprocess.run([ANNAI, "parse", "はい"], stdout=subprocess.DEVNULL, check=True)  # trains, if need be
    for count in (10_000, 100_000, *([1_000_000] * ("--million" in options))):
        write_log(log := scratch / "log.jsonl", count)
        for jobs in sorted({1, len(os.sched_getaffinity(0))}):
            seconds, _, peak = measured(
                ANNAI, "replay", log, "--jobs", jobs, "--html", scratch / "report.html"
            )
            name = f"{count:,} rows, {jobs} core{'s' * (jobs > 1)}"
            report(f"{name}: speed, with start-up and the report", f"{count / seconds:,.0f} rows/s")
            report(f"{name}: peak memory of all processes", f"{peak:.0f} MB", "flat")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), sys.argv[1:])
