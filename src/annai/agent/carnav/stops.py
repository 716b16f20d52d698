"""Which of the places in a request are to be called at on the way."""

import re
from typing import NamedTuple

from annai.agent.carnav import gazetteer, guiding
from annai.agent.carnav.locating import named_places, place_of, place_slot
from annai.agent.carnav.state import CarRequest, Place
from annai.agent.plugin import Query
from annai.places.geometry import distance_m

_VIA = re.compile("を?(?:経由|通って|とおって)|[にへ](?:立ち)?(?:寄って|よって)")
_CALLING_FIRST = re.compile("(?:寄|よ)ってから")


class Journey(NamedTuple):
    stops: tuple[Place, ...]
    goal: list[Query]
    is_a_stop: bool
    """Whether the goal is itself a stop on the way to the present destination."""
    has_unnamed_stop: bool = False
    """As in 「コンビニに寄ってから横浜へ」."""


def journey(request: CarRequest) -> Journey:
    """In 「横浜駅経由で鎌倉へ」, the places to pass and the queries that name the destination."""
    named, passed, text = named_places(request), passed_names(request), request.opening.text
    ends = [each.end for each in request.opening.entities if each.entity in place_slot().entities]
    if passed and len(passed) < len(ends):
        goal = [query for query in named if str(query.value) not in passed]
        return Journey(places_called(passed, request), goal, is_a_stop=False)
    if ends and _CALLING_FIRST.search(text, 0, ends[-1]):
        return Journey((), named, is_a_stop=False, has_unnamed_stop=True)
    return Journey((), named, is_a_stop=bool(passed) or guiding.wants_stop(request))


def passed_names(request: CarRequest) -> list[str]:
    text, passed, following = request.opening.text, [], None
    for entity in reversed(request.opening.entities):
        is_listed = following is not None and text[entity.end : following] in ("と", "、", "と、")
        if entity.entity in place_slot().entities and (is_listed or _VIA.match(text, entity.end)):
            passed.append(str(entity.value))
            following = entity.start
    return passed[::-1]


def places_called(names: list[str], request: CarRequest) -> tuple[Place, ...]:
    places = []
    for name in names:
        whole = _nearest_called(name, request)
        parts = [] if whole.point else [_nearest_called(part, request) for part in name.split("と")]
        places += parts if parts and all(part.point for part in parts) else [whole]
    return tuple(places[: guiding.MAX_WAYPOINTS])


def _nearest_called(name: str, request: CarRequest) -> Place:
    if not (sites := gazetteer.find(name, request.position)):
        return Place(name)
    centre = request.position or sites[0].point
    return place_of(min(sites, key=lambda site: distance_m(centre, site.point)))
