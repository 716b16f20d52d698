"""Tasks that set, stop and report on guidance."""

import re
from dataclasses import replace

from annai.agent.carnav import gazetteer, guiding, results, stops, wording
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
from annai.agent.carnav.recalling import referent
from annai.agent.carnav.state import CarReply, CarRequest, Place, place_task, task
from annai.agent.plugin import Option, Position, Query, Reply
from annai.nlu.discourse import speaks_of_removal
from annai.places.spelling import name_key

_ANOTHER_HOME = re.compile(
    "(?:実家|[^\\W、ぁ-ゖ]*(?:友達|友人|知り合い|親戚|親|彼女|彼氏|彼|息子|娘|[兄弟姉妹母父]|[ぁ-ゖ]*(?:さん|ちゃん|くん|君))の(?:家|うち|自宅))"
    r"(?=に|へ|まで|\W*$)"
)
_CALLING_HOME = re.compile("(?:家|自宅|うち)[にへを]?(?:立ち)?(?:寄[っりるろ]|経由)")
_DROPPING = re.compile("な[いくし]|無し|ず|らん|もういい|飛ば|とば|すきっぷ|直行|まっすぐ|くりあ|削")
_EVERY_STOP = re.compile("全部|ぜんぶ|全て|すべて|どこにも|直行|まっすぐ|両方|どっちも|どちらも")
_HOW_TO_STOP = "寄るところは、「途中でコンビニに寄りたい」のように探せます。"
_WHERE_TO = "どちらへ行きますか？"
_NO_DESTINATION = "目的地は設定されていません。"
_NO_WAYPOINTS = "経由地はありません。"
_NO_POSITION = "現在地が分かりません。"


@place_task("set_destination", label="目的地の設定", slots=[place_slot()])
def set_destination(request: CarRequest) -> CarReply:
    return _to_named_place(request)


def _to_named_place(request: CarRequest) -> CarReply:
    if chosen := results.chosen(request):
        return chosen
    journey = stops.journey(request)
    place = locate(request, journey.goal)
    if place is None and "there" in references(request):
        return _to_mentioned(request)
    if not isinstance(place, Place):
        return place or Reply(_WHERE_TO, ask="place")
    if place.point is None and (found := results.by_name(request, place.name)):
        return found
    if journey.is_a_stop:
        return guiding.stop_at(request, place)
    reply = guide(request, place, waypoints=journey.stops)
    return replace(reply, text=reply.text + _HOW_TO_STOP) if journey.has_unnamed_stop else reply


@place_task("go_there", slots=[place_slot()])
def go_there(request: CarRequest) -> CarReply:
    return _to_named_place(request) if named_places(request) else _to_mentioned(request)


def _to_mentioned(request: CarRequest) -> CarReply:
    state = request.state
    place = results.pointed_at(request, state.results) or referent(request)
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
    if another := _ANOTHER_HOME.search(request.understanding.text):
        return _to_another_home(request, another[0])
    if _ANOTHER_HOME.search(request.opening.text):
        return _to_named_place(request)
    if state.home and not request.before:
        if _CALLING_HOME.search(request.opening.text):
            return guiding.stop_at(request, state.home)
        passed = stops.places_called(stops.passed_names(request), request)
        return guide(request, state.home, f"{guiding.via(passed)}自宅へ案内します。", waypoints=passed)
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


def _to_another_home(request: CarRequest, name: str) -> CarReply:
    place = locate(request, [Query("place", name)])
    if isinstance(place, Place) and place.point:
        return guide(request, place)
    return Reply(f"{name}はどこですか？住所か、近くの駅を教えてください。", ask="place")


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
    return _itinerary(request)


def _itinerary(request: CarRequest) -> CarReply:
    destination = request.state.destination
    if destination is None:
        return Reply(_NO_DESTINATION)
    text = f"目的地は{gazetteer.full_name(destination)}です。"
    if waypoints := request.state.waypoints:
        text += f"経由地は{guiding.listed(waypoints)}です。"
    elif guiding.wants_stop(request):
        text += _NO_WAYPOINTS
    return Reply(text, replace(request.state, mentioned=destination))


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


@place_task("drop_waypoints", slots=[place_slot()])
def drop_waypoints(request: CarRequest) -> CarReply:
    if not (waypoints := request.state.waypoints):
        return Reply(_NO_WAYPOINTS)
    key = request.opening.utterance.key
    if not (speaks_of_removal(key) or _DROPPING.search(key)):
        return _itinerary(request)
    if not (dropped := _meant_waypoints(request)):
        options = [Option(each.name, Query("place", each.name)) for each in waypoints]
        return Reply(f"経由地は{guiding.listed(waypoints)}です。どれをやめますか？", options=options)
    state = replace(request.state, waypoints=tuple(each for each in waypoints if each not in dropped))
    return _changed(replace(request, state=state), f"{guiding.listed(dropped)}には寄りません。")


def _meant_waypoints(request: CarRequest) -> tuple[Place, ...]:
    waypoints, key = request.state.waypoints, request.understanding.utterance.key
    if chosen := tuple(each for each in waypoints if each.name == request.get("place")):
        return chosen
    if named := tuple(each for each in waypoints if name_key(each.name).removesuffix("駅") in name_key(key)):
        return named
    if _EVERY_STOP.search(key) or (len(waypoints) == 1 and not named_places(request)):
        return waypoints
    return tuple(filter(None, [results.pointed_at(request, waypoints)]))


def _changed(request: CarRequest, text: str) -> CarReply:
    state = request.state
    if state.destination is None:
        return Reply(text, state)
    return guide(request, state.destination, text, waypoints=state.waypoints, avoid_tolls=state.avoid_tolls)


def _whereabouts(position: Position) -> str:
    landmark, town = place_of(gazetteer.landmark_near(position)), gazetteer.town_at(position)
    address = f"{town.area}{town.name}付近、" if town else ""
    return f"{address}{landmark.name}から{straight_distance(position, landmark)}のところ"
