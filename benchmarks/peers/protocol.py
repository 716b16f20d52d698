"""The command line that every runner shares. Standard library only, and Python 3.10 for Rasa's sake.

    python RUNNER.py train TRAIN.jsonl MODEL_DIR [--epochs N]
    python RUNNER.py parse MODEL_DIR TEST.jsonl OUT.json

A row is {"text", "intent", "entities": [{"start", "end", "entity"}]}, with offsets in characters.
"""

import argparse
import json
from pathlib import Path
from time import perf_counter

WARM_UP = ["こんにちは", "明日の東京の天気を教えてください", "朝七時に起こして", "音量を少し下げてほしい"]


def main(train, load):
    """Run `train(rows, folder, epochs)`, or time the parser that `load(folder)` returns.

    `folder` is a Path that exists by the time `train` sees it; `epochs` is None unless given.
    A parser maps a text to `(intent, confidence, [(start, end, entity)])`.
    """
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="command", required=True)
    training = commands.add_parser("train")
    training.add_argument("rows", type=Path)
    training.add_argument("model", type=Path)
    training.add_argument("--epochs", type=int)
    parsing = commands.add_parser("parse")
    for name in ("model", "rows", "out"):
        parsing.add_argument(name, type=Path)
    args = parser.parse_args()

    with args.rows.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines if line.strip()]
    if args.command == "train":
        args.model.mkdir(parents=True, exist_ok=True)
        train(rows, args.model, args.epochs)
    else:
        result = measure(load, args.model, [row["text"] for row in rows])
        args.out.write_text(json.dumps(result, ensure_ascii=False), encoding="utf-8")


def measure(load, folder, texts):
    """Time loading, which leaves out the runner's top-level imports, and then each parse."""
    began = perf_counter()
    parse = load(folder)
    load_seconds = perf_counter() - began
    for text in WARM_UP:
        parse(text)

    latencies, predictions = [], []
    for text in texts:
        began = perf_counter()
        intent, confidence, spans = parse(text)
        latencies.append(perf_counter() - began)
        entities = [{"start": start, "end": end, "entity": entity} for start, end, entity in spans]
        predictions.append({"intent": intent, "confidence": float(confidence), "entities": entities})
    peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return {
        "load_seconds": load_seconds,
        "megabytes": peak,
        "latencies": latencies,
        "predictions": predictions,
    }
