"""annai beside its peers on MASSIVE ja-JP, and alone on the other sets. Needs ANNAI_DATA and Linux."""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean, median

from common import DATA, measured, report, rows_of
from peers.environments import python_of

from annai import nlu
from annai.corpora import read_dataset

RUNNERS = Path(__file__).parent / "peers"
SYSTEMS = ["annai_runner", "plain_sklearn", "fast_text", "rasa_diet"]
SHOTS = 10
# DIET takes hours for its usual 100 epochs of the full set, so there it stands for speed alone.
DIET_EPOCHS = {"full": 8, "few": 100}
OTHER_SETS = ["massive-en", "clinc150-en", "snips-en", "jmultiwoz-ja", "asdc-acts-ja", "wikipedia-ner-ja"]
FIGURES = {
    "intent": "{:.1%}",
    "slot F1": "{:.1%}",
    "exact": "{:.1%}",
    "training s": "{:.1f}",
    "training CPU s": "{:.1f}",
    "training MB": "{:.0f}",
    "loading s": "{:.2f}",
    "parse µs": "{:.0f}",
    "parsing MB": "{:.0f}",
}


def few(rows):
    """A seeded draw of ten rows an intent."""
    seen = Counter()
    drawn = []
    for row in random.Random(0).sample(rows, len(rows)):
        seen[row["intent"]] += 1
        if seen[row["intent"]] <= SHOTS:
            drawn.append(row)
    return drawn


def accuracy(rows, predictions):
    def spans(row):
        return {(span["start"], span["end"], span["entity"]) for span in row["entities"]}

    pairs = list(zip(rows, predictions, strict=True))
    right = sum(len(spans(row) & spans(said)) for row, said in pairs)
    return {
        "intent": mean(row["intent"] == said["intent"] for row, said in pairs),
        "slot F1": 2 * right / sum(len(spans(row)) + len(spans(said)) for row, said in pairs),
        "exact": mean(row["intent"] == said["intent"] and spans(row) == spans(said) for row, said in pairs),
    }


def run(system, size, split):
    """Train and parse, each in a process of its own."""
    training, tested = rows_of("massive-ja", "train"), rows_of("massive-ja", split)
    runner = [sys.executable if system == "annai_runner" else python_of(system), RUNNERS / f"{system}.py"]
    epochs = ["--epochs", DIET_EPOCHS[size]] if system == "rasa_diet" else []
    with tempfile.TemporaryDirectory() as scratch:
        train, test, model, out = (Path(scratch, name) for name in ("train", "test", "model", "out"))
        for path, rows in [(train, few(training) if size == "few" else training), (test, tested)]:
            path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        cost = measured(*runner, "train", train, model, *epochs, cwd=scratch)
        measured(*runner, "parse", model, test, out, cwd=scratch)
        result = json.loads(out.read_text("utf-8"))
    return accuracy(tested, result["predictions"]) | {
        "training s": cost.seconds,
        "training CPU s": cost.cpu_seconds,
        "training MB": cost.megabytes,
        "loading s": result["load_seconds"],
        "parse µs": median(result["latencies"]) * 1e6,
        "parsing MB": result["megabytes"],
    }


def compare(size, split, systems):
    print(f"MASSIVE ja-JP {split}, {'all' if size == 'full' else SHOTS} examples an intent")
    print(f"{'':<15}", *FIGURES, sep="  ")
    results = {}
    for system in systems:
        results[system] = run(system, size, split)
        cells = (form.format(results[system][name]).rjust(len(name)) for name, form in FIGURES.items())
        print(f"{system:<15}", *cells, sep="  ", flush=True)
    if size == "full" and {"annai_runner", "rasa_diet"} <= results.keys():
        for name, target in [
            ("training s", "must 30x, aim 100x"),
            ("parse µs", "must 20x, aim 50x"),
            ("parsing MB", "must 5x, aim 10x"),
            ("training MB", "must 5x, aim 10x"),
        ]:
            report(
                f"DIET over annai: {name}",
                f"{results['rasa_diet'][name] / results['annai_runner'][name]:.1f}x",
                target,
            )


def others(split):
    for name in OTHER_SETS:
        model = nlu.train(read_dataset(DATA / name))
        result = nlu.evaluate(model, read_dataset(DATA / name, partition=split))
        shares = {"intent": result.intent_accuracy, "slot F1": result.slot_f1, "exact": result.exact_match}
        if result.rejection.out_of_scope:
            shares = {
                "in scope, after rejection (must 92%)": result.rejection.in_scope_accuracy,
                "out-of-scope recall (must 60%)": result.rejection.out_of_scope_recall,
            }
        for measure, share in shares.items():
            if share is not None:
                report(f"{name} {split}: {measure}", f"{share:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["full", "few", "others"], help="full, few or others")
    parser.add_argument("--test", action="store_const", const="test", default="dev", dest="split")
    parser.add_argument(
        "--systems", nargs="+", choices=SYSTEMS, default=SYSTEMS, help="Rasa takes half an hour"
    )
    options = parser.parse_args()
    if DATA is None:
        parser.error("set ANNAI_DATA to the folder that holds data/nlu")
    for part in options.parts:
        others(options.split) if part == "others" else compare(part, options.split, options.systems)
