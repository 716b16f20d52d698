"""Cross-validation."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from annai.corpora import Dataset, Example
from annai.errors import InputError
from annai.nlu.evaluation.scores import Answer, Evaluation, answers, scored
from annai.nlu.normalize import key_of
from annai.nlu.settings import Settings
from annai.nlu.training.lexicon import Lexicon
from annai.nlu.training.pipeline import check_trainable, fit


def cross_validate(
    data: Dataset | Iterable[Example],
    folds: int = 5,
    *,
    settings: Settings | None = None,
    on_fold: Callable[[int], None] = lambda number: None,
) -> Evaluation:
    """Each example is answered by a model that was trained without its fold, and all are scored together."""
    dataset, settings = Dataset.of(data), settings or Settings()
    check_trainable(dataset.examples)
    numbered = list(zip(fold_numbers(dataset.examples, folds, settings.seed), dataset.examples, strict=True))
    lexicon = Lexicon.build(dataset, settings)
    every: list[Answer] = []
    for fold in range(folds):
        on_fold(fold + 1)
        rest = replace(dataset, examples=[example for number, example in numbered if number != fold])
        every += answers(
            fit(rest, lexicon, settings), [example for number, example in numbered if number == fold]
        )
    return scored(every)


def fold_numbers(examples: Sequence[Example], folds: int, seed: int) -> list[int]:
    """Each intent is spread evenly. Repeats of a text share a fold, so that none is tested on its twin."""
    keys = [key_of(example.text) for example in examples]
    by_intent = defaultdict(list)
    for key, example in dict(zip(keys, examples, strict=True)).items():
        by_intent[example.intent].append(key)
    chance = random.Random(seed)
    dealt = [key for own in by_intent.values() for key in chance.sample(own, len(own))]
    if not 2 <= folds <= len(dealt):
        raise InputError(
            f"cannot make {folds} folds of {len(dealt)} different texts; ask for 2 or more, up to that"
        )
    numbers = {key: index % folds for index, key in enumerate(dealt)}
    return [numbers[key] for key in keys]
