"""The reference-probability model: a few logistic regressions, kept as JSON."""

import json
from functools import cache
from math import tanh
from pathlib import Path
from typing import NamedTuple

from annai.errors import DataError
from annai.topics.salience.features import Features, Memory, features_of, opens_prose, published_features

FORMAT_VERSION = 1
INTERCEPT = "intercept"
BUNDLED = Path(__file__).with_name("coefficients.json")
_LARGEST_WEIGHT = 1e6

Weights = dict[str, float]


class Regressions(NamedTuple):
    repeated: Weights
    """That the next utterance says the word again."""
    implied_in_talk: Weights
    """That it refers to the word without saying it: by a pronoun, another name or an omitted argument."""
    implied_in_prose: Weights
    """The same, in the first sentences of a written text."""
    published: Weights
    """The paper's single regression."""


class Model(NamedTuple):
    regressions: Regressions
    published: bool = False
    """Whether to follow the paper's recipe."""

    def probabilities(self, memory: Memory) -> dict[str, float]:
        repeated, in_talk, in_prose, published = self.regressions
        if self.published:
            return {word: _logistic(published, each) for word, each in published_features(memory).items()}
        words = features_of(memory)
        implied = in_prose if opens_prose(memory, len(words)) else in_talk
        return {
            word: 1 - (1 - _logistic(repeated, each)) * (1 - _logistic(implied, each))
            for word, each in words.items()
        }


def _logistic(weights: Weights, features: Features) -> float:
    score = weights[INTERCEPT]
    for name in features:
        if name in weights:
            score += weights[name] * features[name]
    return 0.5 + 0.5 * tanh(score / 2)


@cache
def bundled_model() -> Model:
    return _parsed(BUNDLED, BUNDLED.read_text("utf-8"))


def load_model(path: Path) -> Model:
    from annai.corpora.files import read_text

    return _parsed(path, read_text(path))


def save_model(model: Model, path: Path, credit: str) -> None:
    from annai.storage import private_file

    saved = {"format": FORMAT_VERSION, "credit": credit, "regressions": model.regressions._asdict()}
    with private_file(path) as draft:
        draft.write_text(json.dumps(saved, ensure_ascii=False, indent=2) + "\n", "utf-8", "replace")


def _parsed(path: Path, text: str) -> Model:
    problem = f"is not a salience model of format {FORMAT_VERSION}; make one with annai topics train-salience"
    try:
        saved = json.loads(text)
        regressions = Regressions(**saved["regressions"])
        is_sound = saved["format"] == FORMAT_VERSION and all(
            INTERCEPT in weights and all(abs(weight) < _LARGEST_WEIGHT for weight in weights.values())
            for weights in regressions
        )
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise DataError(path, problem) from error
    if not is_sound:
        raise DataError(path, problem)
    return Model(regressions)
