"""HTTP and WebSocket exchanges with a service, within the policy's limits."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import aiohttp
import orjson
from yarl import URL

from annai.connectors.feeds.policy import DropError, Policy, Retries, StatusError, WrongServiceError

Json = dict[str, Any]

_REDIRECTS = (301, 302, 303, 307, 308)
_DETAIL_FIELDS = ("title", "error", "detail", "details", "message")


@dataclass
class Link:
    session: aiohttp.ClientSession
    policy: Policy
    notify: Callable[[str], None]
    _has_skipped: bool = False

    async def fetch(
        self, url: URL, headers: Mapping[str, str], body: Json | None = None
    ) -> tuple[aiohttp.ClientResponse, bytes]:
        """A GET, or with a body a POST."""
        async with (
            asyncio.timeout(self.policy.stall_s * 3),
            self.session.request("POST" if body else "GET", url, headers=headers, json=body) as response,
        ):
            data = await _read(response, self.policy.max_document_bytes)
        if len(data) > self.policy.max_document_bytes:
            raise WrongServiceError(f"the answer is over {self.policy.max_document_bytes:,} bytes long")
        return response, data

    async def fetch_json(
        self, url: URL, headers: Mapping[str, str], body: Json | None = None
    ) -> tuple[aiohttp.ClientResponse, Json]:
        response, data = await self.fetch(url, headers, body)
        if (answer := json_object(data)) is None:
            raise WrongServiceError("the answer is not a JSON object")
        return response, answer

    async def lines(self, url: URL, headers: Mapping[str, str]) -> AsyncGenerator[Json, None]:
        """The objects of an endless answer, one a line. A keep-alive is an empty object."""
        async with self.session.get(url, headers=headers) as response:
            while line := await response.content.readline(max_line_length=self.policy.max_message_bytes):
                yield self._message(line) if line.strip() else {}

    async def frames(
        self,
        url: URL,
        *,
        headers: Mapping[str, str] | None = None,
        greeting: Json | None = None,
        may_be_quiet: bool = True,
    ) -> AsyncGenerator[Json, None]:
        """A WebSocket's objects. One that may be quiet is pinged to tell that from a stall."""
        async with self.session.ws_connect(
            url,
            headers=headers,
            heartbeat=self.policy.stall_s if may_be_quiet else None,
            max_msg_size=self.policy.max_message_bytes + 1,
            timeout=aiohttp.ClientWSTimeout(ws_close=min(self.policy.stall_s, 1)),
        ) as socket:
            if greeting:
                await socket.send_json(greeting)
            while True:
                async with asyncio.timeout(None if may_be_quiet else self.policy.stall_s):
                    frame = await socket.receive()
                if frame.type not in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
                    break
                yield self._message(frame.data)
            if isinstance(frame.data, aiohttp.WebSocketError):
                raise DropError(f"a message was refused ({frame.data})")
            if error := socket.exception():
                raise error

    def _message(self, data: str | bytes) -> Json:
        message = json_object(data)
        if message is None and not self._has_skipped:
            self._has_skipped = True
            self.notify("skipping messages that are not JSON objects")
        return message or {}


@asynccontextmanager
async def open_link(retries: Retries) -> AsyncIterator[Link]:
    policy = retries.policy

    # As middleware, this also sees the body of a refused WebSocket handshake, and comes before a redirect.
    async def check_status(
        request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
    ) -> aiohttp.ClientResponse:
        response = await send(request)
        if response.status < 400 and not (response.status in _REDIRECTS and retries.endpoint.token):
            return response
        async with response, asyncio.timeout(policy.stall_s):
            problem = json_object(await _read(response, policy.max_message_bytes))
        raise StatusError(response.status, detail_of(problem or {}), response.headers)

    async with aiohttp.ClientSession(
        headers={"User-Agent": f"annai/{version('annai')}"},
        timeout=aiohttp.ClientTimeout(connect=policy.stall_s, sock_read=policy.stall_s),
        middlewares=[check_status],
    ) as session:
        yield Link(session, policy, retries.notify)


def json_object(data: str | bytes) -> Json | None:
    try:
        value = orjson.loads(data)
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None


def detail_of(problem: Json) -> str:
    """What a service says went wrong."""
    match problem:
        case {"errors": [dict(first), *_]}:
            problem = problem | first
    return ": ".join(str(problem[name]) for name in _DETAIL_FIELDS if name in problem)


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    """The body, which is cut short once it is over the limit."""
    data = bytearray()
    while len(data) <= limit and (chunk := await response.content.readany()):
        data += chunk
    return bytes(data)
