"""The page at /app."""

from pathlib import Path

from aiohttp import web
from xstatic.pkg import leaflet

from annai.connectors.access import Client, Level
from annai.connectors.app import map_data
from annai.connectors.hub import Hub

_STATIC = Path(__file__).with_name("static")
_HEADERS = {
    "Cache-Control": "no-cache",
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": "default-src 'self'; img-src * data:; frame-ancestors 'none'",
}


def mount(hub: Hub) -> None:
    files = {path.name: path for path in _STATIC.iterdir()}
    files |= {name: Path(leaflet.BASE_DIR, name) for name in ("leaflet.js", "leaflet.css")}

    async def send(request: web.Request, client: Client) -> web.StreamResponse:
        if (path := files.get(request.match_info.get("name", "index.html"))) is None:
            raise web.HTTPNotFound
        return web.FileResponse(path, headers=_HEADERS)

    hub.route("GET", "/app", Level.OPEN, send)
    hub.route("GET", "/app/{name}", Level.OPEN, send)
    hub.route("GET", "/map/info", Level.CHAT, map_data.info)
    hub.route("GET", "/map/tiles/{zoom:\\d{1,2}}/{x:\\d{1,7}}/{y:\\d{1,7}}", Level.CHAT, map_data.tile)
