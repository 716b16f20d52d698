"""Links in the Google Maps URLs scheme. The agent only prints them, and opens nothing."""

from collections.abc import Sequence
from urllib.parse import quote

from annai.agent.carnav.state import Place
from annai.agent.plugin import Position

_MAPS = "https://www.google.com/maps"


def directions(place: Place, waypoints: Sequence[Place] = (), *, avoid_tolls: bool = False) -> str:
    *stops, destination = (
        each.name if each.lat is None else f"{each.lat},{each.lon}" for each in (*waypoints, place)
    )
    options = (f"&waypoints={_encoded('|'.join(stops))}" if stops else "") + (
        "&avoid=tolls" if avoid_tolls else ""
    )
    return f"{_MAPS}/dir/?api=1&destination={_encoded(destination)}&travelmode=driving{options}"


def search(*words: str | None) -> str:
    return f"{_MAPS}/search/?api=1&query={_encoded(' '.join(filter(None, words)))}"


def traffic(centre: Place | Position | None) -> str:
    where = f"&center={centre.lat}%2C{centre.lon}&zoom=12" if centre and centre.lat is not None else ""
    return f"{_MAPS}/@?api=1&map_action=map&layer=traffic{where}"


def _encoded(text: str) -> str:
    return quote(text, safe="", errors="ignore")
