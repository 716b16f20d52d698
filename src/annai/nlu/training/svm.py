"""Fitting the task judge. Only training imports scikit-learn."""

import warnings
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from annai.nlu.features import Features
from annai.nlu.judge import Judge
from annai.nlu.settings import Settings
from annai.nlu.training.parallel import meanwhile

Array = NDArray[Any]

# The two judges agree more often than not, so each is given less than its full say.
_SVM_SHARE = 0.65
_NETWORK_SHARE = 0.35
_BAYES_SMOOTHING = 0.002
_TOLERANCE = 0.1
# On a large corpus a few passes are as accurate as convergence. Smaller ones get more for the same work.
_FEWEST_EPOCHS = 5
_VALUES_VISITED = 5_000_000
_HELD_OUT_EVERY = 4
# With few held-out examples the fitted temperature is noisy, so it is drawn towards a usual one.
_USUAL_TEMPERATURE = 2.5
_USUAL_TEMPERATURE_EXAMPLES = 20


class FeatureTable:
    """The features of every example, as a sparse matrix."""

    def __init__(self, rows: Iterable[Features]) -> None:
        columns: dict[str, int] = defaultdict(count().__next__)
        indices, values, offsets = array("i"), array("d"), array("i", [0])
        for features in rows:
            indices.fromlist(list(map(columns.__getitem__, features)))
            values.fromlist(list(features.values()))
            offsets.append(len(indices))
        self.names = list(columns)
        self.matrix = sparse.csr_matrix((values, indices, offsets), shape=(len(offsets) - 1, len(columns)))


def fit_judge(
    table: FeatureTable, intents: Sequence[str], originals: int, settings: Settings
) -> Callable[[Array], Judge]:
    """Fit the SVM, and return a function that joins it to the network's weights.

    The first rows are the `originals`; the rest are their copies.
    """
    names, labels = np.unique(intents, return_inverse=True)
    scale = feature_scale(table.matrix)
    kept = np.sort(by_f_score(table.matrix, labels)[: settings.max_features])
    # A dropped feature is an unknown one to the judge, and nearly as rare.
    scaled = normalised(table.matrix, scale)[:, kept]

    calibration = meanwhile(lambda: _temperature(scaled, labels[:originals], settings))
    weights, bias = fit_linear(scaled, labels, settings)
    temperature = calibration() * (_SVM_SHARE if settings.network.intent_units else 1)
    judge_table = np.zeros((len(kept) + 1, len(names) + 1), np.float32)
    judge_table[:-1, :-1] = weights * (temperature * scale[kept, None])
    judge_table[:, -1] = np.append(scale[kept], _scale(np.zeros(1), len(labels)))
    features = [table.names[column] for column in kept]
    bias = (bias * temperature).astype(np.float32)
    return lambda network: Judge(
        names.tolist(), features, judge_table, bias, network * np.float32(_NETWORK_SHARE)
    )


def feature_scale(matrix: sparse.csr_matrix) -> Array:
    return _scale(np.bincount(matrix.indices, minlength=matrix.shape[1]), matrix.shape[0])


def normalised(matrix: sparse.csr_matrix, scale: Array) -> sparse.csr_matrix:
    """With each feature scaled, and then each row of length one."""
    return normalize(matrix @ sparse.diags(scale), copy=False)


def by_f_score(matrix: sparse.csr_matrix, labels: Array) -> Array:
    """The columns, ordered by their variance between intents over their variance within them."""
    sums = _sums_by_intent(matrix, labels)
    squared_means = sums.power(2).T @ (1 / np.bincount(labels))
    between = squared_means - np.asarray(sums.sum(axis=0)).ravel() ** 2 / len(labels)
    within = np.asarray(matrix.power(2).sum(axis=0)).ravel() - squared_means
    return np.argsort(-between / (within + 1), kind="stable")


def _scale(frequency: Array, rows: int) -> Array:
    return np.asarray(np.sqrt(np.log((1 + rows) / (1 + frequency)) + 1))


def fit_linear(matrix: sparse.csr_matrix, labels: Array, settings: Settings) -> tuple[Array, Array]:
    """Weights and biases, for labels that count from 0 with none missing."""
    weights, bias = _fit_svm(matrix, labels, settings.cost, settings.seed)
    if settings.bayes:
        weights += settings.bayes * _bayes_weights(matrix, labels)
    return weights, bias


def _bayes_weights(matrix: sparse.csr_matrix, labels: Array) -> Array:
    """The SVM learns only from examples near its boundaries. Naive Bayes counts every one."""
    sums = _sums_by_intent(matrix, labels).T.astype(np.float32).toarray()
    is_seen = sums.any(axis=1, keepdims=True)
    sums += _BAYES_SMOOTHING * is_seen
    sums /= sums.sum(axis=0)
    logs = np.log(sums, out=sums, where=is_seen)
    return np.asarray(logs - logs.mean(axis=1, keepdims=True))


def _sums_by_intent(matrix: sparse.csr_matrix, labels: Array) -> sparse.csr_matrix:
    return sparse.csr_matrix((np.ones(len(labels)), (labels, np.arange(len(labels))))) @ matrix


def _fit_svm(matrix: sparse.csr_matrix, labels: Array, cost: float, seed: int) -> tuple[Array, Array]:
    if not labels.any():
        return np.zeros((matrix.shape[1], 1)), np.zeros(1)
    epochs = max(_FEWEST_EPOCHS, _VALUES_VISITED // matrix.nnz)
    svm = LinearSVC(C=cost, tol=_TOLERANCE, max_iter=epochs, dual=True, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(matrix, labels)
    if labels.max() == 1:  # liblinear fits one boundary for two classes
        return svm.coef_.T * [-1, 1], svm.intercept_ * [-1, 1]
    return svm.coef_.T, svm.intercept_


def _temperature(matrix: sparse.csr_matrix, labels: Array, settings: Settings) -> float:
    """The softmax temperature that best predicts held-out examples, among the rows that `labels` covers."""
    by_intent = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    held_out = np.concatenate([rows[1::_HELD_OUT_EVERY] for rows in by_intent])
    if not len(held_out):
        return _USUAL_TEMPERATURE
    rest = np.setdiff1d(np.arange(len(labels)), held_out)
    weights, bias = fit_linear(matrix[rest], labels[rest], settings)
    scores = matrix[held_out] @ weights + bias

    def loss(temperature: float) -> float:
        surprise = -log_softmax(temperature * scores, axis=1)[
            np.arange(len(held_out)), labels[held_out]
        ].sum()
        return float(surprise + _USUAL_TEMPERATURE_EXAMPLES * np.log(temperature / _USUAL_TEMPERATURE) ** 2)

    return float(minimize_scalar(loss, bounds=(0.1, 30), method="bounded").x)
