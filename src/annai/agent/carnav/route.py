"""Tasks that set, stop and report on guidance."""

import re
from dataclasses import replace

from annai.agent.carnav import gazetteer, guiding, results, wording
from annai.agent.carnav.commands import SetHome, StopGuidance
from annai.agent.carnav.guiding import guide, straight_distance
from annai.agent.carnav.locating import (
    locate,
    named_places,
    place_of,
    place_slot,
    references,
    referred,
)
from annai.agent.carnav.state import CarReply, CarRequest, Place, place_task, task
from annai.agent.plugin import Position, Query, Reply
from annai.places.geometry import distance_m

_VIA = re.compile("を?(?:経由|通って|とおって)|[にへ](?:立ち)?(?:寄って|よって)")
_WHERE_TO = "どちらへ行きますか？"
_NO_DESTINATION = "目的地は設定されていません。"
_NO_POSITION = "現在地が分かりません。"


@place_task("set_destination", label="目的地の設定", slots=[place_slot()])
def set_destination(request: CarRequest) -> CarReply:
    return _to_named_place(request)


def _to_named_place(request: CarRequest) -> CarReply:
    if chosen := results.chosen(request):
        return chosen
    stops, named = _stops_and_goal(request)
    place = locate(request, named)
    if place is None and "there" in references(request):
        return _to_mentioned(request)
    if not isinstance(place, Place):
        return place or Reply(_WHERE_TO, ask="place")
    if place.point is None and (found := results.by_name(request, place.name)):
        return found
    if guiding.wants_stop(request) and not stops:
        return guiding.stop_at(request, place)
    return guide(request, place, waypoints=stops)


def _stops_and_goal(request: CarRequest) -> tuple[tuple[Place, ...], list[Query]]:
    """In 「横浜駅経由で鎌倉へ」, the places to pass and the queries that name the destination."""
    opening, named = request.opening, named_places(request)
    places = [entity for entity in opening.entities if entity.entity in place_slot().entities]
    passed = [str(entity.value) for entity in places if _VIA.match(opening.text, entity.end)]
    if not passed or len(passed) == len(places):
        return (), named
    goal = [query for query in named if str(query.value) not in passed]
    stops = []
    for name in passed:
        sites = gazetteer.find(name, request.position)
        centre = request.position or (sites and sites[0].point)
        stops.append(
            place_of(min(sites, key=lambda site: distance_m(centre, site.point)))
            if sites and centre
            else Place(name)
        )
    return tuple(stops), goal


@place_task("go_there", slots=[place_slot()])
def go_there(request: CarRequest) -> CarReply:
    return _to_named_place(request) if named_places(request) else _to_mentioned(request)


def _to_mentioned(request: CarRequest) -> CarReply:
    state = request.state
    place = results.pointed_at(request) or state.mentioned
    if place is None:
        is_unanswered = state.panel == "search" and not state.results
        return Reply(
            "候補のデータがないので、行きたい場所の名前か住所を教えてください。"
            if is_unanswered
            else _WHERE_TO,
            ask="place",
        )
    return guiding.stop_at(request, place) if guiding.wants_stop(request) else guide(request, place)


@place_task("go_home", label="自宅への案内", slots=[place_slot()])
def go_home(request: CarRequest) -> CarReply:
    state = request.state
    if request.before and request.before.home:  # 「違う、新横浜」 names another destination, not another home
        return _to_named_place(request)
    if state.home and not request.before:
        return guide(request, state.home, "自宅へ案内します。")
    # A place in the request itself (東京から帰る) is not where the driver lives; only an answer is.
    place = locate(request) if request.understanding.intent.name != "go_home" else None
    if not isinstance(place, Place):
        return place or Reply("自宅がまだ登録されていません。自宅はどこですか？", ask="place")
    reply = guide(
        replace(request, state=replace(state, home=place)),
        place,
        f"{place.name}を自宅に登録して、案内します。",
    )
    return replace(reply, commands=[SetHome(place), *reply.commands])


@place_task("set_home", label="自宅の登録", slots=[place_slot()])
def set_home(request: CarRequest) -> CarReply:
    pointed_at = [reference for reference in references(request) if reference != "home"]
    place = locate(request) or (referred(request, pointed_at[0]) if pointed_at else None)
    if not isinstance(place, Place):
        apology = _NO_POSITION if "here" in pointed_at else ""
        return place or Reply(f"{apology}自宅の住所か、近くの駅を教えてください。", ask="place")
    home = replace(place, name="自宅") if place == referred(request, "here") else place
    return Reply(
        f"{place.name}を自宅に登録しました。", replace(request.state, home=home, results=()), [SetHome(home)]
    )


def _confirm_cancelling(request: CarRequest) -> str | None:
    destination = request.state.destination
    return f"{destination.name}への案内を中止しますか？" if destination else None


@task("cancel_guidance", label="案内の中止", confirm=_confirm_cancelling, topic="places")
def cancel_guidance(request: CarRequest) -> CarReply:
    state = guiding.without_guidance(request.state)
    if request.state.destination is None:
        return Reply("今は案内していません。", state)
    return Reply("案内を中止しました。", state, [StopGuidance()])


@task("ask_destination")
def ask_destination(request: CarRequest) -> CarReply:
    destination = request.state.destination
    if destination is None:
        return Reply(_NO_DESTINATION)
    return Reply(
        f"目的地は{gazetteer.full_name(destination)}です。", replace(request.state, mentioned=destination)
    )


@task("ask_home")
def ask_home(request: CarRequest) -> CarReply:
    home = request.state.home
    if home is None:
        return Reply("自宅はまだ登録されていません。")
    # A home that was registered as ここ has no name of its own.
    if home.name == "自宅" and home.lat is not None and home.lon is not None:
        text = f"自宅は{_whereabouts(Position(home.lat, home.lon))}です。"
    else:
        text = f"自宅は{gazetteer.full_name(home)}です。"
    return Reply(text, replace(request.state, mentioned=home))


@task("ask_remaining")
def ask_remaining(request: CarRequest) -> CarReply:
    destination = request.state.destination
    if destination is None:
        return Reply(_NO_DESTINATION)
    if route := request.state.route:
        metres, seconds = guiding.remaining(route, guiding.passed_m(request))
        time = wording.arrival(seconds, request.understanding.now)
        return Reply(
            f"{destination.name}まで{wording.rough_length(metres)}、{wording.rough_duration(seconds)}です。{time}に着きます。"
        )
    if distance := straight_distance(request.position, destination):
        return Reply(f"{destination.name}まで{distance}です。道のりと到着時刻は分かりません。")
    unknown = "現在地" if destination.lat is not None else f"{destination.name}の位置"
    return Reply(f"{unknown}が分からないので、残りの距離と時間はお答えできません。")


@task("ask_position")
def ask_position(request: CarRequest) -> CarReply:
    if request.position is None:
        return Reply(_NO_POSITION)
    return Reply(f"{_whereabouts(request.position)}です。")


@task("ask_next_turn")
def ask_next_turn(request: CarRequest) -> CarReply:
    if not (route := request.state.route):
        return Reply("今はルートを案内していません。")
    passed = guiding.passed_m(request)
    step = route.steps[guiding.next_step(route, passed)]
    return Reply(f"{wording.rough_length(step.at_m - passed)}先、{step.text}")


@place_task("avoid_tolls")
def avoid_tolls(request: CarRequest) -> CarReply:
    return _changed(replace(request, state=replace(request.state, avoid_tolls=True)), "有料道路を避けます。")


@place_task("use_tolls")
def use_tolls(request: CarRequest) -> CarReply:
    return _changed(replace(request, state=replace(request.state, avoid_tolls=False)), "有料道路も使います。")


@place_task("drop_waypoints")
def drop_waypoints(request: CarRequest) -> CarReply:
    if not (waypoints := request.state.waypoints):
        return Reply("経由地はありません。")
    text = request.understanding.text
    dropped = [each for each in waypoints if each.name in text] or list(waypoints)
    state = replace(request.state, waypoints=tuple(each for each in waypoints if each not in dropped))
    return _changed(
        replace(request, state=state), f"{'と'.join(each.name for each in dropped)}には寄りません。"
    )


def _changed(request: CarRequest, text: str) -> CarReply:
    state = request.state
    if state.destination is None:
        return Reply(text, state)
    return guide(request, state.destination, text, waypoints=state.waypoints, avoid_tolls=state.avoid_tolls)


def _whereabouts(position: Position) -> str:
    landmark, town = place_of(gazetteer.landmark_near(position)), gazetteer.town_at(position)
    address = f"{town.area}{town.name}付近、" if town else ""
    return f"{address}{landmark.name}から{straight_distance(position, landmark)}のところ"
