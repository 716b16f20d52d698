"""What the page draws its map from: the imported roads and labels, a tile at a time."""

import asyncio
import math

from aiohttp import web

from annai.agent.carnav import starter
from annai.agent.conversation import Json
from annai.connectors.access import Client
from annai.connectors.wire import json_response
from annai.errors import InputError
from annai.places.database import open_places
from annai.places.geometry import Box
from annai.places.keys import ANY, KIND
from annai.places.kinds import STATION
from annai.places.records import Rank

_MAX_ZOOM = 20
# The least important level of road that is drawn from each zoom on.
_LEVELS = {15: 5, 14: 4, 13: 3, 11: 2, 9: 1, 7: 0}
_STATIONS_FROM, _SHOPS_FROM = 12, 16
_MOST_ROADS, _MOST_LABELS = 6000, 40


async def info(request: web.Request, client: Client) -> web.Response:
    places = open_places()
    sources = places.sources() if places else []
    boxes = [source.box for source in sorted(sources, key=lambda source: -source.roads) if source.box]
    return json_response({"credits": sorted({each.credit for each in sources} - {""}), "roads": boxes})


async def tile(request: web.Request, client: Client) -> web.Response:
    zoom, x, y = (int(request.match_info[name]) for name in ("zoom", "x", "y"))
    if zoom > _MAX_ZOOM or max(x, y) >= 2**zoom:
        raise InputError("there is no such tile")
    south, north = (
        math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * row / 2**zoom)))) for row in (y + 1, y)
    )
    box = Box(south, north, x / 2**zoom * 360 - 180, (x + 1) / 2**zoom * 360 - 180)
    return json_response(await asyncio.to_thread(_contents, box, zoom))


def _contents(box: Box, zoom: int) -> Json:
    """A user's own places are left out, since anyone who may chat can read these."""
    places = open_places()
    level = next((level for since, level in _LEVELS.items() if zoom >= since), None)
    roads = places.roads(box, level, _MOST_ROADS) if places and level is not None else ()
    sites = []
    if places and zoom >= _STATIONS_FROM:
        centre = (box.south + box.north) / 2, (box.west + box.east) / 2
        for key in [KIND + STATION, ANY][: 1 + (zoom >= _SHOPS_FROM)]:
            sites += [
                site for site in places.within(key, box, centre, 10 * _MOST_LABELS) if site.rank != Rank.OWN
            ]
    sites = [site for site in dict.fromkeys(sites) if site.name != site.kind]
    sites = sites or [site for site in starter.sites() if box.holds(site.point)]
    labels = sorted(sites, key=lambda site: (site.rank, len(site.name)))[:_MOST_LABELS]
    return {
        "roads": [{"name": road.name, "level": road.level, "points": road.points} for road in roads],
        "labels": [
            {"name": site.name, "point": site.point, "is_major": site.rank <= Rank.MAJOR} for site in labels
        ],
    }
