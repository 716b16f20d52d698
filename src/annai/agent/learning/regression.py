"""Whether a retrained model is worse than the one in service."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from annai.agent.replay import Source
from annai.agent.replay.changes import Changes
from annai.agent.replay.counting import utterance_key
from annai.agent.replay.reading import IntentNames, Log
from annai.agent.replay.replayer import Replayer
from annai.agent.replay.rows import Label, Row
from annai.agent.replay.workers import replayed
from annai.corpora import Example, read_dataset
from annai.corpora.files import plain_name
from annai.corpora.folders import YAML_SUFFIXES
from annai.errors import DataError
from annai.nlu import FALLBACK, Model

# Any retraining moves a few borderline examples either way, which says nothing about what was learned.
_STABLE = 0.997
_CLEAR = 0.99


def default_rows(model: Model, written: Sequence[Example], learned: Iterable[Example]) -> list[Row]:
    """The training examples that the model is clear about, and those learned before that it gets right.

    The less confident ones are left out, but never more than half of an intent.
    """
    understood = list(_understood(model, written))
    confidences = defaultdict(list)
    for example, confidence in understood:
        confidences[example.intent].append(confidence)
    least = {intent: min(_STABLE, median(values)) for intent, values in confidences.items()}
    examples = [example for example, confidence in understood if confidence >= least[example.intent]]
    examples += [example for example, _ in _understood(model, learned)]
    return [Row(number, each.text, label=Label(each.intent)) for number, each in enumerate(examples, 1)]


def overruled(model: Model, examples: Iterable[Example]) -> Iterator[tuple[str, str, str]]:
    """Text, intent and new label, where a label contradicts what the model is sure of."""
    for example in examples:
        name, confidence = model.parse(example.text).intent
        if name not in (example.intent, FALLBACK, *model.rejection.background) and confidence >= _CLEAR:
            yield example.text, name, example.intent


def _understood(model: Model, examples: Iterable[Example]) -> Iterator[tuple[Example, float]]:
    for example in examples:
        name, confidence = model.parse(example.text).intent
        if name == example.intent:
            # A rejected text has the confidence of the intent that it was not given.
            yield example, 1 - confidence if name == FALLBACK else confidence


def given_rows(path: Path, model: Model, accepted: Iterable[Example]) -> list[Row]:
    """A labelled log, a table or Rasa's YAML. The accepted examples give context, but earn no credit."""
    taught = {(utterance_key(example.text), example.intent) for example in accepted}
    rows = [
        row._replace(label=None)
        if row.label and (utterance_key(row.text), row.label.intent) in taught
        else row
        for row in _rows(path, model)
    ]
    if not any(row.label for row in rows):
        raise DataError(
            path, "has no labelled rows besides the examples to learn; name another regression set"
        )
    return rows


def _rows(path: Path, model: Model) -> Iterator[Row]:
    if plain_name(path).suffix not in YAML_SUFFIXES:
        yield from Log(path, IntentNames(model.intents))
        return
    for number, example in enumerate(read_dataset(path).examples, 1):
        queries = tuple(example.text[span.start : span.end] for span in example.spans)
        yield Row(number, example.text, label=Label(example.intent, queries))


def compared(rows: Iterable[Row], current: Source, trial: Source, jobs: int) -> dict[str, Any]:
    """In the shape of a replay's `comparison`."""
    changes = Changes()
    for outcome in replayed(rows, Replayer(trial, current), jobs):
        if outcome.label:
            changes.add(outcome, outcome.since_baseline, is_judged=True)
    return changes.as_json()
