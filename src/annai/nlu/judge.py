"""The task judge: a linear SVM and a small network, whose scores add up to calibrated probabilities."""

import math
from collections.abc import Sequence
from itertools import repeat

import numpy as np

from annai.nlu.encoder import Floats
from annai.nlu.features import Features


class Judge:
    """`table` is the SVM, with a row for each feature and a last row for every unknown one.

    Its last column is the feature's scale (inverse document frequency); the others are the weights
    of the intents, with that scale and the softmax temperature folded in.
    `network` has a row of weights for each intent, over the encoder's first units.
    """

    def __init__(
        self, intents: Sequence[str], features: Sequence[str], table: Floats, bias: Floats, network: Floats
    ) -> None:
        count = len(intents)
        if table.shape != (len(features) + 1, count + 1) or bias.shape != (count,) or len(network) != count:
            raise ValueError("the judge's weights do not fit its features and intents")
        self.intents = tuple(intents)
        self.rows = dict(zip(features, range(len(features)), strict=True))
        self.table = table
        self.bias = bias
        self.network = network

    def probabilities(self, features: Features, vectors: Floats) -> Floats:
        count = len(features)
        rows = np.fromiter(map(self.rows.get, features, repeat(-1)), np.intp, count)
        values = np.fromiter(features.values(), np.float32, count)
        chosen = self.table.take(rows, axis=0)
        # Unknown features have no weights but count in the length, so unfamiliar text scores low everywhere.
        scaled = values * chosen[:, -1]
        scores = values.dot(chosen)[:-1] / math.sqrt(scaled.dot(scaled)) + self.bias
        scores += self.network.dot(np.maximum.reduce(vectors[:, : self.network.shape[1]], initial=0))
        odds: Floats = np.exp(scores - scores[scores.argmax()])
        odds /= np.add.reduce(odds)
        return odds
