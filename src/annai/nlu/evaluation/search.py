"""The published way to choose the SVM's features: cross-validate each choice, with selection by F-score."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from annai.corpora import Dataset, Example
from annai.errors import InputError
from annai.nlu.evaluation.folds import fold_numbers
from annai.nlu.features import FeatureSettings, Featurizer, lemmatized
from annai.nlu.preprocess import preprocess
from annai.nlu.settings import PUBLISHED, Settings
from annai.nlu.training.lexicon import Lexicon
from annai.nlu.training.parallel import meanwhile, without_collection
from annai.nlu.training.pipeline import entity_regexes
from annai.nlu.training.svm import FeatureTable, by_f_score, feature_scale, fit_linear, normalised

_FOLDS = 5
_DECAYS = (1.0, 0.9, 0.8)
_SELECTED_POS = FeatureSettings().bigram_pos
_KEPT_SHARES = (1.0, 0.5, 0.25, 0.1)
_COSTS = (1.0, 0.3, 3.0)


class Trial(NamedTuple):
    settings: Settings
    accuracy: float
    """Of the linear judge alone, over five folds."""


def ablation(data: Dataset | Iterable[Example], seed: int = 0) -> Iterator[Trial]:
    """The published recipe with and without bigram selection and categories, at three decays.

    Each of the twelve has the number of features and the cost that suit it best.
    """
    settings = replace(PUBLISHED, seed=seed)
    validator = _Validator(Dataset.of(data), settings)
    for bigram_pos, categories, decay in product(((), _SELECTED_POS), (False, True), _DECAYS):
        features = replace(settings.features, bigram_pos=bigram_pos, categories=categories, decay=decay)
        yield validator.tuned(replace(settings, features=features))


def search(
    data: Dataset | Iterable[Example],
    settings: Settings | None = None,
    on_trial: Callable[[Trial], None] = lambda trial: None,
) -> Settings:
    """Change one choice of features at a time, keep what helps, and then tune the selection and the cost."""
    settings = settings or Settings()
    dataset = Dataset.of(data)
    validator = _Validator(dataset, settings)
    changes: list[Callable[[FeatureSettings], FeatureSettings]] = [
        lambda own: own,
        lambda own: replace(own, decay=1.0),
        lambda own: replace(own, decay=0.9),
        lambda own: replace(own, decay=0.8),
        lambda own: replace(own, bigram_pos=() if own.bigram_pos else _SELECTED_POS),
        lambda own: replace(own, categories=not own.categories),
        lambda own: replace(own, characters=not own.characters),
    ]
    best = Trial(settings, -1)
    for change in changes:
        changed = replace(best.settings, features=change(best.settings.features))
        on_trial(trial := validator.trials(validator.table(changed), [changed])[0])
        best = max(best, trial, key=_accuracy)
    on_trial(tuned := validator.tuned(best.settings))
    return max(best, tuned, key=_accuracy).settings


def _accuracy(trial: Trial) -> float:
    return trial.accuracy


class _Validator:
    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        examples = [example for example in dataset.examples if example.intent]
        if len({example.intent for example in examples}) < 2:
            raise InputError("the feature search needs examples of at least two intents")
        self._folds = np.array(fold_numbers(examples, _FOLDS, settings.seed))
        self._labels = np.unique([example.intent for example in examples], return_inverse=True)[1]
        dictionary, self._traits = Lexicon.build(dataset, settings)
        regexes = entity_regexes(dataset)
        self._utterances = [preprocess(example.text, dictionary, regexes) for example in examples]
        self._word_classes = lemmatized(dataset.word_classes)

    @without_collection()
    def table(self, settings: Settings) -> FeatureTable:
        return FeatureTable(
            map(Featurizer(settings.features, self._word_classes, self._traits), self._utterances)
        )

    def tuned(self, settings: Settings) -> Trial:
        table = self.table(settings)
        sizes = [max(round(len(table.names) * share), 1) for share in _KEPT_SHARES]
        grid = [replace(settings, max_features=size, cost=cost) for size, cost in product(sizes, _COSTS)]
        return max(self.trials(table, grid), key=_accuracy)

    def trials(self, table: FeatureTable, grid: list[Settings]) -> list[Trial]:
        others = meanwhile(lambda: [self._right(table, grid, fold) for fold in range(1, _FOLDS, 2)])
        counts = [self._right(table, grid, fold) for fold in range(0, _FOLDS, 2)] + others()
        return list(map(Trial, grid, (np.sum(counts, axis=0) / len(self._labels)).tolist()))

    def _right(self, table: FeatureTable, grid: list[Settings], fold: int) -> list[int]:
        """How many of a fold each of the settings gets right. The features are ranked without that fold."""
        tested = self._folds == fold
        known, labels = np.unique(self._labels[~tested], return_inverse=True)
        ranked = by_f_score(table.matrix[~tested], labels)
        scaled = normalised(table.matrix, feature_scale(table.matrix[~tested]))
        counts = []
        for settings in grid:
            kept = scaled[:, np.sort(ranked[: settings.max_features])]
            weights, bias = fit_linear(kept[~tested], labels, settings)
            predicted = known[np.argmax(kept[tested] @ weights + bias, axis=1)]
            counts.append(int(np.sum(predicted == self._labels[tested])))
        return counts
