"""Starting guidance: asking the router, and saying what came of it."""

import logging
import re
from bisect import bisect_right
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from annai.agent.carnav import gazetteer, links, wording
from annai.agent.carnav.commands import ShowRoute, StartGuidance
from annai.agent.carnav.state import CarReply, CarRequest, CarState, Place, Progress
from annai.agent.plugin import Command, Position, Reply
from annai.places.geometry import Foot, Line, Point, distance_m
from annai.places.routing import NoPathError, OffRoadError, Route, RouteError, Router, default_router

MAX_WAYPOINTS = 8

_log = logging.getLogger(__name__)
_STOP = re.compile("(?<!最)寄[っりるろら]|よって|よりたい|経由|けいゆ")
_NO_TOLLS = re.compile(
    "(?:下道|したみち|一般道)(?:で|を|から|だけ|優先)|(?:高速|有料)(?:道路)?[はをに]?(?:使わ[なず]|乗ら[なず]|避け|なし|無し)"
)
_TOLLS = re.compile("(?:高速|有料)(?:道路)?(?:で|優先|[をに]?(?:使っ|乗っ))")
_NOTICEABLE_GAP_M = 100
_GPS_ERROR_M = 15
_ROLLING_BACK_M = 30
_FAILURES = {
    OffRoadError: "道路データの範囲外なので、ルートは出せません。",
    NoPathError: "つながる道路が見つからないので、ルートは出せません。",
    RouteError: "ルート検索につながりません。",
}


class Plan(NamedTuple):
    route: Route | None
    failure: str = ""
    """Empty if there is a route, or nothing to ask a router with."""


def guide(
    request: CarRequest,
    place: Place,
    text: str | None = None,
    *,
    waypoints: tuple[Place, ...] = (),
    avoid_tolls: bool | None = None,
) -> CarReply:
    before = request.state
    if avoid_tolls is None:
        key = request.opening.utterance.key
        avoid_tolls = bool(_NO_TOLLS.search(key)) or (before.avoid_tolls and not _TOLLS.search(key))
    state = replace(
        without_guidance(before),
        destination=place,
        waypoints=waypoints,
        avoid_tolls=avoid_tolls,
        mentioned=place,
        panel=None,
        progress=Progress(request.position and (request.position.lat, request.position.lon)),
    )
    route, failure = plan(request, state)
    text = text or f"{via(waypoints)}{gazetteer.full_name(place)}を目的地にしました。"
    if unplaced := next((each for each in (place, *waypoints) if each.point is None), None):
        whose = "" if unplaced is place else f"{unplaced.name}の"
        text += f"{whose}位置のデータがないので、地図のリンクで確かめてください。"
    elif route:
        text += _summary(route, state, request)
    elif distance := straight_distance(request.position, place):
        text += f"{failure}{distance}です。"
    commands: list[Command] = [
        StartGuidance(place, links.directions(place, waypoints, avoid_tolls=avoid_tolls))
    ]
    commands += [ShowRoute(route, waypoints)] if route or waypoints else []
    return Reply(text, replace(state, route=route), commands)


def listed(places: tuple[Place, ...]) -> str:
    return "と".join(each.name for each in places)


def via(waypoints: tuple[Place, ...]) -> str:
    return f"{listed(waypoints)}を経由して、" if waypoints else ""


def wants_stop(request: CarRequest) -> bool:
    """Whether the driver speaks of calling at a place, and not of going there."""
    return any(_STOP.search(each.utterance.key) for each in (request.understanding, request.opening))


def stop_at(request: CarRequest, place: Place) -> CarReply:
    """Call at a place on the way. With nowhere to go on to, it is the destination."""
    state = request.before or request.state
    planned = state.replaced if place == state.destination else (*state.waypoints, state.destination)
    if not (planned and (goal := planned[-1])):
        return guide(request, place)
    others = [each for each in planned[:-1] if each and each != place]
    if len(others) >= MAX_WAYPOINTS:
        return Reply(f"経由地は{MAX_WAYPOINTS}か所までです。")
    orders = [(*others[:index], place, *others[index:]) for index in range(len(others), -1, -1)]
    waypoints = min(orders, key=lambda order: _straight_length(request.position, [*order, goal]))
    reply = guide(request, goal, f"{place.name}に寄ってから、{goal.name}へ向かいます。", waypoints=waypoints)
    return replace(reply, state=reply.state and replace(reply.state, mentioned=place))


def plan(request: CarRequest, state: CarState) -> Plan:
    points = [request.position, *(each and each.point for each in (*state.waypoints, state.destination))]
    router: Router | None = None if None in points else request.services.get("router") or default_router()
    if router is None:
        return Plan(None)
    try:
        return Plan(router.route([point for point in points if point], avoid_tolls=state.avoid_tolls))
    except RouteError as error:
        if type(error) is RouteError:
            _log.warning("%s", error)
        return Plan(None, next(text for kind, text in _FAILURES.items() if isinstance(error, kind)))


def without_guidance(state: CarState) -> CarState:
    return replace(
        state, destination=None, waypoints=(), route=None, progress=Progress(), replaced=(), results=()
    )


def foot_on(route: Route, state: CarState, position: Point) -> Foot:
    """Where the car is on the route. A route can pass a spot twice, so what lies behind does not count."""
    stops = [stop.at_m for stop in route.stops]
    reached = stops[: len(stops) - len(state.waypoints)]
    return route.line.foot(position, max([state.progress.passed_m - _ROLLING_BACK_M, *reached]), _GPS_ERROR_M)


def passed_m(request: CarRequest) -> float:
    state = request.state
    if state.route and request.position:
        return foot_on(state.route, state, request.position).along_m
    return state.progress.passed_m


def rest_of(route: Route, request: CarRequest) -> Line:
    return route.line.between(passed_m(request), route.distance_m)


def next_step(route: Route, passed: float) -> int:
    ahead = (index for index, step in enumerate(route.steps) if step.at_m > passed and step.turn != "start")
    return next(ahead, len(route.steps) - 1)


def remaining(route: Route, passed: float) -> tuple[float, float]:
    """Metres and seconds."""
    steps = route.steps
    index = min(bisect_right(steps, passed, key=lambda step: step.at_m), len(steps) - 1)
    last, following = steps[max(index - 1, 0)], steps[index]
    share = min((passed - last.at_m) / max(following.at_m - last.at_m, 1), 1)
    return route.distance_m - passed, route.duration_s - last.at_s - share * (following.at_s - last.at_s)


def straight_distance(position: Position | None, place: Place) -> str | None:
    return position and place.point and "直線で" + wording.rough_length(distance_m(position, place.point))


def _summary(route: Route, state: CarState, request: CarRequest) -> str:
    length, duration = wording.rough_length(route.distance_m), wording.rough_duration(route.duration_s)
    time = wording.arrival(route.duration_s, request.understanding.now)
    text = f"道のり{length}、{duration}で、{time}に着きます。"
    if route.has_toll:
        text += "有料道路を避けられませんでした。" if state.avoid_tolls else "有料道路を通ります。"
    elif state.avoid_tolls:
        text += "有料道路は通りません。"
    goal = state.destination and state.destination.point
    if goal and (gap := distance_m(route.line.at(route.distance_m), goal)) > _NOTICEABLE_GAP_M:
        text += f"道路は目的地の{wording.rough_length(gap)}手前までです。"
    return f"{text}まず、{route.steps[0].text}"


def _straight_length(position: Point | None, places: list[Place]) -> float:
    points = filter(None, [position, *(place.point for place in places)])
    return sum(distance_m(*pair) for pair in pairwise(points))
