"""annai beside its peers on MASSIVE ja-JP, and alone on the other sets. Needs ANNAI_DATA.

usage: understanding.py [--test] [--no-rasa] [full] [few] [others]

Scores are on the dev splits unless --test is given. Rasa takes about 20 minutes for each of full and few.
"""

import gzip
import json
import random
from collections import Counter
from pathlib import Path

from common import DATA

RUNNERS = Path(__file__).parent / "peers"
SHOTS = 10


def rows_of(name, split):
    path = next((DATA / name).glob(f"{split}.jsonl*"))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def few(rows):
    """A seeded draw of ten rows an intent."""
    seen = Counter()
    drawn = []
    for row in random.Random(0).sample(rows, len(rows)):
        seen[row["intent"]] += 1
        if seen[row["intent"]] <= SHOTS:
            drawn.append(row)
    return drawn
