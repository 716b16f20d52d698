import math
from collections import Counter

import numpy as np
import pytest

from annai.nlu.extractor import BEGIN, END, INSIDE, Extractor, Weights

LABELS, UNITS, LONGEST = 2, 3, 2


def labellings(first, count):
    """Every way to label the tokens from `first` on."""
    if first >= count:
        yield ()
        return
    yield from labellings(first + 1, count)
    for stop in range(first + 1, min(first + LONGEST, count) + 1):
        for label in range(LABELS):
            yield from (((label, first, stop), *rest) for rest in labellings(stop, count))


def score(labelling, hidden, weights):
    total, last = 0, -1
    for label, first, stop in labelling:
        edges = weights.edges[label]
        total += hidden[first] @ edges[BEGIN] + hidden[stop - 1] @ edges[END]
        total += hidden[first:stop].sum(axis=0) @ edges[INSIDE] + weights.lengths[label, stop - first - 1]
        total += weights.priors[0, label] + weights.transitions[last, label]
        last = label
    return total + weights.endings[0, last]


def random_weights(chance, deviation):
    shapes = [
        (1, UNITS),
        (LABELS, 3, UNITS),
        (LABELS, LONGEST),
        (1, LABELS),
        (LABELS + 1,) * 2,
        (1, LABELS + 1),
    ]
    return Weights(*(chance.normal(0, deviation, shape).astype(np.float32) for shape in shapes))


@pytest.mark.parametrize("seed", range(25))
def test_the_spans_are_those_that_all_labellings_together_favour(seed):
    chance = np.random.default_rng(seed)
    weights, vectors = random_weights(chance, 0.6), chance.normal(size=(5, UNITS)).astype(np.float32)
    hidden = np.maximum(vectors + weights.intents[0], 0)
    odds = Counter()
    for labelling in labellings(0, len(vectors)):
        odds.update(dict.fromkeys((None, *labelling), math.exp(score(labelling, hidden, weights))))
    total = odds.pop(None)
    found = Extractor(weights, [True]).spans(vectors, 0)
    assert {span for span in odds if odds[span] / total > 0.52} <= set(found)
    assert all(odds[span] / total > 0.28 for span in found)


def test_a_long_text_of_sure_spans_does_not_overflow():
    weights = random_weights(np.random.default_rng(0), 0.1)
    weights.lengths[1, 0] = 40
    found = Extractor(weights, [True]).spans(np.zeros((2000, UNITS), np.float32), 0)
    assert found == [(1, first, first + 1) for first in range(2000)]
