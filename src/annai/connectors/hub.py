"""What the channels of one server share: its routes, its service, and the work that is under way."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

import orjson
from aiohttp import web

from annai.agent.answers import Answer
from annai.agent.conversation import Json
from annai.agent.service import Held, Service, encode
from annai.connectors.access import Client, Gate, Level
from annai.connectors.metrics import Metrics
from annai.connectors.settings import ServerSettings
from annai.connectors.wire import MAX_BODY_BYTES, RefusalError

Handler = Callable[[web.Request, Client], Awaitable[web.StreamResponse]]


class Hub:
    def __init__(self, service: Service, settings: ServerSettings, gate: Gate) -> None:
        self.service, self.settings, self.gate = service, settings, gate
        self.app = web.Application(middlewares=[self._unrouted], client_max_size=MAX_BODY_BYTES)
        self.app.on_response_prepare.append(self._add_headers)
        self.metrics = Metrics(lambda: self._connections)
        self.is_closing = False
        self.listeners: list[Callable[[str, Json], None]] = []
        """Told of every turn that the user did not begin, in whichever process it ran."""
        self.couriers: dict[str, Callable[[Held, Answer], Awaitable[None]]] = {}
        """Under a channel's name, what sends it such a turn from the process that ran it."""
        self.presence: dict[str, Callable[[str], bool]] = {}
        """Under a channel's name, what says whether a conversation's user is connected to this process."""
        self._connections = self._jobs = 0
        self._tasks: set[asyncio.Task[Any]] = set()

    def route(self, method: str, path: str, level: Level, handler: Handler, *, lasting: bool = False) -> None:
        """A lasting request, such as a socket, does not hold up a shutdown."""

        async def handle(request: web.Request) -> web.StreamResponse:
            self._connections += 1
            self._jobs += not lasting
            try:
                client = self.gate.admit(request, level)
                if not lasting:
                    self._check_open()
                if level in (Level.CHAT, Level.ADMIN):
                    self.check_room(self._connections - 1)
                return await handler(request, client)
            except web.HTTPException:
                raise
            except Exception as error:
                return self.refusal(error).response(request)
            finally:
                self._connections -= 1
                self._jobs -= not lasting

        self.app.router.add_route(method, path, handle)

    def check_room(self, taken: int) -> None:
        if taken >= (most := self.settings.max_connections):
            raise RefusalError(503, f"{most:,} connections are open already; try again later")

    def refusal(self, error: Exception) -> RefusalError:
        refusal = RefusalError.of(error)
        self.metrics.refusals.labels(refusal.status).inc()
        return refusal

    @contextmanager
    def working(self, client: Client) -> Iterator[None]:
        """For a message on a socket: a shutdown waits until it has been answered."""
        self._check_open()
        self.gate.count(client)
        self._jobs += 1
        try:
            yield
        finally:
            self._jobs -= 1

    def spawn(self, job: Coroutine[Any, Any, Any]) -> "asyncio.Task[bool]":
        """Run a job that a shutdown waits for. The task says whether it succeeded."""

        async def run() -> bool:
            try:
                await job
            except Exception as error:
                self.refusal(error)
                return False
            return True

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def push(self, held: Held, answer: Answer, channel: str | None, *, again: bool = False) -> None:
        """Tell the conversation's WebSockets, and this channel, of a turn that the user did not begin."""
        pushed = {"answer": answer, "state": held.conversation.state_as_json(), "channel": channel}
        if not again:  # a courier knows what it has already sent
            await self.service.store.publish(held.name, encode(pushed))
        if courier := self.couriers.get(channel or ""):
            await courier(held, answer)

    def on_pushed(self, conversation: str, record: bytes) -> None:
        for listener in self.listeners:
            listener(conversation, orjson.loads(record))

    async def drain(self) -> None:
        self.is_closing = True
        while self._jobs or self._tasks:
            await asyncio.sleep(0.01)

    def _check_open(self) -> None:
        if self.is_closing:
            raise RefusalError(503, "the server is shutting down; send the message again")

    @web.middleware
    async def _unrouted(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        if request.method == "OPTIONS":
            return self._preflight(request)
        if (missing := request.match_info.http_exception) is None:
            return await handler(request)
        problem = f"Requested URL {request.path} not found"
        if missing.status == 405:
            problem = f"Method {request.method} not allowed for URL {request.path}"
        return RefusalError(missing.status, problem).response(request)

    def _preflight(self, request: web.Request) -> web.Response:
        if not self.gate.allows(request.headers.get("Origin", "")):
            return RefusalError(
                403, "this site may not use the server; start it with --allow-origin"
            ).response(request)
        headers = {
            "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
            "Access-Control-Allow-Headers": request.headers.get("Access-Control-Request-Headers", ""),
            "Access-Control-Allow-Private-Network": "true",
            "Access-Control-Max-Age": "600",
        }
        return web.Response(status=204, headers=headers)

    async def _add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers.setdefault("Cache-Control", "no-store")
        if (origin := request.headers.get("Origin")) and self.gate.allows(origin):
            response.headers["Access-Control-Allow-Origin"] = origin
            response.headers["Vary"] = "Origin"
