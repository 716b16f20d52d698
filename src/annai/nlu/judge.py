"""The task judge: a linear SVM whose scores are calibrated into probabilities."""

import json
import math
from collections.abc import Sequence
from itertools import repeat
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annai.nlu.features import Features

Floats = NDArray[np.float32]


class Judge:
    """`table` has a row for each feature and a last row for every unknown one.

    Its last column is the feature's scale (inverse document frequency); the others are the weights
    of the intents, with that scale and the softmax temperature folded in.
    """

    def __init__(self, intents: Sequence[str], features: Sequence[str], table: Floats, bias: Floats) -> None:
        if table.shape != (len(features) + 1, len(intents) + 1) or bias.shape != (len(intents),):
            raise ValueError("the judge's weights do not fit its features and intents")
        self.intents = tuple(intents)
        self._rows = dict(zip(features, range(len(features)), strict=True))
        self._table = table
        self._bias = bias

    def probabilities(self, features: Features) -> Floats:
        count = len(features)
        rows = np.fromiter(map(self._rows.get, features, repeat(-1)), np.intp, count)
        values = np.fromiter(features.values(), np.float32, count)
        chosen = self._table.take(rows, axis=0)
        # Unknown features have no weights but count in the length, so unfamiliar text scores low everywhere.
        scaled = values * chosen[:, -1]
        scores = values.dot(chosen)[:-1] / math.sqrt(scaled.dot(scaled)) + self._bias
        odds: Floats = np.exp(scores - scores[scores.argmax()])
        odds /= np.add.reduce(odds)
        return odds

    def save(self, folder: Path) -> None:
        description = {"intents": self.intents, "bias": self._bias.tolist(), "features": list(self._rows)}
        (folder / "judge.json").write_text(json.dumps(description, ensure_ascii=False), "utf-8")
        np.save(folder / "judge.npy", self._table, allow_pickle=False)

    @classmethod
    def load(cls, folder: Path) -> "Judge":
        description = json.loads((folder / "judge.json").read_text("utf-8"))
        table = np.asarray(np.load(folder / "judge.npy", mmap_mode="r", allow_pickle=False))
        return cls(
            description["intents"], description["features"], table, np.array(description["bias"], np.float32)
        )
