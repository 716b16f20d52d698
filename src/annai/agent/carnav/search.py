"""Tasks that look for places and traffic. With no data of its own, the agent passes them on and says so."""

import re
from dataclasses import replace

from annai.agent.carnav import links
from annai.agent.carnav.commands import SearchPlaces, ShowTraffic
from annai.agent.carnav.locating import locate, place_slot, references, referred
from annai.agent.carnav.state import CarReply, CarRequest, Place, Search, SearchKind, task
from annai.agent.plugin import Reply, Slot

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
_CHARGING = re.compile("充電|じゅうでん|電欠|ばってりー")


@task("search_facility", label="施設の検索", slots=[Slot("facility"), *_WHERE], topic="places")
def search_facility(request: CarRequest) -> CarReply:
    key = request.opening.utterance.key
    keywords = (
        request.all("facility") or [facility for facility, need in _NEEDS.items() if need.search(key)][:1]
    )
    if not keywords:
        return Reply("どんな施設を探しますか？", ask="facility")
    return _search(request, "facility", *map(str, keywords))


@task("search_restaurant", label="飲食店の検索", slots=[Slot("food"), *_WHERE], topic="places")
def search_restaurant(request: CarRequest) -> CarReply:
    return _search(request, "restaurant", *map(str, request.all("food") or ["レストラン"]))


@task("search_parking", label="駐車場の検索", slots=_WHERE, topic="places")
def search_parking(request: CarRequest) -> CarReply:
    return _search(request, "parking", "駐車場")


@task("search_fuel", label="ガソリンスタンドの検索", slots=_WHERE, topic="places")
def search_fuel(request: CarRequest) -> CarReply:
    is_electric = _CHARGING.search(request.opening.utterance.key)
    return _search(request, "fuel", "充電スタンド" if is_electric else "ガソリンスタンド")


@task("search_cafe", label="カフェの検索", slots=_WHERE, topic="places")
def search_cafe(request: CarRequest) -> CarReply:
    return _search(request, "cafe", "カフェ")


@task("take_break", label="休憩場所の検索", slots=_WHERE, topic="places")
def take_break(request: CarRequest) -> CarReply:
    return _search(request, "rest", "休憩所")


@task("traffic_info", label="渋滞情報", slots=_WHERE, topic="places")
def traffic_info(request: CarRequest) -> CarReply:
    near, line = _near(request), _line(request)
    if isinstance(near, Reply):
        return near
    subject = f"{line}の" if line else f"{near.name}周辺の" if near else ""
    state = replace(request.state, panel="traffic", results=(), mentioned=near)
    command = ShowTraffic(near, line, links.traffic(near or request.position))
    return Reply(f"{subject}渋滞のデータは持っていません。地図のリンクで確かめてください。", state, [command])


def _search(request: CarRequest, kind: SearchKind, *keywords: str) -> CarReply:
    near, line = _near(request), _line(request)
    if isinstance(near, Reply):
        return near
    where = f"{near.name}周辺" if near else f"{line}沿い" if line else "近く"
    text = f"{where}の{'か'.join(keywords)}ですね。手元にデータがないので、地図のリンクで探してください。"
    state = replace(
        request.state, panel="search", search=Search(kind, keywords, near), results=(), mentioned=near
    )
    url = links.search(near.name if near else None, line, *keywords)
    return Reply(text, state, [SearchPlaces(kind, keywords, near, line, url)])


def _near(request: CarRequest) -> Place | CarReply | None:
    """The place to search around, or None for the car's own."""
    if located := locate(request):
        return located
    return next(filter(None, (referred(request, each) for each in references(request, nearby=True))), None)


def _line(request: CarRequest) -> str | None:
    line = request.get("line")
    return None if line is None else str(line)
