"""Tasks that set, stop and report on guidance."""

from dataclasses import replace

from annai.agent.carnav import gazetteer, links, wording
from annai.agent.carnav.commands import SetHome, StartGuidance, StopGuidance
from annai.agent.carnav.locating import locate, place_slot, references, referred
from annai.agent.carnav.state import CarReply, CarRequest, CarState, Place, task
from annai.agent.plugin import Position, Reply

_WHERE_TO = "どちらへ行きますか？"
_NO_DESTINATION = "目的地は設定されていません。"
_NO_POSITION = "現在地が分かりません。"


@task("set_destination", label="目的地の設定", slots=[place_slot()], topic="places")
def set_destination(request: CarRequest) -> CarReply:
    return _to_named_place(request)


def _to_named_place(request: CarRequest) -> CarReply:
    place = locate(request)
    if place is None and "there" in references(request):
        place = request.state.mentioned
    if not isinstance(place, Place):
        return place or Reply(_WHERE_TO, ask="place")
    return _guide(request.state, place, request.position)


@task("go_there", slots=[place_slot()], topic="places")
def go_there(request: CarRequest) -> CarReply:
    state = request.state
    place = locate(request) or state.mentioned
    if place is None and state.panel == "search":
        return Reply("候補のデータがないので、行きたい場所の名前か住所を教えてください。", ask="place")
    if not isinstance(place, Place):
        return place or Reply(_WHERE_TO, ask="place")
    return _guide(state, place, request.position)


@task("go_home", label="自宅への案内", slots=[place_slot()], topic="places")
def go_home(request: CarRequest) -> CarReply:
    state = request.state
    if request.before and request.before.home:  # 「違う、新横浜」 names another destination, not another home
        return _to_named_place(request)
    if state.home and not request.before:
        return _guide(state, state.home, request.position, "自宅へ案内します。")
    # A place in the request itself (東京から帰る) is not where the driver lives; only an answer is.
    place = locate(request) if request.understanding.intent.name != "go_home" else None
    if not isinstance(place, Place):
        return place or Reply("自宅がまだ登録されていません。自宅はどこですか？", ask="place")
    reply = _guide(
        replace(state, home=place), place, request.position, f"{place.name}を自宅に登録して、案内します。"
    )
    return replace(reply, commands=[SetHome(place), *reply.commands])


@task("set_home", label="自宅の登録", slots=[place_slot()], topic="places")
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
    state = replace(request.state, destination=None, results=())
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
    if distance := _straight_distance(request.position, destination):
        return Reply(f"{destination.name}まで{distance}です。道のりと到着時刻は分かりません。")
    unknown = "現在地" if destination.lat is not None else f"{destination.name}の位置"
    return Reply(f"{unknown}が分からないので、残りの距離と時間はお答えできません。")


@task("ask_position")
def ask_position(request: CarRequest) -> CarReply:
    if request.position is None:
        return Reply(_NO_POSITION)
    return Reply(f"{_whereabouts(request.position)}です。")


def _whereabouts(position: Position) -> str:
    landmark = gazetteer.nearest(position).place
    return f"{landmark.name}から{_straight_distance(position, landmark)}のところ"


def _guide(state: CarState, place: Place, position: Position | None, text: str | None = None) -> CarReply:
    text = text or f"{gazetteer.full_name(place)}を目的地にしました。"
    if place.lat is None:
        text += "位置のデータがないので、地図のリンクで確かめてください。"
    elif distance := _straight_distance(position, place):
        text += f"{distance}です。"
    state = replace(state, destination=place, mentioned=place, results=(), panel=None)
    return Reply(text, state, [StartGuidance(place, links.directions(place))])


def _straight_distance(position: Position | None, place: Place) -> str | None:
    if position is None or place.lat is None or place.lon is None:
        return None
    return "直線で" + wording.rough_length(gazetteer.distance_m(position, Position(place.lat, place.lon)))
