"""Distances on the ground. A point is a latitude and a longitude."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Point = tuple[float, float]

_EARTH_RADIUS_M = 6_371_000
METRES_PER_DEGREE = math.radians(_EARTH_RADIUS_M)


class Box(NamedTuple):
    south: float
    north: float
    west: float
    east: float

    @classmethod
    def around(cls, point: Point, metres: float) -> "Box":
        return cls(point[0], point[0], point[1], point[1]).widened(metres)

    def widened(self, metres: float) -> "Box":
        lat = metres / METRES_PER_DEGREE
        lon = lat / max(math.cos(math.radians(max(abs(self.south), abs(self.north)) + lat)), 0.01)
        return Box(self.south - lat, self.north + lat, self.west - lon, self.east + lon)

    def holds(self, point: Point) -> bool:
        return self.south <= point[0] <= self.north and self.west <= point[1] <= self.east


def distance_m(start: Point, end: Point) -> float:
    """Along the great circle."""
    lat1, lon1, lat2, lon2 = map(math.radians, (*start, *end))
    haversine = (
        math.sin((lat2 - lat1) / 2) ** 2 + math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    )
    return 2 * _EARTH_RADIUS_M * math.asin(min(1.0, math.sqrt(haversine)))


class Foot(NamedTuple):
    """Where a point meets a line."""

    along_m: float
    off_m: float


class Line:
    def __init__(self, points: Sequence[Point]) -> None:
        self.points = np.array(points if len(points) > 1 else [*points, *points], dtype=float)
        self._scales = np.cos(np.radians(self.points[:-1, 0])) * METRES_PER_DEGREE
        steps = np.diff(self.points, axis=0)
        self._north, self._east = steps[:, 0] * METRES_PER_DEGREE, steps[:, 1] * self._scales
        self._lengths = np.hypot(self._north, self._east)
        self.marks = np.concatenate([[0], np.cumsum(self._lengths)])
        """How far along each point is."""

    @property
    def length_m(self) -> float:
        return float(self.marks[-1])

    def foot(self, point: Point, since_m: float = 0, slack_m: float = 0) -> Foot:
        """The nearest spot from `since_m` on. Of passes within `slack_m` of the nearest, the first counts."""
        first = min(max(int(np.searchsorted(self.marks, since_m, "right")) - 1, 0), len(self._lengths) - 1)
        part = slice(first, None)
        north = (point[0] - self.points[first:-1, 0]) * METRES_PER_DEGREE
        east = (point[1] - self.points[first:-1, 1]) * self._scales[part]
        lengths = np.maximum(self._lengths[part], 1e-9)
        ahead = (north * self._north[part] + east * self._east[part]) / lengths
        ahead = np.clip(ahead, np.clip(since_m - self.marks[first:-1], 0, lengths), lengths)
        off = np.hypot(north - ahead / lengths * self._north[part], east - ahead / lengths * self._east[part])
        index = int(np.argmax(off <= off.min() + slack_m))
        while index + 1 < len(off) and off[index + 1] < off[index]:
            index += 1
        return Foot(float(self.marks[first + index] + ahead[index]), float(off[index]))

    def at(self, along_m: float) -> Point:
        lat, lon = (float(np.interp(along_m, self.marks, self.points[:, axis])) for axis in (0, 1))
        return lat, lon

    def between(self, start_m: float, end_m: float) -> "Line":
        inside = self.points[(self.marks > start_m) & (self.marks < end_m)].tolist()
        return Line([self.at(start_m), *inside, self.at(end_m)])

    @property
    def box(self) -> Box:
        (south, west), (north, east) = self.points.min(axis=0).tolist(), self.points.max(axis=0).tolist()
        return Box(south, north, west, east)
