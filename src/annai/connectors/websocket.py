"""annai's own WebSocket protocol; see docs/channels.md."""

import asyncio
import secrets
from collections import defaultdict
from contextlib import suppress
from typing import Annotated, Any, Literal

from aiohttp import WSCloseCode, WSMsgType, web
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from annai.agent.answers import Answer
from annai.agent.conversation import Json, Message
from annai.agent.plugin import Position
from annai.agent.service import encode
from annai.connectors.access import Client, Level
from annai.connectors.hub import Hub
from annai.connectors.wire import (
    MAX_FRAME_BYTES,
    Point,
    RefusalError,
    checked_id,
    decode,
    metadata_of,
    validated,
)
from annai.errors import InputError

_PREFIX = "ws:"
_MAX_HYPOTHESES = 10
_MISSED_TURNS = 100
_HEARTBEAT_S = 60
_SEND_TIMEOUT_S = 10


class _Hypothesis(BaseModel):
    text: str
    confidence: float = 0.0


class _Frame(BaseModel):
    model_config = ConfigDict(extra="forbid")

    type: Literal["message", "position"] = "message"
    id: str | int | None = None
    text: str | None = None
    nbest: Annotated[list[str | _Hypothesis], Field(max_length=100)] = []
    position: Point | None = None
    time: AwareDatetime | None = None
    metadata: Any = None

    @property
    def hypotheses(self) -> list[str]:
        """Best first. Equal confidences keep their order."""
        listed = [_Hypothesis(text=each) if isinstance(each, str) else each for each in self.nbest]
        ranked = [each.text for each in sorted(listed, key=lambda each: -each.confidence)]
        return list(dict.fromkeys(ranked if self.text is None else [self.text, *ranked]))[:_MAX_HYPOTHESES]


class _Connection:
    def __init__(
        self, socket: web.WebSocketResponse, request: web.Request, client: Client, conversation: str
    ) -> None:
        self.socket, self.client, self.conversation = socket, client, conversation
        self.position: Position | None = None
        self._request = request

    async def send(self, frame: Json) -> None:
        """A client that does not read is dropped. It can fetch what it missed."""
        try:
            async with asyncio.timeout(_SEND_TIMEOUT_S):
                await self.socket.send_frame(encode(frame), WSMsgType.TEXT)
        except (ConnectionError, TimeoutError):
            if transport := self._request.transport:
                transport.abort()


class WebSocketChannel:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._connections: dict[str, set[_Connection]] = defaultdict(set)
        hub.route("GET", "/ws", Level.CHAT, self._serve, lasting=True)
        hub.presence["websocket"] = self._connections.__contains__
        hub.listeners.append(self._on_pushed)
        hub.app.on_shutdown.append(self._close)

    async def _serve(self, request: web.Request, client: Client) -> web.StreamResponse:
        socket = web.WebSocketResponse(
            heartbeat=_HEARTBEAT_S, max_msg_size=MAX_FRAME_BYTES, compress=False, timeout=1
        )
        after = request.query.get("after", "")
        if not socket.can_prepare(request) or (after and not (after.isdecimal() and len(after) < 10)):
            raise RefusalError(400, "connect with a WebSocket, to /ws or /ws?conversation=ID&after=TURN")
        conversation = await self._resumed(request.query.get("conversation"))
        await socket.prepare(request)
        connection = _Connection(socket, request, client, conversation)
        try:
            await self._greet(connection, int(after) if after else None)
            async for frame in socket:
                if frame.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                    await self._receive(
                        connection, frame.data.encode() if isinstance(frame.data, str) else frame.data
                    )
        except Exception as error:
            await socket.close(
                code=WSCloseCode.TRY_AGAIN_LATER, message=self._hub.refusal(error).message.encode()[:120]
            )
        finally:
            self._connections[conversation].discard(connection)
            if not self._connections[conversation]:
                del self._connections[conversation]
        return socket

    async def _resumed(self, asked: str | None) -> str:
        """A client cannot choose an id, only come back to one that it was given and has used."""
        if (
            asked
            and asked.startswith(_PREFIX)
            and await self._hub.service.store.read(checked_id(asked, "the id"))
        ):
            return asked
        return _PREFIX + secrets.token_urlsafe(24)

    async def _greet(self, connection: _Connection, after: int | None) -> None:
        """Under the lock, so that no turn falls between those that were missed and those that are pushed."""
        async with self._hub.service.hold(connection.conversation) as held:
            self._connections[held.name].add(connection)
            state, turns = held.conversation.state_as_json(), held.stored.turns
            await connection.send({"type": "ready", "conversation": held.name, "turn": turns, "state": state})
            if after is not None and after < turns:
                for record in await held.records(min(turns - after, _MISSED_TURNS)):
                    del record["events"]
                    await connection.send({"type": "missed", **_told(record)})

    async def _receive(self, connection: _Connection, data: bytes) -> None:
        key = None
        try:
            written = decode(data)
            if isinstance(written, dict) and written.get("id") is not None:
                key = written["id"] if checked_id(written["id"], "id") else None
            with self._hub.working(connection.client):
                frame = validated(_Frame, written)
                connection.position = frame.position.position if frame.position else connection.position
                if frame.type == "message":
                    await self._answer(connection, frame)
                elif connection.position and self._hub.service.agent.follows_position:
                    async with self._hub.service.hold(connection.conversation) as held:
                        answer = await held.move(connection.position, frame.time)
                        if answer and (answer["messages"] or answer["commands"]):
                            await self._hub.push(held, answer, None)
        except Exception as error:
            refusal = self._hub.refusal(error)
            await connection.send(
                {"type": "error", "id": key, "status": refusal.status, "message": refusal.message}
            )

    async def _answer(self, connection: _Connection, frame: _Frame) -> None:
        if not (texts := frame.hypotheses):
            raise InputError("a message needs text, or nbest")
        metadata = metadata_of(frame.metadata)
        message = Message(
            texts[0], connection.position, frame.time, texts[1:], channel="websocket", metadata=metadata
        )
        async with self._hub.service.hold(connection.conversation) as held:
            answer = await held.answer(message, None if frame.id is None else str(frame.id))
            state = held.conversation.state_as_json()
            await connection.send({"type": "reply", "id": frame.id, **_told(answer), "state": state})

    def _on_pushed(self, conversation: str, pushed: Json) -> None:
        for connection in self._connections.get(conversation, ()):
            self._hub.spawn(
                connection.send({"type": "push", **_told(pushed["answer"]), "state": pushed["state"]})
            )

    async def _close(self, app: web.Application) -> None:
        sockets = [each.socket for connections in self._connections.values() for each in connections]
        with suppress(ConnectionError):
            await asyncio.gather(*(socket.close(code=WSCloseCode.GOING_AWAY) for socket in sockets))


def _told(answer: Answer | Json) -> Json:
    return {**answer, "replies": [bubble["text"] for bubble in answer["messages"] if "text" in bubble]}
