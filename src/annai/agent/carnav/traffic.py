"""Traffic, from a provider that a plugin lends. annai has no live data of its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol

from annai.agent.carnav import guiding, links
from annai.agent.carnav.commands import ShowPlaces, ShowTraffic
from annai.agent.carnav.locating import line_of, place_slot, search_centre
from annai.agent.carnav.state import CarReply, CarRequest, Place, plugin
from annai.agent.plugin import Position, Reply, Slot

_SPOKEN = 3


class Incident(NamedTuple):
    text: str
    """A Japanese sentence, without its full stop."""
    position: Position | None = None


class TrafficProvider(Protocol):
    def incidents(
        self, *, near: Position | None, road: str | None, route: Sequence[Position]
    ) -> Sequence[Incident]:
        """Those on the road that was named, around the place or the car, or on what is left of the route."""


@plugin.task("traffic_info", label="渋滞情報", slots=[place_slot(), Slot("line")], topic="places", timeout=10)
def traffic_info(request: CarRequest) -> CarReply:
    near, line, route = search_centre(request), line_of(request), request.state.route
    if isinstance(near, Reply):
        return near
    subject = f"{line}の" if line else f"{near.name}周辺の" if near else ""
    state = replace(request.state, panel="traffic", results=(), mentioned=near)
    command = ShowTraffic(near, line, links.traffic(near or request.position))
    provider: TrafficProvider | None = request.services.get("traffic")
    centre = near.point if near else request.position
    if provider is None or not (centre or line):
        text = f"{subject}リアルタイムの渋滞のデータは持っていません。地図のリンクで確かめてください。"
        return Reply(text, state, [command])
    ahead = guiding.rest_of(route, request).points.tolist() if route and not subject else []
    incidents = provider.incidents(
        near=centre and Position(*centre), road=line, route=[Position(*each) for each in ahead]
    )
    text = "".join(f"{each.text}。" for each in incidents[:_SPOKEN]) or f"{subject}渋滞の情報はありません。"
    text += f"ほかに{len(incidents) - _SPOKEN}件あります。" if len(incidents) > _SPOKEN else ""
    return Reply(
        text,
        state,
        [command, ShowPlaces(tuple(Place(each.text, *each.position or ()) for each in incidents))],
    )
