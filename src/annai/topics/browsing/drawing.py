"""Where the marks of the user map go."""

from typing import NamedTuple

import numpy as np

from annai.topics.browsing.user_map import UserMap
from annai.topics.lda.compiling import Array

WIDTH, HEIGHT = 960, 640
_MOST_DOTS = 3000
_RADIUS = 280
_FRAME = np.array([[64, HEIGHT - 56], [WIDTH - 24, 20]])
_TICKS = 6
_MARK_WIDTH = 23


class Drawing(NamedTuple):
    dots: list[tuple[float, float, int]]
    """x, y and user."""
    marks: list[list[float]]
    """x and y of each topic."""
    ticks: list[list[tuple[float, str]]]
    """Position and caption, along x and along y."""
    size: tuple[int, int] = WIDTH, HEIGHT
    radius: int = _RADIUS


def draw(plane: UserMap, users: Array) -> Drawing:
    """An even sample of `users`, if they are many."""
    shown = users[:: len(users) // _MOST_DOTS + 1]
    ticks = []
    if plane.axes:
        low, high = plane.users[users].min(0), plane.users[users].max(0)
        margin = np.maximum(high - low, 1e-6) * 0.04
        low, high = low - margin, high + margin
        scale = (_FRAME[1] - _FRAME[0]) / (high - low)
        origin = _FRAME[0] - low * scale
        for side in range(2):
            ticks.append(
                [
                    (round(origin[side] + scale[side] * at, 1), f"{at:g}")
                    for at in _ticks(low[side], high[side])
                ]
            )
    else:
        origin, scale = np.array([WIDTH, HEIGHT]) / 2, np.array([_RADIUS, -_RADIUS])
    points = (origin + scale * plane.users[shown]).round(1).tolist()
    marks = origin + scale * plane.topics
    dots = [(x, y, user) for (x, y), user in zip(points, shown.tolist(), strict=True)]
    return Drawing(dots, (_apart(marks) if plane.axes else marks).round(1).tolist(), ticks)


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers between the two."""
    rough = (high - low) / _TICKS
    steps = 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10])
    step = steps[steps >= rough][0]
    return [float(number * step) for number in range(int(np.ceil(low / step)), int(high // step) + 1)]


def _apart(marks: Array) -> Array:
    """Nudged until they do not hide each other."""
    marks = marks + np.random.default_rng(0).normal(0, 0.1, marks.shape)
    for _ in range(50):
        offsets = marks[:, None] - marks
        distances = np.linalg.norm(offsets, axis=2, keepdims=True) + 1e-9
        marks += (offsets / distances * np.maximum(_MARK_WIDTH - distances, 0) / 3).sum(1)
    return marks
