"""Links in the Google Maps URLs scheme. The agent only prints them, and opens nothing."""

from urllib.parse import quote

from annai.agent.carnav.state import Place
from annai.agent.plugin import Position

_MAPS = "https://www.google.com/maps"


def directions(place: Place) -> str:
    destination = place.name if place.lat is None else f"{place.lat},{place.lon}"
    return f"{_MAPS}/dir/?api=1&destination={_encoded(destination)}&travelmode=driving"


def search(*words: str | None) -> str:
    return f"{_MAPS}/search/?api=1&query={_encoded(' '.join(filter(None, words)))}"


def traffic(centre: Place | Position | None) -> str:
    where = f"&center={centre.lat}%2C{centre.lon}&zoom=12" if centre and centre.lat is not None else ""
    return f"{_MAPS}/@?api=1&map_action=map&layer=traffic{where}"


def _encoded(text: str) -> str:
    return quote(text, safe="", errors="ignore")
