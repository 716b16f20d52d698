"""`annai evaluate`."""

import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

import typer

from annai import nlu
from annai.cli.loading import load_with_progress
from annai.cli.replay import AsJson
from annai.cli.streams import write, write_json
from annai.cli.train import Data, Seed, Vectors
from annai.corpora import Dataset, read_dataset
from annai.errors import InputError
from annai.nlu.evaluation.scores import Answer, Figures

_CONFUSIONS_SHOWN = 5


def evaluate(
    data: Data,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A saved model, instead of the car agent's.")
    ] = None,
    as_json: AsJson = False,
    folds: Annotated[
        int | None, typer.Option(min=2, metavar="N", help="Cross-validate: train and test on DATA, N times.")
    ] = None,
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Cross-validate twelve variants of the published features.")
    ] = False,
    errors: Annotated[int, typer.Option(min=0, metavar="N", help="How many wrong examples to list.")] = 10,
    partition: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The rows to use, in data that is split: train, dev or test."),
    ] = None,
    vectors: Vectors = None,
    seed: Seed = 0,
) -> None:
    """Score a model on labelled examples, or cross-validate."""
    if bool(model) + bool(folds) + ablation > 1:
        raise InputError(
            "give only one of --model, --folds and --ablation; the last two train models of their own"
        )
    if vectors and not folds:
        raise InputError("--vectors goes with --folds; a saved model already holds its vectors")
    usual = ("train", "dev", "test") if folds or ablation else ("test", "dev", "train")
    dataset = read_dataset(*data, partition=partition or usual)
    if ablation:
        _print_ablation(dataset, seed, as_json)
        return
    if folds:
        result = nlu.cross_validate(
            dataset,
            folds,
            settings=nlu.Settings(vectors=vectors, seed=seed),
            on_fold=lambda number: write(sys.stderr, f"[{number}/{folds}] Training and testing"),
        )
    else:
        loaded = nlu.Model.load(model) if model else load_with_progress().model
        result = nlu.evaluate(loaded, dataset)
        if unknown := sorted(result.intents.keys() - {*loaded.intents}):
            hint = "" if model else " To score your own model, name it with --model."
            write(
                sys.stderr,
                f"The model lacks {len(unknown)} of the intents, such as {unknown[0]}; "
                f"their examples count as wrong.{hint}",
            )
    if as_json:
        write_json(sys.stdout, result.as_json(errors))
    else:
        write(sys.stdout, "\n".join(_described(result, errors)))


def _print_ablation(dataset: Dataset, seed: int, as_json: bool) -> None:
    from annai.nlu.evaluation.search import ablation

    rows = []
    for number, (settings, accuracy) in enumerate(ablation(dataset, seed), 1):
        row = {
            "bigram_selection": bool(settings.features.bigram_pos),
            "categories": settings.features.categories,
            "k": settings.features.decay,
            "features": settings.max_features,
            "cost": settings.cost,
            "accuracy": accuracy,
        }
        rows.append(row)
        if as_json:
            write(sys.stderr, f"[{number}/12] {accuracy:.1%}")
            continue
        if number == 1:
            write(sys.stdout, "bigram selection  categories    k  features  cost  accuracy")
        shown = row | {
            name: "yes" if value else "no" for name, value in row.items() if isinstance(value, bool)
        }
        write(
            sys.stdout,
            "{bigram_selection:<18}{categories:<12}{k:3.1f}{features:10,}{cost:6g}{accuracy:10.1%}".format_map(
                shown
            ),
        )
    if as_json:
        write_json(sys.stdout, {"ablation": rows})


def _described(result: nlu.Evaluation, errors: int) -> Iterator[str]:
    yield from _table("Intent", result.intents)
    yield from _table("Entity", result.entities)
    if result.confusions:
        yield "Confused most often"
        for confusion in result.confusions[:_CONFUSIONS_SHOWN]:
            yield "{count:6}  {intent} taken for {predicted}".format_map(confusion)
        yield ""
    if result.errors and errors:
        yield f"Wrong examples ({min(errors, len(result.errors)):,} of {len(result.errors):,})"
        for answer in result.errors[:errors]:
            yield from _error(answer)
        yield ""
    rejection = result.rejection
    yield f"{'Examples':<32}{result.examples:>7,}"
    for name, share in {
        "Intent accuracy": result.intent_accuracy,
        "Slot F1": result.slot_f1,
        "Exact match": result.exact_match,
        "In scope, right and accepted": rejection.in_scope_accuracy,
        "In scope, rejected": rejection.in_scope_rejected,
        "Out of scope, caught": rejection.out_of_scope_recall,
    }.items():
        if share is not None:
            yield f"{name:<32}{share:7.1%}"


def _table(title: str, rows: Mapping[str, Figures]) -> Iterator[str]:
    """The name comes last, since Japanese would put columns after it out of line."""
    if rows:
        yield f"Precision  Recall      F1  Examples  {title}"
        for name, own in sorted(rows.items(), key=lambda row: -row[1].f1):
            yield f"{own.precision:9.1%}{own.recall:8.1%}{own.f1:8.1%}{own.support:10,}  {name}"
        yield ""


def _error(answer: Answer) -> Iterator[str]:
    example = answer.example
    yield f"  {example.source}: {example.text!r}"
    if example.intent and answer.intent != example.intent:
        yield f"    {example.intent} taken for {answer.intent} ({answer.confidence:.2f})"
    for verb, slots in [
        ("missed", answer.gold_slots - answer.slots),
        ("added", answer.slots - answer.gold_slots),
    ]:
        for entity, start, end, role in sorted(slots, key=lambda slot: slot[1]):
            yield f"    {verb} {entity}{f' ({role})' if role else ''} {example.text[start:end]!r}"
