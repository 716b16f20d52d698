"""The reference-probability model: what is known of each word, and the regression over it."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

Memory = tuple[tuple[tuple[str, str, str], ...], ...]
"""The latest utterances, newest first. Each is its mentions, as word, role and kind."""
Features = dict[str, float]


class Model(NamedTuple):
    intercept: float
    weights: Mapping[str, float]

    def probability(self, features: Features) -> float:
        weight = self.weights.get
        score = self.intercept
        for name, value in features.items():
            score += weight(name, 0.0) * value
        return 0.5 + 0.5 * math.tanh(score / 2)


def features_of(memory: Memory) -> dict[str, Features]:
    """Frequency, role and part of speech, with each mention weighted by 1/distance."""
    words: dict[str, Features] = {}
    for distance, utterance in enumerate(memory, 1):
        for word, role, kind in utterance:
            features = words.setdefault(word, {})
            for name in ("frequency", role, kind):
                features[name] = features.get(name, 0.0) + 1 / distance
    return words


@cache
def bundled_model() -> Model:
    saved = json.loads(Path(__file__).with_name("coefficients.json").read_text("utf-8"))
    return Model(saved["intercept"], saved["weights"])
