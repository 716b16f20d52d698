"""Tasks that look for places. What the agent has no data for, it passes on, and says so."""

import re
from dataclasses import replace

from annai.agent.carnav import guiding, results
from annai.agent.carnav.locating import line_of, place_slot, search_centre
from annai.agent.carnav.state import CarReply, CarRequest, Search, SearchKind, place_task
from annai.agent.plugin import Reply, Slot

_NOTHING_SEARCHED = "まだ何も探していません。何を探しますか？"
_WHERE = (place_slot(), Slot("line"))
# The facility that meets a need, when the driver names only the need.
_NEEDS = {
    "トイレ": re.compile("漏れ|もれそう|おしっこ|用を足|もよお|催し"),
    "ATM": re.compile("現金|お金|下ろ|おろし|引き出"),
    "ドラッグストア": re.compile("薬|絆創膏|湿布|酔い止め|ますく|おむつ"),
    "郵便局": re.compile("切手|はがき|葉書|手紙|速達"),
    "洗車場": re.compile("洗車|車を?洗"),
    "ホテル": re.compile("泊ま|宿"),
    "温泉": re.compile("風呂|湯に"),
}
_ON_THE_WAY = re.compile("途中|とちゅう|道中|るーと[沿上]|経路|道沿い|道すがら|この先|通り道|行きがけ|ついで")
_CHARGING = re.compile("充電|じゅうでん|電欠|ばってりー")


@place_task("search_facility", label="施設の検索", slots=[Slot("facility"), *_WHERE])
def search_facility(request: CarRequest) -> CarReply:
    key = request.opening.utterance.key
    keywords = (
        request.all("facility") or [facility for facility, need in _NEEDS.items() if need.search(key)][:1]
    )
    if not keywords:
        return Reply("どんな施設を探しますか？", ask="facility")
    return _search(request, "facility", *map(str, keywords))


@place_task("search_restaurant", label="飲食店の検索", slots=[Slot("food"), *_WHERE])
def search_restaurant(request: CarRequest) -> CarReply:
    return _search(request, "restaurant", *map(str, request.all("food") or ["レストラン"]))


@place_task("search_parking", label="駐車場の検索", slots=_WHERE)
def search_parking(request: CarRequest) -> CarReply:
    return _search(request, "parking", "駐車場")


@place_task("search_fuel", label="ガソリンスタンドの検索", slots=_WHERE)
def search_fuel(request: CarRequest) -> CarReply:
    is_electric = _CHARGING.search(request.opening.utterance.key)
    return _search(request, "fuel", "充電スタンド" if is_electric else "ガソリンスタンド")


@place_task("search_cafe", label="カフェの検索", slots=_WHERE)
def search_cafe(request: CarRequest) -> CarReply:
    return _search(request, "cafe", "カフェ")


@place_task("take_break", label="休憩場所の検索", slots=_WHERE)
def take_break(request: CarRequest) -> CarReply:
    return _search(request, "rest", "休憩所")


@place_task("other_results", slots=[place_slot()])
def other_results(request: CarRequest) -> CarReply:
    state, search = request.state, request.state.search
    if search is None:
        return Reply(_NOTHING_SEARCHED)
    return results.chosen(request) or results.offer(
        request, replace(search, offered=(*search.offered, *state.results))
    )


@place_task("nearer_results", slots=[place_slot()])
def nearer_results(request: CarRequest) -> CarReply:
    """Nearer to the car, wherever the last search was."""
    search = request.state.search
    if search is None:
        return Reply(_NOTHING_SEARCHED)
    if search.near and request.position:
        search = replace(search, near=None, line=None)
    return results.chosen(request) or results.offer(request, replace(search, offered=()), nearer=True)


def _search(request: CarRequest, kind: SearchKind, *keywords: str) -> CarReply:
    if reply := results.chosen(request):
        return reply
    near = search_centre(request)
    if isinstance(near, Reply):
        return near
    is_on_the_way = _ON_THE_WAY.search(request.opening.utterance.key) or guiding.wants_stop(request)
    along_route = bool(is_on_the_way and request.state.destination and not near)
    return results.offer(request, Search(kind, keywords, near, line_of(request), along_route))
