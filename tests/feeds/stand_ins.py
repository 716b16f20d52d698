"""One local server that stands in for X, Jetstream, Mastodon, Misskey and an RSS site.

It runs in a thread, so a subprocess can use it too. Outside this folder, get the fixture with
`from feeds.stand_ins import services`. Then `services.publish(text, time)` posts on every service,
`services.specs[name]` names a feed, and the fixture has put `services.environment` in `os.environ`.
"""

import asyncio
import json
import threading
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from html import escape

import pytest
from aiohttp import web

TOKEN = "s3cret+token/for=tests"
V2_METHOD = "network.bsky.jetstream.subscribeEvents"
COLLECTION = "app.bsky.feed.post"
FIRST_TIME = datetime(2022, 8, 12, tzinfo=UTC)
STREAMS = ["bluesky", "bluesky_v1", "mastodon", "misskey", "x"]


@dataclass
class Item:
    number: int
    text: str
    time: datetime
    language: str | None = "ja"
    visibility: str = "public"
    is_repost: bool = False

    @property
    def microseconds(self):
        return int(self.time.timestamp()) * 1_000_000 + self.number

    @property
    def iso(self):
        return self.time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z")


@dataclass
class Turn:
    """What one connection to a stream does. Without a cursor, it starts at the first post published."""

    first: list = field(default_factory=list)
    """Frames to send before any post, as objects or as text."""
    posts: int | None = None
    """How many posts to send before `then`. None keeps the stream open."""
    then: str = "close"
    """close, cut or stall."""


@dataclass
class Refusal:
    status: int
    body: object = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


def bluesky_commit(item):
    record = {"text": item.text, "createdAt": "2001-01-01T00:00:00Z"}
    record |= {"langs": [item.language]} if item.language else {}
    collection = "app.bsky.feed.repost" if item.is_repost else COLLECTION
    return {"operation": "create", "collection": collection, "rkey": f"k{item.number}", "record": record}


def bluesky_v1_frame(item):
    commit = bluesky_commit(item)
    return {"did": "did:plc:a", "time_us": item.microseconds, "kind": "commit", "commit": commit}


def bluesky_v2_frame(item):
    payload = {"$type": f"{V2_METHOD}#commit", "seq": item.number, "did": "did:plc:a", "time": item.iso}
    return {"$type": "message", "payload": payload | bluesky_commit(item)}


def mastodon_frame(item):
    status = {
        "uri": f"https://social.example/statuses/{item.number}",
        "created_at": item.iso,
        "visibility": item.visibility,
        "language": item.language,
        "spoiler_text": "",
        "content": f"<p>{escape(item.text)}</p>",
        "reblog": {"content": "<p>元の投稿</p>"} if item.is_repost else None,
    }
    return {"stream": ["public:local"], "event": "update", "payload": json.dumps(status)}


def misskey_frame(item, channel="annai"):
    text = None if item.is_repost else item.text
    note = {"id": f"n{item.number}", "createdAt": item.iso, "visibility": item.visibility, "text": text}
    return {"type": "channel", "body": {"id": channel, "type": "note", "body": note | {"cw": None}}}


def x_frame(item, rule_id="1"):
    text = "RT @someone: " * item.is_repost + escape(item.text, quote=False)
    post = {"id": str(item.number), "text": text, "created_at": item.iso, "lang": item.language}
    return {"data": post, "matching_rules": [{"id": rule_id}]}


def as_text(frame):
    return frame if isinstance(frame, str) else json.dumps(frame)


class Services:
    def __init__(self):
        self.url = ""
        self.items = []
        self.script = deque()
        """A `Turn` or `Refusal` for each coming stream, poll or counts request."""
        self.requests = []
        self.rules = []
        self.oldest_kept = 1
        self.streaming_url = None
        self.count_field = "post_count"
        self.count_headers = {}
        self.app = web.Application(middlewares=[self._record])
        self.app.add_routes([
            web.get("/subscribe", self._bluesky_v1),
            web.get(f"/xrpc/{V2_METHOD}", self._bluesky_v2),
            web.get("/api/v2/instance", self._instance),
            web.get("/api/v1/streaming", self._mastodon),
            web.get("/streaming", self._misskey),
            web.get("/2/tweets/search/stream", self._x_stream),
            web.get("/2/tweets/search/stream/rules", self._x_rules),
            web.post("/2/tweets/search/stream/rules", self._x_add_rule),
            web.get("/2/tweets/counts/{scope:recent|all}", self._x_counts),
            web.get("/feed.xml", self._rss),
        ])  # fmt: skip

    @property
    def specs(self):
        socket_url = self.url.replace("http", "ws")
        return {
            "bluesky": f"bluesky:{socket_url}/xrpc/{V2_METHOD}",
            "bluesky_v1": f"bluesky:{socket_url}/subscribe",
            "mastodon": f"mastodon:{self.url}",
            "misskey": f"misskey:{self.url}",
            "x": "x:台風 lang:ja",
            "rss": f"rss:{self.url}/feed.xml",
        }

    @property
    def environment(self):
        tokens = {f"ANNAI_{name}_TOKEN": TOKEN for name in ("X", "MASTODON", "MISSKEY")}
        return tokens | {"ANNAI_X_URL": self.url}

    def publish(self, text, time=None, **properties):
        number = len(self.items) + 1
        self.items.append(Item(number, text, time or FIRST_TIME + timedelta(seconds=number), **properties))

    def requests_to(self, ending):
        return [request for request in self.requests if request.path.endswith(ending)]

    @web.middleware
    async def _record(self, request, handler):
        self.requests.append(request)
        is_guarded = request.path.startswith(("/2/", "/api/v1/"))
        has_token = request.headers.get("Authorization") == f"Bearer {TOKEN}"
        if (is_guarded and not has_token) or request.query.get("i", TOKEN) != TOKEN:
            # As careless as a server can be: it quotes what it was sent.
            quoted = f"{request.raw_path} {request.query.get('i')} {request.headers.get('Authorization')}"
            return web.json_response({"error": f"refused {quoted}"}, status=401)
        is_scripted = not request.path.endswith(("/rules", "/instance"))
        if is_scripted and self.script and isinstance(self.script[0], Refusal):
            refusal = self.script.popleft()
            return web.Response(status=refusal.status, text=as_text(refusal.body), headers=refusal.headers)
        return await handler(request)

    async def _play(self, request, send, frame_of, start, idle):
        turn = self.script.popleft() if self.script else Turn()
        position = start
        end = None if turn.posts is None else position + turn.posts
        with suppress(ConnectionError):
            for frame in turn.first:
                await send(as_text(frame))
            while position != end:
                if position < len(self.items):
                    await send(as_text(frame_of(self.items[position])))
                    position += 1
                elif not await idle():
                    return
        if turn.then == "cut":
            request.transport.close()
        if turn.then == "stall":
            await asyncio.Event().wait()

    async def _socket(self, request, frame_of, start=0, first=(), socket=None):
        if socket is None:
            socket = web.WebSocketResponse()
            await socket.prepare(request)

        async def idle():
            with suppress(TimeoutError):
                await socket.receive(timeout=0.01)
            return not socket.closed

        for frame in first:
            await socket.send_json(frame)
        await self._play(request, socket.send_str, frame_of, start, idle)
        return socket

    def _start(self, cursor):
        """The index of the first kept item at or after a sequence number or a time."""
        before = sum((item.microseconds if cursor >= 10**15 else item.number) < cursor for item in self.items)
        return max(before, self.oldest_kept - 1)

    async def _bluesky_v1(self, request):
        assert request.query["wantedCollections"] == COLLECTION
        return await self._socket(request, bluesky_v1_frame, self._start(int(request.query.get("cursor", 0))))

    async def _bluesky_v2(self, request):
        if "wantedCollections" in request.query or request.query.get("collections") != COLLECTION:
            return web.json_response({"error": "InvalidRequest"}, status=400)
        cursor = int(request.query.get("cursor", 0))
        if 0 < cursor < self.oldest_kept:
            return web.json_response({"error": "CursorTooOld", "message": "below the floor"}, status=400)
        info = {"$type": "message", "payload": {"$type": f"{V2_METHOD}#info", "name": "OutdatedCursor"}}
        is_outdated = cursor >= 10**15 and cursor < self.items[self.oldest_kept - 1].microseconds
        return await self._socket(request, bluesky_v2_frame, self._start(cursor), [info] * is_outdated)

    async def _instance(self, request):
        streaming = self.streaming_url or self.url.replace("http", "ws")
        return web.json_response({"configuration": {"urls": {"streaming": streaming}}})

    async def _mastodon(self, request):
        assert request.query["stream"] == "public:local"
        return await self._socket(request, mastodon_frame)

    async def _misskey(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        greeting = await socket.receive_json()
        assert (greeting["type"], greeting["body"]["channel"]) == ("connect", "localTimeline")
        channel = greeting["body"]["id"]
        return await self._socket(request, lambda item: misskey_frame(item, channel), socket=socket)

    async def _x_stream(self, request):
        response = web.StreamResponse()
        await response.prepare(request)

        async def send(text):
            await response.write(f"{text}\r\n".encode())

        async def idle():
            await asyncio.sleep(0.01)
            await send("")
            return True

        await self._play(request, send, lambda item: x_frame(item, self.rules[-1]["id"]), 0, idle)
        return response

    async def _x_rules(self, request):
        """One rule a page."""
        start = int(request.query.get("pagination_token", 0))
        meta = {"next_token": str(start + 1)} if start + 1 < len(self.rules) else {}
        return web.json_response({"meta": meta} | ({"data": [self.rules[start]]} if self.rules else {}))

    async def _x_add_rule(self, request):
        body = await request.json()
        assert list(body) == ["add"]
        (rule,) = body["add"]
        if rule["value"].count("(") != rule["value"].count(")"):
            return web.json_response(
                {"errors": [{"title": "UnprocessableEntity", "details": ["no match for ("]}]}
            )
        self.rules.append(rule | {"id": str(len(self.rules) + 1)})
        return web.json_response({"data": self.rules[-1:], "meta": {"summary": {"created": 1}}}, status=201)

    async def _x_counts(self, request):
        """31 days a page, the latest page first."""
        assert request.query["granularity"] == "day"
        phrase = request.query["query"].split('"')[1]
        now = datetime.now(UTC)
        start = datetime.fromisoformat(request.query.get("start_time", str(now - timedelta(7))))
        end = datetime.fromisoformat(request.query.get("end_time", str(now)))
        if request.match_info["scope"] == "recent" and start < now - timedelta(7):
            return web.json_response({"title": "Invalid Request"}, status=400)
        buckets = []
        while start < end:
            stop = min(start.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(1), end)
            count = sum(start <= item.time < stop and phrase in item.text.lower() for item in self.items)
            buckets.append({"start": start.isoformat(), "end": stop.isoformat(), self.count_field: count})
            start = stop
        last = int(request.query.get("pagination_token", len(buckets)))
        meta = {"next_token": str(last - 31)} if last > 31 else {}
        page = {"data": buckets[max(last - 31, 0) : last], "meta": meta}
        return web.json_response(page, headers=self.count_headers)

    async def _rss(self, request):
        items = list(self.items)
        headers = {"ETag": f'"{len(items)}"', "Last-Modified": format_datetime(FIRST_TIME, usegmt=True)}
        if request.headers.get("If-None-Match") == headers["ETag"]:
            return web.Response(status=304, headers=headers)
        entries = "".join(
            f"<item><guid>https://news.example/{item.number}</guid><title>{escape(item.text)}</title>"
            f"<pubDate>{format_datetime(item.time)}</pubDate></item>"
            for item in reversed(items)
        )
        text = f'<rss version="2.0"><channel>{entries}</channel></rss>'
        return web.Response(text=text, content_type="application/rss+xml", headers=headers)


@contextmanager
def running_services():
    stand_in = Services()
    loop = asyncio.new_event_loop()
    runner = web.AppRunner(stand_in.app, access_log=None, handler_cancellation=True, shutdown_timeout=0.01)
    loop.run_until_complete(runner.setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    stand_in.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    try:
        yield stand_in
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@pytest.fixture
def services(monkeypatch):
    with running_services() as stand_in:
        for name, value in stand_in.environment.items():
            monkeypatch.setenv(name, value)
        yield stand_in
