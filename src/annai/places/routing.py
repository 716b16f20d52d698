"""Routes from Valhalla, in this process or on a server."""

import atexit
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, Protocol

from annai.errors import AnnaiError
from annai.places import tiles
from annai.places.database import open_places
from annai.places.geometry import Box, Line, Point, distance_m

URL_VARIABLE = "ANNAI_ROUTER_URL"

Turn = Literal[
    "start", "straight", "slight_right", "right", "slight_left", "left", "u_turn", "waypoint", "arrive"
]
Json = dict[str, Any]

# Left to itself, Valhalla moves a point to the nearest road however far that is.
_SEARCH_CUTOFF_M = 500
_BEYOND_THE_EDGE_M = 100
_TIMEOUT_S = 10
_NO_ROAD_CODES = (170, 171)
_NO_PATH_CODES = (154, 442, 443)
_MANEUVER_TYPES: dict[Turn, tuple[int, ...]] = {
    "start": (1, 2, 3),
    "arrive": (4, 5, 6),
    "slight_right": (9, 18, 20, 23),
    "right": (10, 11),
    "u_turn": (12, 13),
    "left": (14, 15),
    "slight_left": (16, 19, 21, 24),
}
_SIDES = {5: "右側が", 6: "左側が"}
_TURNS = {number: turn for turn, numbers in _MANEUVER_TYPES.items() for number in numbers}


@dataclass(frozen=True)
class Step:
    turn: Turn
    text: str
    at_m: int
    at_s: int
    road: str = ""
    """The road that it leads onto, or the exit that it takes."""


@dataclass(frozen=True)
class Route:
    distance_m: int
    duration_s: int
    has_toll: bool
    steps: tuple[Step, ...]
    shape: str
    """An encoded polyline, with six decimal places."""

    @property
    def line(self) -> Line:
        return _line(self.shape)

    @property
    def stops(self) -> list[Step]:
        return [step for step in self.steps if step.turn == "waypoint"]


class RouteError(AnnaiError):
    """The router cannot be asked, or has given no usable answer."""


class OffRoadError(RouteError):
    """A point lies outside the road data."""


class NoPathError(RouteError):
    """No road joins the points."""


class Router(Protocol):
    def route(self, points: Sequence[Point], *, avoid_tolls: bool) -> Route:
        """From the first point through the others. Raises a `RouteError`."""


def default_router() -> Router | None:
    """The server that ANNAI_ROUTER_URL names, or else the imported roads if they are routable."""
    if url := os.environ.get(URL_VARIABLE):
        return _server(url)
    places = open_places()
    if places and (folder := places.tiles()) and tiles.can_build():
        return _local(folder, tuple(source.box for source in places.sources() if source.box))
    return None


class LocalValhalla:
    def __init__(self, folder: Path, boxes: Sequence[Box]) -> None:
        self._folder, self._boxes = folder, [box.widened(_BEYOND_THE_EDGE_M) for box in boxes]
        self._lock = threading.Lock()
        self._actor: Any = None

    def route(self, points: Sequence[Point], *, avoid_tolls: bool) -> Route:
        import valhalla

        if not all(any(box.holds(point) for box in self._boxes) for point in points):
            raise OffRoadError("a point lies outside the imported roads")
        try:
            with self._lock:
                self._actor = self._actor or valhalla.Actor(tiles.config(self._folder))
                return _route_of(self._actor.route(_request(points, avoid_tolls)), points)
        except (RuntimeError, OSError) as error:
            raise _failure(getattr(error, "code", None), str(error)) from error


class ValhallaServer:
    def __init__(self, url: str) -> None:
        import urllib3

        address, _, query = url.partition("?")
        self._url = f"{address.rstrip('/').removesuffix('/route')}/route{query and '?'}{query}"
        self._pool = urllib3.PoolManager(timeout=_TIMEOUT_S, retries=False)

    def route(self, points: Sequence[Point], *, avoid_tolls: bool) -> Route:
        import urllib3

        try:
            response = self._pool.request("POST", self._url, json=_request(points, avoid_tolls))
            answer = response.json()
            if response.status != 200:
                raise _failure(answer.get("error_code"), f"status {response.status}: {answer.get('error')}")
            return _route_of(answer, points)
        except (urllib3.exceptions.HTTPError, ValueError, LookupError, TypeError, AttributeError) as error:
            # Its message can hold the URL, and so an API key.
            raise RouteError(
                f"the router gave no route ({type(error).__name__}); check its address"
            ) from None


_local = lru_cache(maxsize=1)(LocalValhalla)
atexit.register(_local.cache_clear)  # or else its bindings report a leak
_server = lru_cache(maxsize=1)(ValhallaServer)


@lru_cache(maxsize=256)
def _line(shape: str) -> Line:
    import polyline

    return Line(polyline.decode(shape, 6))


def _request(points: Sequence[Point], avoid_tolls: bool) -> Json:
    return {
        "locations": [{"lat": lat, "lon": lon, "search_cutoff": _SEARCH_CUTOFF_M} for lat, lon in points],
        "costing": "auto",
        "costing_options": {"auto": {"use_tolls": 0, "toll_booth_penalty": 3600} if avoid_tolls else {}},
        "language": "ja-JP",
        "units": "kilometers",
    }


def _failure(code: int | None, message: str) -> RouteError:
    kind = OffRoadError if code in _NO_ROAD_CODES else NoPathError if code in _NO_PATH_CODES else RouteError
    return kind(f"Valhalla gave no route ({message})")


def _route_of(answer: Json, asked: Sequence[Point]) -> Route:
    import polyline

    trip, seconds = answer["trip"], 0.0
    shapes = [polyline.decode(leg["shape"], 6) for leg in trip["legs"]]
    ends = [shapes[0][0], *(shape[-1] for shape in shapes)]
    if any(distance_m(end, point) > _SEARCH_CUTOFF_M + 50 for end, point in zip(ends, asked, strict=True)):
        raise OffRoadError("the router moved a point to a far road")
    points = [point for shape in shapes for point in shape]
    marks, first, steps = Line(points).marks, 0, []
    for leg, shape in zip(trip["legs"], shapes, strict=True):
        for maneuver in leg["maneuvers"]:
            turn = _TURNS.get(maneuver["type"], "straight")
            turn = "waypoint" if turn == "arrive" and shape is not shapes[-1] else turn
            at_m = round(marks[first + maneuver["begin_shape_index"]])
            steps.append(Step(turn, _text(maneuver, turn), at_m, round(seconds), _road(maneuver)))
            seconds += maneuver["time"]
        first += len(shape)
    has_toll = bool(trip["summary"].get("has_toll"))
    return Route(round(marks[-1]), round(seconds), has_toll, tuple(steps), polyline.encode(points, 6))


def _text(maneuver: Json, turn: Turn) -> str:
    if turn == "u_turn":  # with no national boundaries in its graph, Valhalla takes traffic to keep right
        return "Uターンです。"
    if turn in ("waypoint", "arrive"):
        return f"{_SIDES.get(maneuver['type'], '')}{'経由地' if turn == 'waypoint' else '目的地'}です。"
    text: str = maneuver.get("verbal_transition_alert_instruction") or maneuver["instruction"]
    if turn == "start" and (road := _road(maneuver)) and "を" in text:
        text = road + text[text.rindex("を") :]
    if len(names := maneuver.get("street_names", [])) > 1:
        text = text.replace("/".join(names), _road(maneuver))
    return text.replace("。。", "。")


def _road(maneuver: Json) -> str:
    """A name is better than a number."""
    exits = maneuver.get("sign", {}).get("exit_name_elements", [])
    names: list[str] = [each["text"] for each in exits] + maneuver.get("street_names", [])
    return min(names, key=str.isascii, default="")
