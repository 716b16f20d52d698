"""Following the car: announcing each turn, rerouting, and arriving."""

from dataclasses import replace

from annai.agent.carnav import guiding, wording
from annai.agent.carnav.commands import AnnounceTurn, Arrive, ShowRoute, StopGuidance
from annai.agent.carnav.state import CarReply, CarRequest, CarState, Place, Progress, plugin
from annai.agent.plugin import Reply
from annai.places.geometry import Point, distance_m
from annai.places.routing import Route, Step

_ARRIVED_M = 25
_AT_THE_PLACE_M = 50
# One fix this far off may be the receiver's error. Two in a row, or one much further, is a wrong turn.
_STRAYED_M, _LOST_M = 40, 100
_RETRY_AFTER_M = 200
_SAVED_EVERY_M = 200
# A turn is announced twice: this far ahead, or this many seconds if that is further.
_EARLY_M, _EARLY_S = 300, 35
_SOON_M, _SOON_S = 60, 7
# Small talk must be over before the first of those.
_CLEAR_M, _CLEAR_S = 600, 70


@plugin.on_move
def follow(request: CarRequest) -> CarReply | None:
    state, position = request.state, request.position
    if not (position and state.destination and state.destination.point):
        return None
    progress, route = state.progress, state.route
    if route and (foot := guiding.foot_on(route, state, position)).off_m <= _STRAYED_M:
        return _on_route(state, state.destination, route, foot.along_m)
    goal = (*state.waypoints, state.destination)[0]
    if goal.point and distance_m(position, goal.point) <= _AT_THE_PLACE_M:
        return _arrive(state, goal)
    # A car that has not left its car park is off the route too, and a new one would be the same.
    if progress.origin and distance_m(position, progress.origin) < (_STRAYED_M if route else _RETRY_AFTER_M):
        return None
    if route and foot.off_m < _LOST_M and not progress.has_strayed:
        return Reply("", replace(state, progress=replace(progress, has_strayed=True)))
    return _reroute(request, position)


@plugin.busy_when
def needs_attention(request: CarRequest) -> bool:
    """Where a head unit guides by itself, any moment may be that of a turn."""
    state, route = request.state, request.state.route
    if state.muted or state.progress.has_strayed or (state.destination and not route):
        return True
    if not route:
        return False
    passed = guiding.passed_m(request)
    step = route.steps[guiding.next_step(route, passed)]
    seconds = guiding.remaining(route, passed)[1] - guiding.remaining(route, step.at_m)[1]
    return step.at_m - passed < _CLEAR_M or seconds < _CLEAR_S


def _reroute(request: CarRequest, position: Point) -> CarReply | None:
    state = request.state
    route, failure = guiding.plan(request, state)
    following = replace(state, route=route, progress=Progress((position[0], position[1])))
    if not (route or state.route):
        return Reply("", following) if failure else None
    opening = "ルートを外れました。" if state.route else ""
    text = f"{'新しい' if state.route else ''}ルートで案内します。{route.steps[0].text}" if route else failure
    return Reply(opening + text, following, [ShowRoute(route, state.waypoints)])


def _on_route(state: CarState, destination: Place, route: Route, passed: float) -> CarReply | None:
    if state.waypoints and passed >= (stop := route.stops[-len(state.waypoints)]).at_m - _ARRIVED_M:
        reply = _arrive(
            replace(state, progress=replace(state.progress, passed_m=stop.at_m)), state.waypoints[0]
        )
        return replace(reply, text=reply.text + _close_after(route, stop))
    if passed >= route.distance_m - _ARRIVED_M:
        return _arrive(state, destination)
    index = guiding.next_step(route, passed)
    step, last = route.steps[index], route.steps[index - 1]
    speed, ahead = (step.at_m - last.at_m) / max(step.at_s - last.at_s, 1), step.at_m - passed
    soon = max(_SOON_M, _SOON_S * speed)
    is_due = ahead <= soon or soon + _SOON_M < ahead <= max(_EARLY_M, _EARLY_S * speed)
    cue = 2 * index + (ahead <= soon)
    if not is_due or cue <= state.progress.cue:
        is_stale = state.progress.has_strayed or passed - state.progress.passed_m >= _SAVED_EVERY_M
        progress = replace(state.progress, passed_m=round(passed), has_strayed=False)
        return Reply("", replace(state, progress=progress)) if is_stale else None
    text = (
        f"まもなく、{step.text}"
        if ahead <= soon
        else f"{wording.rough_length(round(ahead, -1))}先、{step.text}"
    )
    text += _close_after(route, step) if ahead <= soon and step.turn != "waypoint" else ""
    progress = Progress(state.progress.origin, round(passed), cue)
    return Reply(text, replace(state, progress=progress), [AnnounceTurn(step.turn, round(ahead), step.road)])


def _close_after(route: Route, step: Step) -> str:
    """The following turn, if it comes too soon to be announced by itself."""
    following = route.steps[guiding.next_step(route, step.at_m)]
    return f"続いて、{following.text}" if 0 < following.at_m - step.at_m <= _SOON_M else ""


def _arrive(state: CarState, place: Place) -> CarReply:
    if state.waypoints and place == state.waypoints[0]:
        text = f"経由地の{place.name}に着きました。案内を続けます。"
        return Reply(text, replace(state, waypoints=state.waypoints[1:]), [Arrive(place, is_final=False)])
    text = f"{place.name.removesuffix('付近')}の近くに到着しました。案内を終了します。"
    return Reply(text, guiding.without_guidance(state), [Arrive(place, is_final=True), StopGuidance()])
