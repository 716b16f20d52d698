"""One process that serves every channel, from its start to a graceful stop."""

import asyncio
import gc
import logging
import signal
import ssl
import sys
import threading
import time
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from functools import partial

from aiohttp import web

from annai.agent import BaseAgent, talk
from annai.agent.service import Service, Taken
from annai.agent.stores import open_store
from annai.agent.turn_log import TurnLog
from annai.connectors import app, openai, rest
from annai.connectors.access import Gate
from annai.connectors.admin import Admin, Loader, load_checked
from annai.connectors.hub import Hub
from annai.connectors.lulls import Lulls
from annai.connectors.rasa_api import RasaApi
from annai.connectors.settings import ServerSettings
from annai.connectors.socket_io import SocketIoChannel
from annai.connectors.topic_sources import refresh_feeds
from annai.connectors.websocket import WebSocketChannel
from annai.errors import AnnaiError, InputError

_log = logging.getLogger(__name__)
_DRAIN_S = 30
_ALLOCATIONS_PER_COLLECTION = 20_000
_IDLE_CONNECTION_S = 75
_REMINDER_POLL_S = 0.25
_SWEEP_EVERY_S = 600
_FEEDS_EVERY_S = 3600


def run(load: Loader, settings: ServerSettings) -> None:
    """Serve until SIGTERM or SIGINT. SIGHUP loads the agent anew."""
    gate, tls = Gate(settings), _tls(settings)
    agent = load_checked(load, None)
    # A full collection would walk everything that has been loaded, and stall all turns for 50 ms.
    gc.collect()
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    if sys.platform == "win32":
        asyncio.run(_serve(agent, load, settings, gate, tls))
        return
    import resource

    import uvloop

    # Many systems start a process with room for only 1,024 sockets.
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = max(allowed, 2 * settings.max_connections)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, ceiling) if ceiling > 0 else wanted, ceiling))
    uvloop.run(_serve(agent, load, settings, gate, tls))


async def _serve(
    agent: BaseAgent, load: Loader, settings: ServerSettings, gate: Gate, tls: ssl.SSLContext | None
) -> None:
    async with AsyncExitStack() as stack:
        store = await open_store(settings.store)
        stack.push_async_callback(store.close)
        hub = Hub(Service(agent, store, expiry=settings.expiry), settings, gate)
        admin = _mount(hub, load)
        await store.listen(hub.on_pushed)
        runner = web.AppRunner(
            hub.app, access_log=None, keepalive_timeout=_IDLE_CONNECTION_S, shutdown_timeout=0.5
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        stopping = _on_signals(lambda: hub.spawn(admin.reload()))
        site = web.TCPSite(runner, settings.host, settings.port, ssl_context=tls, backlog=2048)
        try:
            await site.start()
        except OSError as error:
            raise InputError(
                f"cannot listen on {settings.host}:{settings.port} ({error.strerror}); "
                "choose another --host or --port"
            ) from error
        _announce(settings, gate, runner.addresses[0][1])
        chores = [
            asyncio.create_task(_every(_REMINDER_POLL_S, _Reminders(hub).fire)),
            asyncio.create_task(_every(min(_SWEEP_EVERY_S, max(settings.expiry, 1)), partial(_sweep, hub))),
        ]
        if settings.lull:
            chores.append(asyncio.create_task(_every(min(settings.lull / 4, 1), Lulls(hub).fire)))
        if any(plugin is talk.plugin for plugin in agent.plugins):
            chores.append(
                asyncio.create_task(
                    _every(_FEEDS_EVERY_S, partial(refresh_feeds, _FEEDS_EVERY_S, _log.warning))
                )
            )
        await stopping.wait()
        await site.stop()
        for chore in chores:
            chore.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(hub.drain(), _DRAIN_S)


def _mount(hub: Hub, load: Loader) -> Admin:
    rest.mount(hub)
    openai.mount(hub)
    app.mount(hub)
    RasaApi(hub)
    SocketIoChannel(hub)
    WebSocketChannel(hub)
    if hub.settings.log:
        hub.service.observers.append(partial(_log_turn, TurnLog(hub.settings.log), hub.service))
    if hub.settings.line:
        from annai.connectors.line import LineChannel

        LineChannel(hub, hub.settings.line)
    hub.service.observers.append(hub.metrics.observe)
    return Admin(hub, load)


def _log_turn(log: TurnLog, service: Service, taken: Taken) -> None:
    try:
        log.write(
            taken.conversation, taken.turn, model=service.agent.model.id, position=taken.message.position
        )
    except AnnaiError as error:
        _log.warning("%s", error)


class _Reminders:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._firing: set[str] = set()

    async def fire(self) -> None:
        for conversation in set(await self._hub.service.store.due(time.time())) - self._firing:
            self._firing.add(conversation)
            self._hub.spawn(self._remind(conversation))

    async def _remind(self, conversation: str) -> None:
        try:
            async with self._hub.service.hold(conversation) as held:
                if answer := await held.remind():
                    await self._hub.push(held, answer, held.channel)
        finally:
            self._firing.remove(conversation)


async def _sweep(hub: Hub) -> None:
    hub.gate.forget_quiet()
    await hub.service.archive.sweep()


async def _every(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    """A store that is down is logged by the turns that need it."""
    while True:
        with suppress(AnnaiError):
            await chore()
        await asyncio.sleep(seconds)


def _on_signals(reload: Callable[[], object]) -> asyncio.Event:
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    if sys.platform == "win32":
        signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(stopping.set))
    else:
        loop.add_signal_handler(signal.SIGINT, stopping.set)
        loop.add_signal_handler(signal.SIGTERM, stopping.set)
        loop.add_signal_handler(signal.SIGHUP, reload)
    return stopping


def _tls(settings: ServerSettings) -> ssl.SSLContext | None:
    if not settings.tls_cert:
        if settings.tls_key:
            raise InputError("--tls-key needs --tls-cert")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.tls_cert, settings.tls_key)
    except OSError as error:
        raise InputError(
            f"cannot use {settings.tls_cert} for TLS ({error.strerror}); "
            "give a PEM certificate, and its key with --tls-key"
        ) from error
    return context


def _announce(settings: ServerSettings, gate: Gate, port: int) -> None:
    if "://" not in settings.store:
        _log.info("Conversations are kept in %s", settings.store)
    if gate.token_file:
        _log.info("Clients need the token in %s", gate.token_file)
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    scheme = "https" if settings.tls_cert else "http"
    _log.info("Serving at %s://%s:%d/app", scheme, host, port)
    if settings.open_page:
        # A browser in the terminal would block.
        threading.Thread(
            target=webbrowser.open, args=[f"{scheme}://localhost:{port}/app"], daemon=True
        ).start()
