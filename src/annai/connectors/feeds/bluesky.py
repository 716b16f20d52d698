"""Bluesky's posts from Jetstream, in either of its protocols."""

from contextlib import aclosing
from typing import NamedTuple

from yarl import URL

from annai.connectors.feeds.endpoints import Endpoint, address_of, as_http
from annai.connectors.feeds.following import Events
from annai.connectors.feeds.link import Json, Link, detail_of
from annai.connectors.feeds.policy import DropError, StatusError
from annai.connectors.feeds.selection import kept_post
from annai.corpora.posts import Post
from annai.errors import FeedError

_METHOD = "network.bsky.jetstream.subscribeEvents"
_V2_PATH = f"/xrpc/{_METHOD}"
_DEFAULT_URL = f"wss://jetstream.us-east.bsky.network{_V2_PATH}"
_COLLECTION = "app.bsky.feed.post"
# The lowest cursor that counts as a time. The server moves it up to the oldest event that it has.
_OLDEST_KEPT = str(10**15)
_GAP_US = 60_000_000
_GAP_NOTICE = "the server no longer has the place to resume from, so some posts are missed"


class _Event(NamedTuple):
    position: int
    time: object
    author: object
    commit: object


class Bluesky:
    def __init__(self, address: str, language: str | None) -> None:
        url = address_of(address or _DEFAULT_URL, "bluesky:wss://HOST/subscribe")
        url = url.with_path(url.path.rstrip("/") or _V2_PATH)
        self.name = f"bluesky:{url}"
        self.endpoint = Endpoint(as_http(url))
        self._is_v2 = url.path.endswith(_V2_PATH)
        self._language = language

    async def events(self, link: Link, cursor: str | None) -> Events:
        if cursor and not (cursor.isascii() and cursor.isdecimal()):
            raise FeedError(f"{self.name}: the cursor {cursor!r} is not Jetstream's; start without it")
        try:
            async with aclosing(self._events_from(link, cursor)) as events:
                async for event in events:
                    yield event
        except StatusError as error:
            if "CursorTooOld" not in error.detail:
                raise
            yield None, _OLDEST_KEPT
            raise DropError("the cursor is too old") from None

    async def _events_from(self, link: Link, cursor: str | None) -> Events:
        resumed = int(cursor) if cursor else None
        async with aclosing(link.frames(self._url(link, cursor), may_be_quiet=False)) as frames:
            async for frame in frames:
                if (event := _event(frame, link)) is None:
                    continue
                if resumed and not self._is_v2 and event.position > resumed + _GAP_US:
                    link.notify(_GAP_NOTICE)
                # A cursor is inclusive, so the first event may be the last of the connection before.
                yield None if event.position == resumed else self._post(event), str(event.position)
                resumed = None

    def _url(self, link: Link, cursor: str | None) -> URL:
        query = (
            {"kinds": "commit", "collections": _COLLECTION}
            if self._is_v2
            else {"wantedCollections": _COLLECTION}
        )
        # If the server did not skip an oversized event, every resumption would meet it again.
        query["maxMessageSizeBytes"] = str(link.policy.max_message_bytes)
        return self.endpoint.url.with_query(query | ({"cursor": cursor} if cursor else {}))

    def _post(self, event: _Event) -> Post | None:
        match event.commit:
            case {"operation": "create", "collection": kind, "rkey": key, "record": dict(record)}:
                if kind != _COLLECTION or not isinstance(text := record.get("text"), str):
                    return None
                identity = f"bluesky:{event.author}/{key}"
                return kept_post(identity, text, event.time, record.get("langs"), self._language)
        return None


def _event(frame: Json, link: Link) -> _Event | None:
    match frame:
        case {"payload": {"seq": int(position)} as payload}:
            return _Event(position, payload.get("time"), payload.get("did"), payload)
        case {"time_us": int(position)}:
            return _Event(position, position, frame.get("did"), frame.get("commit"))
        case {"payload": {"name": "OutdatedCursor"}}:
            link.notify(_GAP_NOTICE)
        case {"$type": "error"}:
            raise DropError(f"the server ended the stream ({detail_of(frame)})")
    return None
