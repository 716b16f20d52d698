"""How training and parsing grow with their input, on generated examples. Needs Linux."""

import random
import sys
import tempfile
import time
from pathlib import Path

from common import measured, own, report

from annai import nlu
from annai.corpora import Example, Span, write_examples

ANNAI = str(Path(sys.executable).with_name("annai"))
TEXTS = [row.text for row in own("carnav-tune")]
ENDINGS = {"go": "まで案内して", "weather": "の天気を教えて", "book": "を予約したい"}


def generated(count):
    """Three intents. Each text has an opening from the car's lines and a made-up name."""
    chance = random.Random(0)
    kanji = sorted({character for text in TEXTS for character in text if "一" <= character <= "鿿"})
    for _ in range(count):
        opening, name = chance.choice(TEXTS)[:8] + "、", "".join(chance.choices(kanji, k=3))
        intent = chance.choice(list(ENDINGS))
        yield Example(
            opening + name + ENDINGS[intent], intent, (Span(len(opening), len(opening) + 3, "place"),)
        )


def main(scratch):
    data, folder = scratch / "examples.jsonl", scratch / "model"
    for count in (30, 30, 3_000, 30_000, 300_000):  # the first run may compile
        write_examples(data, generated(count))
        cost = measured(ANNAI, "train", data, "--out", folder)
        report(f"annai train, {count:,} examples", f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
    model = nlu.Model.load(folder)
    whole = "".join(example.text for example in generated(2000))
    for length in (20, 200, 2000):
        texts = [whole[start : start + length] for start in range(0, len(whole) - length, length)]
        began = time.perf_counter()
        parsed = sum(1 for _ in model.parse_many(texts))
        report(
            f"Model.parse, {length:,} characters", f"{(time.perf_counter() - began) / parsed * 1e6:,.0f} µs"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
