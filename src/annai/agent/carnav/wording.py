"""Figures as they are spoken."""

import math
from datetime import datetime, timedelta

from annai.places.geometry import Point, distance_m

_BEARINGS = ("北", "北東", "東", "南東", "南", "南西", "西", "北西")


def length(metres: float) -> str:
    return f"{metres / 1000:g}キロ" if metres >= 1000 else f"{metres:g}メートル"


def rough_length(metres: float) -> str:
    """To two significant figures."""
    return "約" + length(max(10.0, float(f"{metres:.2g}")))


def rough_duration(seconds: float) -> str:
    hours, minutes = divmod(max(1, round(seconds / 60)), 60)
    return "約" + (f"{hours}時間" if hours else "") + (f"{minutes}分" if minutes else "")


def arrival(seconds: float, now: datetime | None) -> str:
    time = (now or datetime.now()) + timedelta(seconds=seconds + 30)
    return f"{time.hour}時{time.minute}分ごろ"


def bearing_and_length(start: Point, end: Point) -> str:
    angle = math.atan2((end[1] - start[1]) * math.cos(math.radians(start[0])), end[0] - start[0])
    return f"{_BEARINGS[round(angle / math.tau * 8) % 8]}へ{rough_length(distance_m(start, end))}"
