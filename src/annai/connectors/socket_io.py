"""Rasa's Socket.IO channel, which its chat widgets speak."""

import os
from collections.abc import Iterator
from typing import Any

import socketio
from aiohttp import web

from annai.agent.answers import Answer
from annai.agent.conversation import Json, Message, paragraphs
from annai.agent.rasa.agent import RasaAgent
from annai.agent.rasa.settings import SocketSettings
from annai.agent.service import encode
from annai.connectors.access import Client, Level
from annai.connectors.hub import Hub
from annai.connectors.rest import say_ok
from annai.connectors.wire import MAX_FRAME_BYTES, RefusalError, checked_id, decode, metadata_of, position_in
from annai.errors import InputError

_CHANNEL = "socketio"
_CLIENT = web.RequestKey("client", Client)


class _Json:
    """The functions of the json module, with the rules of the other channels."""

    @staticmethod
    def dumps(value: object, **options: object) -> str:
        return encode(value).decode()

    @staticmethod
    def loads(text: str) -> Any:
        try:
            return decode(text.encode())
        except InputError as error:
            raise ValueError(error) from None


class SocketIoChannel:
    def __init__(self, hub: Hub) -> None:
        agent = hub.service.agent
        settings = self._settings = (
            agent.settings.socket if isinstance(agent, RasaAgent) else SocketSettings()
        )
        if settings.jwt_key:
            return
        self._hub = hub
        self._clients: dict[str, Client] = {}
        # The hub has checked the Origin by the time that a request gets here.
        server = self._server = socketio.AsyncServer(
            async_mode="aiohttp", cors_allowed_origins=[], max_http_buffer_size=MAX_FRAME_BYTES, json=_Json
        )
        server.on("connect", self._connect, settings.namespace)
        server.on("disconnect", self._disconnect, settings.namespace)
        server.on("session_request", self._confirm_session, settings.namespace)
        server.on(settings.user_message_evt, self._receive, settings.namespace)
        for method in ("GET", "POST"):
            hub.route(
                method, f"/{settings.socketio_path.strip('/')}/", Level.CHAT, self._transport, lasting=True
            )
        for path in ("/webhooks/socketio", "/webhooks/socketio/"):
            hub.route("GET", path, Level.OPEN, say_ok)
        hub.presence[_CHANNEL] = self._is_connected
        hub.listeners.append(self._on_pushed)
        hub.app.on_shutdown.append(self._close)

    async def _transport(self, request: web.Request, client: Client) -> web.StreamResponse:
        if "j" in request.query:
            raise RefusalError(400, "JSONP polling is not offered")
        if "sid" not in request.query:
            self._hub.check_room(len(self._server.eio.sockets))
        request[_CLIENT] = client
        response: web.StreamResponse | None = await self._server.handle_request(request)
        return web.Response() if response is None else response

    async def _connect(self, sid: str, environ: Json, auth: object = None) -> None:
        self._clients[sid] = environ["aiohttp.request"][_CLIENT]
        await self._join(sid, sid)

    async def _disconnect(self, sid: str, reason: object = None) -> None:
        self._clients.pop(sid, None)

    async def _confirm_session(self, sid: str, data: object = None) -> None:
        session = (data.get("session_id") if isinstance(data, dict) else None) or os.urandom(16).hex()
        try:
            self._hub.gate.count(self._clients[sid])
            if self._settings.session_persistence:
                await self._join(sid, self._clients[sid].sender(session))
            await self._emit("session_confirm", session, sid)
        except Exception as error:
            await self._complain(sid, error)

    async def _receive(self, sid: str, data: object = None) -> None:
        client = self._clients.get(sid, Client("", is_trusted=False))
        try:
            with self._hub.working(client):
                if not (isinstance(data, dict) and isinstance(text := data.get("message", ""), str)):
                    raise InputError('a message must be {"message": text}')
                sender = client.sender(data.get("session_id")) if self._settings.session_persistence else sid
                written = data.get(self._settings.metadata_key)
                metadata = metadata_of(decode(written.encode()) if isinstance(written, str) else written)
                message = Message(text, position_in(metadata), channel=_CHANNEL, metadata=metadata)
                key = checked_id(data["message_id"], "message_id") if data.get("message_id") else None
                async with self._hub.service.hold(sender) as held:
                    await self._send(await held.answer(message, key), [sid, _room(sender)])
        except Exception as error:
            await self._complain(sid, error)

    def _is_connected(self, conversation: str) -> bool:
        return any(
            self._server.manager.get_participants(self._settings.namespace or "/", _room(conversation))
        )

    def _on_pushed(self, conversation: str, pushed: Json) -> None:
        if pushed["channel"] == _CHANNEL:
            self._hub.spawn(self._send(pushed["answer"], _room(conversation)))

    async def _join(self, sid: str, conversation: str) -> None:
        """A socket follows one conversation at a time."""
        namespace = self._settings.namespace
        for room in self._server.rooms(sid, namespace):
            if room != sid:
                await self._server.leave_room(sid, room, namespace)
        await self._server.enter_room(sid, _room(conversation), namespace)

    async def _send(self, answer: Answer, to: str | list[str]) -> None:
        for part in _parts(answer):
            await self._emit(self._settings.bot_message_evt, part, to)

    async def _complain(self, sid: str, error: Exception) -> None:
        refusal = self._hub.refusal(error)
        await self._emit("message_refused", {"status": refusal.status, "message": refusal.message}, sid)

    async def _emit(self, event: str, data: object, to: str | list[str]) -> None:
        await self._server.emit(event, data, to=to, namespace=self._settings.namespace)

    async def _close(self, app: web.Application) -> None:
        """Drops each transport without saying goodbye, after which a client connects again by itself."""
        for socket in list(self._server.eio.sockets.values()):
            await socket.close(wait=False, abort=True)
            socket.queue.put_nowait(None)
        await self._server.shutdown()


def _room(conversation: str) -> str:
    return f"conversation:{conversation}"


def _parts(answer: Answer) -> Iterator[object]:
    for bubble in answer["messages"]:
        texts: list[Json] = [{"text": paragraph} for paragraph in paragraphs(bubble)]
        if "buttons" in bubble:
            texts = [each | {"quick_replies": []} for each in texts or [{"text": ""}]]
            texts[-1]["quick_replies"] = [{"content_type": "text", **button} for button in bubble["buttons"]]
        yield from texts
        if custom := bubble.get("custom"):
            yield custom.get("data", custom) if isinstance(custom, dict) else custom
        if "image" in bubble:
            yield {"attachment": {"type": "image", "payload": {"src": bubble["image"]}}}
        if "attachment" in bubble:
            yield {"attachment": bubble["attachment"]}
        for element in bubble.get("elements", ()):
            yield {
                "attachment": {
                    "type": "template",
                    "payload": {"template_type": "generic", "elements": element},
                }
            }
    yield from ({"command": command} for command in answer["commands"])
