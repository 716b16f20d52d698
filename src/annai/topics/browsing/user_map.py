"""Users on a plane: between their topics, or on the axes of the attributes that their topics predict best."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from annai.corpora.user_attributes import Attributes
from annai.errors import InputError
from annai.topics.browsing.profiles import Profiles
from annai.topics.lda.compiling import Array

_FEWEST_USERS = 5
_MOST_VALUES = 12
_FOLDS = 5
_SCATTER = 0.035


class Axis(NamedTuple):
    attribute: str
    value: str | None
    """The value whose chance the axis shows, or None for a number."""
    explained: float
    """R² on users whom the regression has not seen."""
    positions: Array

    @property
    def name(self) -> str:
        return self.attribute if self.value is None else f"{self.attribute} = {self.value}"


class UserMap(NamedTuple):
    users: Array
    """Users × 2."""
    topics: Array
    """Topics × 2."""
    axes: list[Axis]
    """The first two are drawn. Empty on a map of topics."""


def topic_map(profiles: Profiles, seed: int) -> UserMap:
    """Topics stand on a circle, beside those that share their users, and each pulls its users towards it."""
    mixtures = profiles.mixtures.astype(float)
    roots = np.sqrt(mixtures)
    together = roots.T @ roots
    together /= np.sqrt(np.outer(together.diagonal(), together.diagonal()))
    ring, rest = [0], list(range(1, len(together)))
    while rest:
        ring.append(rest.pop(int(together[ring[-1], rest].argmax())))
    angles = 2 * np.pi * np.argsort(ring) / len(ring)
    anchors = np.column_stack([np.sin(angles), np.cos(angles)])
    pulls = mixtures**2 / (mixtures**2).sum(1, keepdims=True)
    scatter = np.random.default_rng(seed).normal(0, _SCATTER, (len(pulls), 2))
    return UserMap(0.84 * pulls @ anchors + scatter, anchors, [])


def attribute_map(profiles: Profiles, names: list[str], attributes: Attributes, seed: int) -> UserMap:
    """By Bayesian ridge regression. A user of known attributes is placed by a model fitted without them."""
    from sklearn.linear_model import BayesianRidge
    from sklearn.metrics import r2_score
    from sklearn.model_selection import KFold, cross_val_predict

    features = np.sqrt(profiles.mixtures, dtype=float)
    rows = {names[user]: user for user in np.flatnonzero(profiles.main_topics >= 0).tolist()}
    axes = []
    for attribute, value, known, truth in _targets(attributes, rows):
        positions = BayesianRidge().fit(features[known], truth).predict(features)
        folds = KFold(_FOLDS, shuffle=True, random_state=seed % 2**32)
        positions[known] = cross_val_predict(BayesianRidge(), features[known], truth, cv=folds)
        axes.append(Axis(attribute, value, float(r2_score(truth, positions[known])), positions))
    if not axes:
        raise InputError(
            f"no attribute varies among {_FEWEST_USERS} or more users with a match; "
            "name the users in --attributes as the log does"
        )
    axes.sort(key=lambda axis: -axis.explained)
    axes[1:] = sorted(axes[1:], key=lambda axis: axis.attribute == axes[0].attribute)
    across = axes[1].positions if len(axes) > 1 else _widest_remaining(features, axes[0].positions)
    users = np.column_stack([axes[0].positions, across])
    pulls = profiles.mixtures.astype(float) ** 2
    return UserMap(users, pulls.T @ users / pulls.sum(0)[:, None], axes)


def _targets(
    attributes: Attributes, rows: dict[str, int]
) -> Iterator[tuple[str, str | None, list[int], Array]]:
    for attribute, values in attributes.items():
        known = {rows[user]: value for user, value in values.items() if user in rows}
        tally = Counter(known.values())
        if len(known) < _FEWEST_USERS or len(tally) < 2:
            continue
        users, written = sorted(known), np.array([known[user] for user in sorted(known)])
        if all(map(_is_number, tally)):
            yield attribute, None, users, written.astype(float)
            continue
        for value, count in tally.most_common(1 if len(tally) == 2 else _MOST_VALUES):
            if count > 1:
                yield attribute, value, users, (written == value).astype(float)


def _is_number(text: str) -> bool:
    with suppress(ValueError):
        return math.isfinite(float(text))
    return False


def _widest_remaining(features: Array, positions: Array) -> Array:
    """The first principal component of what the one axis leaves unexplained."""
    design = np.column_stack([positions, np.ones(len(positions))])
    residuals = features - design @ np.linalg.lstsq(design, features, rcond=None)[0]
    return np.asarray(residuals @ np.linalg.svd(residuals, full_matrices=False)[2][0])
