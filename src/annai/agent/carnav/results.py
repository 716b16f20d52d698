"""Searching the imported places, offering what was found, and taking the driver's choice."""

import re
from dataclasses import replace

from annai.agent import choosing
from annai.agent.carnav import gazetteer, guiding, links, wording
from annai.agent.carnav.commands import SearchPlaces, ShowPlaces
from annai.agent.carnav.locating import pin, pinned, place_of
from annai.agent.carnav.state import CarReply, CarRequest, Place, Search
from annai.agent.plugin import Option, Query, Reply
from annai.places import kinds
from annai.places.database import Found, Places, open_places
from annai.places.geometry import Box, Line, Point
from annai.places.keys import CHAIN, KIND
from annai.places.spelling import name_key, sounds_of

PAGE = 3

_CHOICE = "#"
"""Marks a query as a result that was chosen, and not a place to search around."""
_PARTIAL_REACH_M = 15_000
_ROAD_REACH_M, _ROADSIDE_M = 10_000, 100
_ORDINAL = re.compile("番|ばん|つ目|つめ|最初|最後")


def offer(request: CarRequest, search: Search, *, nearer: bool = False) -> CarReply:
    places = open_places()
    keys, keywords = _keys(places, search.keywords)
    search = replace(search, keywords=keywords)
    near, what = search.near, "か".join(keywords)
    command = SearchPlaces(
        search.kind,
        keywords,
        near,
        search.line,
        links.search(near.name if near else None, search.line, *keywords),
    )
    state = replace(request.state, panel="search", search=search, results=(), mentioned=near)
    where = f"{near.name}周辺" if near else f"{search.line}沿い" if search.line else "近く"
    if not (places and keys) or (near and not near.point):
        return Reply(
            f"{where}の{what}ですね。手元にデータがないので、地図のリンクで探してください。", state, [command]
        )
    if not (centre := near.point if near else request.position):
        return Reply(f"現在地が分かりません。どこの近くの{what}を探しますか？", ask="place")

    found, opening = _look(places, keys, search, centre, request)
    page = [each for each in found if place_of(each.site) not in search.offered][:PAGE]
    if not page:
        return Reply(f"ほかに{what}は見つかりません。")
    results = tuple(place_of(each.site) for each in page)
    if nearer and results[0] == request.state.mentioned and request.state.results[:1] == results[:1]:
        opening = "これより近いところはありません。"
    is_ahead = opening.endswith("この先、") or (search.along_route and not opening)
    aways = [
        wording.rough_length(metres) if is_ahead else wording.bearing_and_length(centre, site.point)
        for metres, site in page
    ]
    listed = "、".join(f"{place.name}が{away}" for place, away in zip(results, aways, strict=True))
    question = "そこに行きますか？" if len(page) == 1 else "何番目にしますか？"
    text = (
        f"{opening or ('ほかには、' if search.offered else f'{where}の{what}は、')}{listed}です。{question}"
    )
    options = [Option(place.name, Query("place", _CHOICE + pin(place))) for place in results]
    return Reply(
        text,
        replace(state, results=results, mentioned=results[0]),
        [command, ShowPlaces(results)],
        options=options,
    )


def by_name(request: CarRequest, name: str) -> CarReply | None:
    """For a destination with no known position: the chain that it is, or the names nearby that hold it."""
    places = open_places()
    if not (places and request.position):
        return None
    if chain := kinds.chain_heard_as(sounds_of(name)):
        return offer(request, Search("facility", (chain,), None))
    if not (len(name) >= 3 and gazetteer.is_distinctive(name)):
        return None
    sites = places.containing(name, Box.around(request.position, _PARTIAL_REACH_M), request.position, PAGE)
    if not (results := tuple(map(place_of, sites))):
        return None
    text = f"{'か、'.join(each.name for each in results)}のことですか？"
    options = [Option(place.name, Query("place", pin(place))) for place in results]
    return Reply(text, replace(request.state, results=results), [ShowPlaces(results)], options=options)


def chosen(request: CarRequest) -> CarReply | None:
    """Guidance to the result that the request picks, if it picks one."""
    value = str(request.get("place") or "")
    if not (place := value.startswith(_CHOICE) and pinned(value[1:])):
        return None
    state = request.before or request.state
    if guiding.wants_stop(request) or (state.search and state.search.along_route):
        return guiding.stop_at(request, place)
    reply = guiding.guide(request, place)
    if reply.state and state.destination and state.destination != place:
        hint = "前の目的地へ向かう途中で寄るなら、「そこに寄って」と言ってください。"
        replaced = (*state.waypoints, state.destination)
        return replace(reply, text=reply.text + hint, state=replace(reply.state, replaced=replaced))
    return reply


def pointed_at(request: CarRequest, results: tuple[Place, ...]) -> Place | None:
    """The one that 「二番目に寄って」 means."""
    understanding = request.understanding
    is_counting = _ORDINAL.search(understanding.utterance.key)
    return choosing.by_position(understanding, results) if is_counting else None


def _keys(places: Places | None, keywords: tuple[str, ...]) -> tuple[list[str], tuple[str, ...]]:
    """The keys that have places, and the keywords as they were understood."""
    keys, understood = [], []
    for word in keywords:
        key = name_key(word)
        if not kinds.is_generic(key) and not (
            places and (places.named(key, 1) or places.named(KIND + word, 1))
        ):
            word = kinds.chain_heard_as(sounds_of(word)) or word
        chain = kinds.chain_of(word)
        candidates = (
            [(CHAIN + chain.name, word)]
            if chain
            else [(KIND + (kinds.kind_called(word) or word), word), (key, word)]
        )
        candidates += [] if chain else [(KIND + broader, broader) for broader in kinds.broader(word)]
        key, word = next((each for each in candidates if places and places.named(each[0], 1)), ("", word))
        keys += [key] if key else []
        understood.append(word)
    return keys, tuple(understood)


def _look(
    places: Places, keys: list[str], search: Search, centre: Point, request: CarRequest
) -> tuple[list[Found], str]:
    """With the words that open the reply, where the usual ones would mislead."""
    state, count, what = request.state, len(search.offered) + PAGE, "か".join(search.keywords)
    goal = state.destination and state.destination.point
    opening = ""
    if search.along_route and goal:
        route = state.route
        line = guiding.rest_of(route, request) if route else Line([centre, goal])
        if found := places.along(keys, line, count):
            return (
                found,
                "" if search.offered else f"{'ルート沿い' if route else '目的地の方向'}の{what}は、この先、",
            )
        opening = f"途中には見つかりません。近くの{what}は、"
    elif search.line:
        if found := _roadside(places, keys, search.line, centre)[:count]:
            return found, ""
        opening = f"{search.line}沿いには見つかりません。近くの{what}は、"
    return places.nearest(keys, centre, count, more_than=len(search.offered)), opening


def _roadside(places: Places, keys: list[str], road: str, centre: Point) -> list[Found]:
    number = re.fullmatch(r"(?:国道)?(\d+)号線?", key := name_key(road))
    ways = places.roads(Box.around(centre, _ROAD_REACH_M), 3, 50_000)
    lines = [
        Line(way.points)
        for way in ways
        if key in name_key(way.name) or (number and number[1] in way.ref.split(";"))
    ]
    boxes = [line.box.widened(_ROADSIDE_M) for line in lines]
    return [
        each
        for each in (places.nearest(keys, centre, 200, _ROAD_REACH_M) if lines else ())
        if any(
            box.holds(each.site.point) and line.foot(each.site.point).off_m <= _ROADSIDE_M
            for line, box in zip(lines, boxes, strict=True)
        )
    ]
