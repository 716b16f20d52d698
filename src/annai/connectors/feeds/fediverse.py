"""The local timeline of a Mastodon or Misskey server. Neither can replay, so neither has a cursor."""

import re
from contextlib import aclosing
from dataclasses import replace

from yarl import URL

from annai.connectors.feeds.endpoints import Endpoint, address_of, as_http
from annai.connectors.feeds.following import Events
from annai.connectors.feeds.link import Json, Link, json_object
from annai.connectors.feeds.policy import StatusError
from annai.connectors.feeds.selection import kept_post
from annai.corpora.posts import Post
from annai.corpora.web_pages import parse_html
from annai.errors import FeedError, InputError

_CUSTOM_EMOJI = re.compile(r"(?<![0-9A-Za-z]):(?!\d+:)[\w+-]+:", re.ASCII)
_MISSKEY_CHANNEL = {"type": "connect", "body": {"channel": "localTimeline", "id": "annai"}}


class Mastodon:
    def __init__(self, address: str, language: str | None) -> None:
        url = as_http(address_of(address, "mastodon:https://HOST")).origin()
        self.name = f"mastodon:{url}"
        self.endpoint = Endpoint.with_token(
            url, "ANNAI_MASTODON_TOKEN", required="a user's access token with the scope read:statuses"
        )
        self._language = language

    async def events(self, link: Link, cursor: str | None) -> Events:
        url = (await self._streaming_url(link) / "api/v1/streaming").with_query(stream="public:local")
        async with aclosing(link.frames(url, headers=self.endpoint.bearer)) as frames:
            async for frame in frames:
                match frame:
                    case {"event": "update", "payload": str(status)}:
                        yield self._post(json_object(status) or {}), None
                    case {"error": str(detail)}:
                        status_code = frame.get("status")
                        raise StatusError(status_code if isinstance(status_code, int) else 500, detail)

    async def _streaming_url(self, link: Link) -> URL:
        try:
            _, instance = await link.fetch_json(self.endpoint.url / "api/v2/instance", self.endpoint.bearer)
        except StatusError as error:
            if error.status != 404:  # before Mastodon 4.0
                raise
            return self.endpoint.url
        match instance:
            case {"configuration": {"urls": {"streaming": str(address)}}}:
                try:
                    return replace(self.endpoint, url=as_http(address_of(address, "wss://HOST"))).url
                except InputError as error:
                    problem = self.endpoint.shown(str(error).partition(";")[0])
                raise FeedError(
                    f"{self.name}: its streaming address cannot be used ({problem}); tell its administrator"
                )
        return self.endpoint.url

    def _post(self, status: Json) -> Post | None:
        match status:
            case {"visibility": "public", "uri": uri, "content": str(html)} if not status.get("reblog"):
                text = _text(status.get("spoiler_text"), parse_html(html).text)
                time, tag = status.get("created_at"), status.get("language")
                return kept_post(f"mastodon:{uri}", text, time, tag, self._language)
        return None


class Misskey:
    def __init__(self, address: str, language: str | None) -> None:
        url = as_http(address_of(address, "misskey:https://HOST")).origin()
        self.name = f"misskey:{url}"
        self.endpoint = Endpoint.with_token(url, "ANNAI_MISSKEY_TOKEN")
        self._language = language

    async def events(self, link: Link, cursor: str | None) -> Events:
        token = self.endpoint.token
        url = (self.endpoint.url / "streaming").with_query({"i": token} if token else {})
        async with aclosing(link.frames(url, greeting=_MISSKEY_CHANNEL)) as frames:
            async for frame in frames:
                match frame:
                    case {"type": "channel", "body": {"type": "note", "body": dict(note)}}:
                        yield self._post(note), None

    def _post(self, note: Json) -> Post | None:
        match note:
            case {"visibility": "public", "id": key, "text": str(text)}:
                identity, text = f"{self.name}/notes/{key}", _text(note.get("cw"), text)
                return kept_post(identity, text, note.get("createdAt"), None, self._language)
        return None


def _text(warning: object, body: str) -> str:
    """The content warning and the body, without the names that stand for pictures."""
    return _CUSTOM_EMOJI.sub(" ", f"{warning or ''}\n{body}")
