"""Routes for the operator: health, metrics, a new model, and users' data."""

import asyncio
import logging
from collections.abc import Callable
from pathlib import Path

from aiohttp import web
from prometheus_client.exposition import choose_encoder

from annai.agent import BaseAgent, saving
from annai.agent.service import encode
from annai.connectors.access import Client, Level
from annai.connectors.hub import Hub
from annai.connectors.wire import RefusalError, checked_id, json_response, read_body, read_object
from annai.errors import AnnaiError, InputError

Loader = Callable[[Path | None], BaseAgent]
"""Loads the agent as its files now are, with another saved model if one is given."""

_log = logging.getLogger(__name__)


def load_checked(load: Loader, model: Path | None) -> BaseAgent:
    """An agent that can be served, with its first turn's delays behind it."""
    agent = load(model)
    for plugin in agent.plugins:
        saving.check_saveable(plugin.state)
    agent.parse("こんにちは")
    return agent


class Admin:
    def __init__(self, hub: Hub, load: Loader) -> None:
        self._hub, self._service, self._load = hub, hub.service, load
        self._reloading = asyncio.Lock()
        hub.route("GET", "/health", Level.UNCHECKED, self._health)
        hub.route("GET", "/metrics", Level.ADMIN, self._metrics)
        hub.route("PUT", "/model", Level.ADMIN, self._replace_model)
        hub.route("GET", "/users/{id:.+}", Level.ADMIN, self._export)
        hub.route("DELETE", "/users/{id:.+}", Level.ADMIN, self._erase)

    async def reload(self, model: Path | None = None) -> None:
        """The old agent answers until the new one is ready, and stays if that fails."""
        async with self._reloading:
            self._service.agent = await asyncio.to_thread(load_checked, self._load, model)
        _log.info("Now serving the model %s", self._service.agent.model.id)

    async def _health(self, request: web.Request, client: Client) -> web.Response:
        await self._service.store.read("")
        return json_response({"status": "ok"})

    async def _metrics(self, request: web.Request, client: Client) -> web.Response:
        encoder, kind = choose_encoder(request.headers.get("Accept", ""))
        return web.Response(body=encoder(self._hub.metrics.registry), headers={"Content-Type": kind})

    async def _replace_model(self, request: web.Request, client: Client) -> web.Response:
        folder = (await read_object(request)).get("model_file") if await read_body(request) else None
        if not isinstance(folder, str | None):
            raise InputError("model_file must be the folder of a saved model")
        try:
            await self.reload(Path(folder) if folder else None)
        except AnnaiError as error:
            raise RefusalError(400, f"the old model stays in service: {error}") from error
        return web.Response(status=204)

    async def _export(self, request: web.Request, client: Client) -> web.StreamResponse:
        user = _user(request)
        if not await self._service.archive.conversations_of(user):
            raise RefusalError(404, f"nothing is stored for {user}")
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        await response.prepare(request)
        async for row in self._service.archive.export(user):
            await response.write(encode(row) + b"\n")
        return response

    async def _erase(self, request: web.Request, client: Client) -> web.Response:
        return json_response({"erased": await self._service.archive.erase(_user(request))})


def _user(request: web.Request) -> str:
    return checked_id(request.match_info["id"], "the user's id")
