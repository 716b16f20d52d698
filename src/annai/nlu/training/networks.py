"""Fitting the encoder together with the two things that read it: the intent network and the CRF.

Several small networks are trained apart and then laid side by side, so that one pass runs them all.
"""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annai.nlu.attributes import CONTEXT_SIZE, REACH, context_attributes, word_attributes
from annai.nlu.dictionary import Dictionary
from annai.nlu.encoder import Floats
from annai.nlu.extractor import Found, Weights
from annai.nlu.morphemes import Morpheme
from annai.nlu.preprocess import Utterance, preprocess
from annai.nlu.settings import NetworkSettings, Settings
from annai.nlu.training.kernels import Array, Rows, Table, intent_epoch, span_epoch
from annai.nlu.traits import Traits

_MASK_LENGTH = 1 << 16
_SHORTEST_LIMIT = 8
# In a large set, an attribute that occurs once or twice is not worth its memory.
_EXAMPLES_PER_STRAY, _MOST_STRAYS = 8000, 2
_FEWEST_STEPS = 10_000
_TABLE_NOISE, _OUTPUT_NOISE = 0.02, 0.1
_FIRST_PRIOR = -3.0


class _Dropout(NamedTuple):
    """What each step leaves out: shares of the attributes and units, and the rare attributes."""

    attributes: float
    units: float
    rarity: int
    """An attribute that occurs this often is left out half of the time."""


_INTENT_DROPOUT, _SPAN_DROPOUT = _Dropout(0.45, 0.2, 2), _Dropout(0.3, 0.2, 8)


class Labelled(NamedTuple):
    utterance: Utterance
    intent: int
    spans: Sequence[Found]
    judged: bool
    """Whether the intent network learns from it."""
    extracting: bool
    """Whether the CRF does."""


class Fitted(NamedTuple):
    attributes: list[str]
    table: NDArray[np.int8]
    """The intent network's units come first, and then the CRF's."""
    steps: Floats
    intent_output: Floats
    span_weights: Weights


class _Task(NamedTuple):
    rows: Rows
    examples: Array
    attributes: int
    intents: int
    settings: NetworkSettings


def fit_networks(
    examples: Sequence[Labelled], intents: int, labels: int, traits: Traits, settings: Settings
) -> Fitted:
    attributes, rows = _rows(examples, traits)
    judging, extracting = (
        _Task(rows, np.flatnonzero(chosen), len(attributes), intents, settings.network)
        for chosen in ([example.judged for example in examples], [example.extracting for example in examples])
    )
    count = settings.network.members
    chances = np.random.default_rng(settings.seed).spawn(2 * count)
    with ThreadPoolExecutor() as pool:
        intent_jobs = pool.map(lambda chance: _fit_intents(judging, chance), chances[:count])
        span_jobs = pool.map(lambda chance: _fit_spans(extracting, labels, chance), chances[count:])
    intent_tables, outputs = zip(*intent_jobs, strict=True)
    span_tables, members = zip(*span_jobs, strict=True)
    shifts, edges, *biases = zip(*members, strict=True)
    weights = Weights(
        np.hstack(shifts),
        np.dstack(edges) / np.float32(count),
        *(np.mean(bias, axis=0) for bias in biases),
    )
    tables, steps = zip(*map(_quantised, intent_tables + span_tables), strict=True)
    return Fitted(
        attributes, np.hstack(tables), np.hstack(steps), np.hstack(outputs) / np.float32(count), weights
    )


def compile_kernels() -> None:
    """By fitting a single example. numba keeps the machine code on disk."""
    example = Labelled(
        preprocess("a", Dictionary.build(())), 0, [Found(0, 0, 1)], judged=True, extracting=True
    )
    fit_networks([example], 2, 1, Traits.build(()), Settings(network=NetworkSettings(members=1, epochs=1)))


def _quantised(table: Floats) -> tuple[NDArray[np.int8], Floats]:
    steps = np.maximum(table.max(axis=0), -table.min(axis=0)) / np.float32(127) + np.float32(1e-9)
    table /= steps
    return table.round(out=table).astype(np.int8), steps


def _rows(examples: Sequence[Labelled], traits: Traits) -> tuple[list[str], Rows]:
    columns: dict[str, int] = defaultdict(itertools.count().__next__)
    nothing = columns[""]

    @cache
    def word_columns(word: Morpheme, category: str) -> list[list[int]]:
        return [
            [columns[name] for name in group] for group in word_attributes(word, category, traits.of(word))
        ]

    edge: list[list[list[int]]] = [[[]] * (2 * REACH + 1)] * REACH
    token_starts, attribute_starts, attributes = [0], array("q", [0]), array("i")
    for utterance, *_ in examples:
        context = list(map(columns.__getitem__, context_attributes(utterance)))
        words = [
            word_columns(word, senses[0].category if senses else "")
            for _, _, word, senses in utterance.tokens
        ]
        padded = edge + words + edge
        for index in range(len(words)):
            a, b, c, d, e = padded[index : index + 2 * REACH + 1]
            attributes.fromlist(
                context[index * CONTEXT_SIZE : (index + 1) * CONTEXT_SIZE] + a[4] + b[3] + c[2] + d[1] + e[0]
            )
            attribute_starts.append(len(attributes))
        token_starts.append(token_starts[-1] + len(words))
    labels, lengths = np.full((2, token_starts[-1]), -1)
    for example, start in zip(examples, token_starts, strict=False):
        for label, first, stop in example.spans:
            labels[start + first], lengths[start + first] = label, stop - first

    every = np.asarray(attributes)
    is_kept = np.bincount(every, minlength=len(columns)) > min(
        len(examples) // _EXAMPLES_PER_STRAY, _MOST_STRAYS
    )
    is_kept[nothing] = False
    kept = is_kept[every]
    rows = Rows(
        np.array([example.intent for example in examples], np.int64),
        np.array(token_starts),
        np.append(0, np.cumsum(kept))[attribute_starts],
        (np.cumsum(is_kept, dtype=np.int32) - 1)[every[kept]],
        labels,
        lengths,
    )
    return list(itertools.compress(columns, is_kept.tolist())), rows


def _fit_intents(task: _Task, chance: np.random.Generator) -> tuple[Floats, Floats]:
    units = task.settings.intent_units if task.intents > 1 and len(task.examples) else 0
    table = _table(task, units, _INTENT_DROPOUT, chance)
    output, squares = (
        _noise((task.intents, units), _OUTPUT_NOISE, chance),
        np.full(task.intents, 0.1, np.float32),
    )
    if units:
        _run(
            task,
            lambda order, draws: intent_epoch(task.rows, order, draws, table, output, squares),
            [table.rows, output],
            chance,
        )
    return table.rows, output


def _fit_spans(task: _Task, labels: int, chance: np.random.Generator) -> tuple[Floats, Weights]:
    units = task.settings.span_units if labels and len(task.examples) else 0
    table = _table(task, units, _SPAN_DROPOUT, chance)
    weights = Weights(
        intents=np.zeros((task.intents, units), np.float32),
        edges=_noise((labels, 3, units), _OUTPUT_NOISE, chance),
        lengths=np.zeros((labels, task.rows.lengths.max(initial=_SHORTEST_LIMIT)), np.float32),
        priors=np.full((task.intents, labels), _FIRST_PRIOR, np.float32),
        transitions=np.zeros((labels + 1, labels + 1), np.float32),
        endings=np.zeros((task.intents, labels + 1), np.float32),
    )
    squares = Weights(*(np.full_like(part, 0.1) for part in weights))
    squares.intents[:] = 1e-3
    if units:
        _run(
            task,
            lambda order, draws: span_epoch(task.rows, order, draws, table, weights, squares),
            [table.rows, *weights],
            chance,
        )
    return table.rows, weights


def _run(
    task: _Task,
    epoch: Callable[[Array, Array], None],
    parameters: Sequence[Floats],
    chance: np.random.Generator,
) -> None:
    """Run the epochs, and leave in the parameters their mean after each of the later ones."""
    epochs = task.settings.epochs
    sums = [np.zeros_like(part) for part in parameters]
    warm_up = epochs // 3
    for number in range(epochs):
        for _ in range(max(1, _FEWEST_STEPS // epochs // len(task.examples))):
            epoch(
                chance.permutation(task.examples), chance.integers(_MASK_LENGTH, size=len(task.rows.intents))
            )
        if number >= warm_up:
            for summed, part in zip(sums, parameters, strict=True):
                summed += part
    for summed, part in zip(sums, parameters, strict=True):
        np.divide(summed, epochs - warm_up, out=part)


def _table(task: _Task, units: int, dropout: _Dropout, chance: np.random.Generator) -> Table:
    rows = _noise((task.attributes + 1, units), _TABLE_NOISE, chance)
    rows[-1] = 0
    attribute_mask, unit_mask = (
        ((chance.random(_MASK_LENGTH) > share) / (1 - share)).astype(np.float32)
        for share in (dropout.attributes, dropout.units)
    )
    counts = np.bincount(task.rows.attributes, minlength=len(rows))
    least_draws = (_MASK_LENGTH * dropout.rarity // (dropout.rarity + counts)).astype(np.int32)
    return Table(rows, np.full(len(rows), 1e-3, np.float32), attribute_mask, unit_mask, least_draws)


def _noise(shape: tuple[int, ...], deviation: float, chance: np.random.Generator) -> Floats:
    noise = chance.standard_normal(shape, np.float32)
    noise *= deviation
    return noise
