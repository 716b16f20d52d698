"""`annai train` and `annai lookups`."""

import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from annai import nlu
from annai.cli.loading import training_progress
from annai.cli.streams import write
from annai.corpora import Dataset, Example, read_dataset, read_lookup
from annai.errors import InputError

_CONFLICTS_LISTED = 10

Data = Annotated[
    list[Path],
    typer.Argument(
        metavar="DATA...", help="Rasa YAML, JSON Lines, MASSIVE, CSV, TSV or xlsx; or folders of them."
    ),
]
Vectors = Annotated[Path | None, typer.Option(metavar="FILE", help="Word vectors that gensim can read.")]
Seed = Annotated[
    int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The same data and seed give the same model.")
]


def train(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save the model.")],
    lookup: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Names for the entity that the file is named after."),
    ] = None,
    vectors: Vectors = None,
    measures: Annotated[
        bool, typer.Option("--measures", help="Report dates, times and quantities that no example labels.")
    ] = False,
    speech: Annotated[
        bool, typer.Option("--speech", help="Also learn the examples in kana and with fillers.")
    ] = False,
    threshold: Annotated[
        float, typer.Option(min=0, max=1, metavar="P", help="Reject a text whose best intent is less likely.")
    ] = nlu.Rejection().threshold,
    search: Annotated[
        bool, typer.Option("--search", help="Choose the SVM's features by cross-validation.")
    ] = False,
    partition: Annotated[
        str, typer.Option(metavar="NAME", help="The rows to use, in data that is split.")
    ] = "train",
    all_conflicts: Annotated[
        bool, typer.Option("--all-conflicts", help="List every conflict of labels.")
    ] = False,
    seed: Seed = 0,
) -> None:
    """Train a model on your own examples."""
    from annai.model_folders import check_replaceable

    began = time.perf_counter()
    check_replaceable(out)
    dataset = read_dataset(*data, partition=partition)
    dataset.entries += (entry for path in lookup or () for entry in read_lookup(path))
    _report_conflicts(dataset.conflicts(), None if all_conflicts else _CONFLICTS_LISTED)
    settings = nlu.Settings(vectors=vectors, measures=measures, noise=speech, seed=seed)
    settings = replace(settings, rejection=nlu.Rejection(threshold=threshold))
    if search:
        settings = _searched(dataset, settings)
    with training_progress(f"Training on {_contents(dataset)}.") as on_step:
        model = nlu.train(dataset, settings=settings, on_step=on_step)
    model.save(out)
    write(sys.stderr, f"Saved model {model.id} in {out} after {time.perf_counter() - began:.1f} s.")


def lookups(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Names for the entity that each file is named after."),
    ],
    model: Annotated[Path, typer.Option(metavar="DIR", help="The saved model to change.")],
) -> None:
    """Replace a model's lookups, without training it again."""
    loaded = nlu.Model.load(model)
    entries = []
    for path in files:
        if not (own := list(read_lookup(path))):
            raise InputError(f"{path} holds no names; write one a line")
        entries += own
    known = {each.partition(".")[0] for each in loaded.dictionary.categories()}.union(
        *loaded.slots.entities.values()
    )
    for entity in sorted({entry.category.partition(".")[0] for entry in entries} - known):
        write(sys.stderr, f"{entity} is a new entity. The model had: {', '.join(sorted(known)) or 'none'}.")
    changed = loaded.with_lookups(entries)
    changed.save(model)
    categories = ", ".join(dict.fromkeys(entry.category for entry in entries))
    write(
        sys.stderr,
        f"Saved model {changed.id} in {model}, with {_counted(len(entries), 'name')} for {categories}.",
    )


def _searched(dataset: Dataset, settings: nlu.Settings) -> nlu.Settings:
    from annai.nlu.evaluation.search import search

    write(sys.stderr, "Searching the features, with five folds for each choice.")
    found = search(
        dataset,
        settings,
        lambda trial: write(sys.stderr, f"  {trial.accuracy:.1%}  {_choices(trial.settings)}"),
    )
    write(sys.stderr, f"Chosen: {_choices(found)}")
    return found


def _choices(settings: nlu.Settings) -> str:
    features = settings.features
    switches = {
        "bigram selection": features.bigram_pos,
        "categories": features.categories,
        "characters": features.characters,
    }
    chosen = [name for name, is_on in switches.items() if is_on]
    return ", ".join(
        [
            f"k={features.decay:g}",
            *chosen,
            f"up to {settings.max_features:,} features",
            f"C={settings.cost:g}",
        ]
    )


def _contents(dataset: Dataset) -> str:
    counts = {
        "example": len(dataset.examples),
        "intent": len({example.intent for example in dataset.examples} - {""}),
        "entity type": len({span.entity for example in dataset.examples for span in example.spans}),
        "lookup name": len(dataset.entries),
        "synonym": len(dataset.synonyms),
    }
    return ", ".join(_counted(count, noun) for noun, count in counts.items() if count)


def _report_conflicts(conflicts: Sequence[Sequence[Example]], limit: int | None) -> None:
    if not conflicts:
        return
    write(
        sys.stderr,
        f"Conflicting labels on {_counted(len(conflicts), 'text')}. Keep one label for each.",
    )
    for group in sorted(conflicts, key=lambda group: len({each.intent for each in group}) == 1)[:limit]:
        write(sys.stderr, f"  {group[0].text!r}")
        for example in dict.fromkeys(group):
            spans = (f"{span.entity}={example.text[span.start : span.end]!r}" for span in example.spans)
            write(sys.stderr, f"    {example.source}: {' '.join([example.intent, *spans])}")
    if limit and len(conflicts) > limit:
        write(sys.stderr, f"  and {len(conflicts) - limit:,} more; --all-conflicts lists them")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
