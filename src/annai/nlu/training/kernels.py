"""One pass of AdaGrad over the examples, for the intent network and for the CRF. Compiled by numba.

Everything is written as loops over scalars, which numba compiles several times sooner than array expressions.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from annai.nlu.extractor import BEGIN, END, INSIDE, Weights

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_TABLE_RATE = 0.05
_OUTPUT_RATE = 0.05
_BIAS_RATE = 0.1
_INTENT_MARGIN = 2.0
_NEGLIGIBLE = 2e-3
_NEGLIGIBLE_SCORE = -12.0
_LEAST_LIKELY_SCORE = -7.0
# An example that the network finds very unlikely is often mislabelled. Its gradient is scaled by this power
# of its probability (generalised cross-entropy, Zhang and Sabuncu 2018).
_INTENT_DOUBT = 0.2
_SPAN_DOUBT = 0.3
_ZERO, _ONE = np.float32(0), np.float32(1)


def _compiled(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")(function))


class Rows(NamedTuple):
    """The examples. Each `_starts` array says where an item's run begins in the next array."""

    intents: Array
    token_starts: Array
    attribute_starts: Array
    attributes: Array
    labels: Array
    """For each token, the label of the span that begins there, or -1."""
    lengths: Array
    """That span's length in tokens."""


class Table(NamedTuple):
    """The encoder's rows, with dropout. A mask is a long run of zeros and scales, read from any offset."""

    rows: Array
    squares: Array
    attribute_mask: Array
    unit_mask: Array
    least_draws: Array
    """An example with a lower draw goes without that row. Rare words thus vanish whole, as unseen ones do."""


@_compiled
def _encode(rows: Rows, table: Table, example: int, draw: int) -> Array:
    first = rows.token_starts[example]
    vectors = np.zeros((rows.token_starts[example + 1] - first, table.rows.shape[1]), np.float32)
    for token in range(len(vectors)):
        for index in range(rows.attribute_starts[first + token], rows.attribute_starts[first + token + 1]):
            scale = table.attribute_mask[(draw + index) % len(table.attribute_mask)]
            if scale and draw >= table.least_draws[rows.attributes[index]]:
                _add(vectors[token], table.rows[rows.attributes[index]], scale)
    return vectors


@_compiled
def _activate(vectors: Array, table: Table, draw: int) -> None:
    units = vectors.shape[1]
    for token in range(len(vectors)):
        mask = table.unit_mask[(draw + token * units) % (len(table.unit_mask) - units) :]
        for unit in range(units):
            vectors[token, unit] = max(vectors[token, unit], _ZERO) * mask[unit]


@_compiled
def _descend(rows: Rows, table: Table, example: int, draw: int, gradients: Array) -> None:
    first = rows.token_starts[example]
    for token in range(len(gradients)):
        square = _dot(gradients[token], gradients[token]) / gradients.shape[1]
        if square == 0:
            continue
        for index in range(rows.attribute_starts[first + token], rows.attribute_starts[first + token + 1]):
            row = rows.attributes[index]
            if (
                table.attribute_mask[(draw + index) % len(table.attribute_mask)]
                and draw >= table.least_draws[row]
            ):
                table.squares[row] += square
                _add(
                    table.rows[row],
                    gradients[token],
                    np.float32(-_TABLE_RATE / math.sqrt(table.squares[row])),
                )


@_compiled
def _add(target: Array, source: Array, scale: np.float32) -> None:
    for unit in range(len(target)):
        target[unit] += scale * source[unit]


@_compiled
def _dot(first: Array, second: Array) -> np.float32:
    total = _ZERO
    for unit in range(len(first)):
        total += first[unit] * second[unit]
    return total


@_compiled
def _step(weights: Array, squares: Array, row: int, column: int, gradient: float) -> None:
    squares[row, column] += gradient * gradient
    weights[row, column] -= _BIAS_RATE * gradient / math.sqrt(squares[row, column])


@_compiled
def intent_epoch(rows: Rows, order: Array, draws: Array, table: Table, output: Array, squares: Array) -> None:
    """Each unit's largest value over the tokens, into a softmax with a margin."""
    intents, units = output.shape
    for example in order:
        hidden = _encode(rows, table, example, draws[example])
        _activate(hidden, table, draws[example])
        pooled = np.zeros(units, np.float32)
        for token in range(len(hidden)):
            for unit in range(units):
                pooled[unit] = max(pooled[unit], hidden[token, unit])
        errors = np.zeros(intents, np.float32)
        for intent in range(intents):
            errors[intent] = _dot(output[intent], pooled)
        _softmax_errors(errors, rows.intents[example])
        trust = np.float32(max(1 + errors[rows.intents[example]], 0.01) ** _INTENT_DOUBT)

        gradient = np.zeros(units, np.float32)
        square = _dot(pooled, pooled) / units
        for intent in range(intents):
            error = errors[intent] * trust
            if abs(error) > _NEGLIGIBLE:
                _add(gradient, output[intent], error)
                squares[intent] += error * error * square
                _add(output[intent], pooled, np.float32(-_OUTPUT_RATE * error / math.sqrt(squares[intent])))
        for token in range(len(hidden)):
            for unit in range(units):
                is_largest = (hidden[token, unit] == pooled[unit]) & (pooled[unit] > 0)
                hidden[token, unit] = gradient[unit] if is_largest else _ZERO
        _descend(rows, table, example, draws[example], hidden)


@_compiled
def _softmax_errors(scores: Array, right: int) -> None:
    scores[right] -= _INTENT_MARGIN
    largest, total = scores[0], 0.0
    for score in scores:
        largest = max(largest, score)
    for index in range(len(scores)):
        scores[index] = math.exp(scores[index] - largest)
        total += scores[index]
    for index in range(len(scores)):
        scores[index] = scores[index] / total - (index == right)


@_compiled
def span_epoch(
    rows: Rows, order: Array, draws: Array, table: Table, weights: Weights, squares: Weights
) -> None:
    for example in order:
        intent = rows.intents[example]
        hidden = _encode(rows, table, example, draws[example])
        for token in range(len(hidden)):
            _add(hidden[token], weights.intents[intent], _ONE)
        _activate(hidden, table, draws[example])

        edges = _edge_scores(hidden, weights.edges)
        labels = _likely_labels(edges, rows, example, weights)
        if not len(labels):
            continue
        errors = _span_scores(edges, intent, labels, weights)
        _span_errors(errors, rows, example, labels, weights, squares)
        gradients = _span_gradients(errors, hidden, intent, labels, weights, squares)
        for token in range(len(hidden)):
            squares.intents[intent, 0] += _dot(gradients[token], gradients[token]) / hidden.shape[1]
            rate = np.float32(-_TABLE_RATE / math.sqrt(squares.intents[intent, 0]))
            _add(weights.intents[intent], gradients[token], rate)
        _descend(rows, table, example, draws[example], gradients)


@_compiled
def _edge_scores(hidden: Array, weights: Array) -> Array:
    """label × token × (begin, end, inside)."""
    edges = np.zeros((len(weights), len(hidden), 3), np.float32)
    for label in range(len(weights)):
        for token in range(len(hidden)):
            begin = end = inside = _ZERO
            for unit in range(hidden.shape[1]):
                begin += hidden[token, unit] * weights[label, BEGIN, unit]
                end += hidden[token, unit] * weights[label, END, unit]
                inside += hidden[token, unit] * weights[label, INSIDE, unit]
            edges[label, token, BEGIN], edges[label, token, END], edges[label, token, INSIDE] = (
                begin,
                end,
                inside,
            )
    return edges


@_compiled
def _likely_labels(edges: Array, rows: Rows, example: int, weights: Weights) -> Array:
    """The labels that the example has, or that some span comes near to having. The rest have no gradient."""
    labels, found = np.zeros(len(edges), np.int64), 0
    for label in range(len(edges)):
        least = _LEAST_LIKELY_SCORE - weights.priors[rows.intents[example], label]
        opened, is_likely = edges[label, 0, BEGIN], False
        for token in range(edges.shape[1]):
            opened = max(opened, edges[label, token, BEGIN]) + edges[label, token, INSIDE]
            is_likely |= opened + edges[label, token, END] > least
            is_likely |= rows.labels[rows.token_starts[example] + token] == label
        labels[found] = label
        found += is_likely
    return labels[:found]


@_compiled
def _span_scores(edges: Array, intent: int, labels: Array, weights: Weights) -> Array:
    """first token × length × label."""
    count, longest = edges.shape[1], weights.lengths.shape[1]
    scores = np.zeros((count, min(count, longest), len(labels)))
    for column in range(len(labels)):
        label = labels[column]
        for first in range(count):
            score = edges[label, first, BEGIN] + weights.priors[intent, label]
            for length in range(min(longest, count - first)):
                score += edges[label, first + length, INSIDE]
                scores[first, length, column] = (
                    score + edges[label, first + length, END] + weights.lengths[label, length]
                )
    return scores


@_compiled
def _exponentiate(scores: Array) -> Array:
    """Turn the scores into odds relative to the best labelling, which cannot overflow.

    Returns the odds of each token being outside every span, on the same scale.
    """
    count, longest, labels = scores.shape
    best = np.zeros(count + 1)
    for first in range(count):
        best[first + 1] = max(best[first + 1], best[first])
        for length in range(min(longest, count - first)):
            for column in range(labels):
                score = best[first] + scores[first, length, column]
                best[first + length + 1] = max(best[first + length + 1], score)
    outside = np.zeros(count)
    for first in range(count):
        outside[first] = math.exp(best[first] - best[first + 1])
        for length in range(min(longest, count - first)):
            for column in range(labels):
                score = scores[first, length, column] + best[first] - best[first + length + 1]
                scores[first, length, column] = math.exp(score) if score > _NEGLIGIBLE_SCORE else 0.0
    return outside


@_compiled
def _forward(odds: Array, outside: Array, follows: Array) -> tuple[Array, Array]:
    """The odds of all labellings before each token, by their last label, and of entering a label there."""
    count, longest, labels = odds.shape
    before, entering = np.zeros((count + 1, labels + 1)), np.zeros((count, labels))
    before[0, labels] = 1
    for first in range(count):
        for last in range(labels + 1):
            before[first + 1, last] += before[first, last] * outside[first]
            if before[first, last]:
                for column in range(labels):
                    entering[first, column] += before[first, last] * follows[last, column]
        for length in range(min(longest, count - first)):
            for column in range(labels):
                before[first + length + 1, column] += entering[first, column] * odds[first, length, column]
    return before, entering


@_compiled
def _backward(odds: Array, outside: Array, follows: Array) -> Array:
    """Turn the odds into each span's probability. Returns the expected count of each transition."""
    count, longest, labels = odds.shape
    before, entering = _forward(odds, outside, follows)
    after, counts = np.zeros((count + 1, labels + 1)), np.zeros((labels + 1, labels + 1))
    total = 0.0
    for last in range(labels + 1):
        total += before[count, last] * follows[last, labels]
    for last in range(labels + 1):
        after[count, last] = follows[last, labels] / total
        counts[last, labels] = before[count, last] * after[count, last]
    for first in range(count - 1, -1, -1):
        for last in range(labels + 1):
            after[first, last] = after[first + 1, last] * outside[first]
        for column in range(labels):
            onward = 0.0
            for length in range(min(longest, count - first)):
                rest = odds[first, length, column] * after[first + length + 1, column]
                odds[first, length, column] = entering[first, column] * rest
                onward += rest
            for last in range(labels + 1 if onward else 0):
                after[first, last] += follows[last, column] * onward
                counts[last, column] += before[first, last] * follows[last, column] * onward
    return counts


@_compiled
def _span_errors(
    scores: Array, rows: Rows, example: int, labels: Array, weights: Weights, squares: Weights
) -> None:
    """Turn the scores into probability less truth, and update the transitions."""
    intent, edge = rows.intents[example], len(labels)
    follows = np.zeros((edge + 1, edge + 1))
    for last in range(edge + 1):
        label = labels[last] if last < edge else -1
        follows[last, edge] = math.exp(weights.endings[intent, label])
        for column in range(edge):
            follows[last, column] = math.exp(weights.transitions[label, labels[column]])
    counts = _backward(scores, _exponentiate(scores), follows)

    last, first = edge, rows.token_starts[example]
    for token in range(len(scores)):
        for column in range(edge):
            if labels[column] == rows.labels[first + token]:
                scores[token, rows.lengths[first + token] - 1, column] -= 1
                counts[last, column] -= 1
                last = column
    counts[last, edge] -= 1
    for last in range(edge + 1):
        label = labels[last] if last < edge else -1
        _step(weights.endings, squares.endings, intent, label, counts[last, edge])
        for column in range(edge):
            if abs(counts[last, column]) > _NEGLIGIBLE:
                _step(weights.transitions, squares.transitions, label, labels[column], counts[last, column])


@_compiled
def _span_gradients(
    errors: Array, hidden: Array, intent: int, labels: Array, weights: Weights, squares: Weights
) -> Array:
    """Update the spans' own weights, and return the gradient of each token's vector."""
    count, longest, _ = errors.shape
    worst = 0.0
    for error in errors.flat:
        worst = max(worst, abs(error))
    trust = max(1 - worst, 0.02) ** _SPAN_DOUBT
    edges = np.zeros((count, len(labels), 3), np.float32)
    for first in range(count):
        for length in range(min(longest, count - first)):
            for column in range(len(labels)):
                error = errors[first, length, column] * trust
                if abs(error) > _NEGLIGIBLE / 10:
                    _step(weights.lengths, squares.lengths, labels[column], length, error)
                    _step(weights.priors, squares.priors, intent, labels[column], error)
                    edges[first, column, BEGIN] += error
                    edges[first + length, column, END] += error
                    for token in range(first, first + length + 1):
                        edges[token, column, INSIDE] += error
    gradients = np.zeros(hidden.shape, np.float32)
    for token in range(count):
        _edge_gradients(edges[token], hidden[token], gradients[token], labels, weights.edges, squares.edges)
    return gradients


@_compiled
def _edge_gradients(
    errors: Array, hidden: Array, gradient: Array, labels: Array, edges: Array, squares: Array
) -> None:
    square = _dot(hidden, hidden) / len(hidden)
    for column in range(len(labels)):
        for edge in range(3):
            error, label = errors[column, edge], labels[column]
            if abs(error) > _NEGLIGIBLE:
                _add(gradient, edges[label, edge], error)
                squares[label, edge, 0] += error * error * square
                rate = -_OUTPUT_RATE * error / math.sqrt(squares[label, edge, 0])
                _add(edges[label, edge], hidden, np.float32(rate))
    for unit in range(len(hidden)):
        gradient[unit] = gradient[unit] if hidden[unit] > 0 else _ZERO
