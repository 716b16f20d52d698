"""What the benchmarks of topics share."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from peers.environments import HERE, python_of
from scipy import sparse

ANNAI = Path(sys.executable).with_name("annai")
_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)


def peer_command(job, **arguments):
    return [python_of("topic_peers"), HERE / "topic_peers.py", job, json.dumps(arguments, default=str)]


def peer(job, **arguments):
    return json.loads(
        subprocess.run(peer_command(job, **arguments), stdout=subprocess.PIPE, check=True).stdout
    )


def saved(counts, name="counts"):
    sparse.save_npz(SCRATCH / f"{name}.npz", counts, compressed=False)
    return SCRATCH / f"{name}.npz"


def written(rows, name="rows"):
    with (SCRATCH / f"{name}.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return SCRATCH / f"{name}.jsonl"
