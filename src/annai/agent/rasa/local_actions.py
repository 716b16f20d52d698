"""A project's rasa-sdk actions, run in this process.

They share one thread and one event loop, as on an action server, so they need not be thread-safe.
"""

import asyncio
import importlib
import inspect
import logging
import pkgutil
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import cached_property, partial
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

import orjson

from annai.agent.conversation import Json
from annai.agent.discovery import import_failure
from annai.agent.guard import interrupt, line_up, result_of
from annai.agent.rasa.custom import TIMEOUT_S, ActionCall, Rejection
from annai.errors import MissingExtraError

try:
    import rasa_sdk
    from rasa_sdk.executor import CollectingDispatcher
    from rasa_sdk.utils import all_subclasses
except ImportError as error:
    raise MissingExtraError("running a project's actions", "rasa") from error

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

T = TypeVar("T")
_STANDBY_S = 0.001
_SLOW_S = 0.005

# The SDK warns on every turn about each slot that has no validate method, which is no fault.
logging.getLogger("rasa_sdk.forms").addFilter(
    lambda record: not str(record.msg).startswith("Skipping validation")
)


class LocalActions:
    _running: ActionCall | None

    def __init__(self, folder: Path, package: str) -> None:
        loaded = Future[dict[str, Any]]()
        self._start_thread(partial(_settle_with, loaded, partial(_load, folder.resolve(), package)))
        self._waiting: deque[tuple[ActionCall, Future[Json]]] = deque()
        self._slow: set[str] = set()
        self.actions = loaded.result()

    async def run(self, call: ActionCall) -> Json:
        thread, future = self._thread, Future[Json]()
        self._waiting.append((call, future))
        await line_up(call.blocking)
        self._hand_over()
        try:
            return future.result() if future.done() else await result_of(future, TIMEOUT_S, call.blocking)
        except TimeoutError:
            future.cancel()
            if thread is self._thread and self._running is call:  # it blocks, and every later action with it
                interrupt(thread)
                self._start_thread()
            raise

    def _hand_over(self) -> None:
        """Pass on all the calls that are waiting, and stand by for those that tend to be quick.

        Waking a thread costs more than most actions do, and two threads that run fight over the interpreter.
        """
        batch = []
        with suppress(IndexError):
            while True:
                batch.append(self._waiting.popleft())
        if batch:
            running = self._running
            self._loop.call_soon_threadsafe(self._begin, batch)
            if self._slow.isdisjoint(call.name for call, _ in batch) and not (
                running and running.name in self._slow
            ):
                with suppress(TimeoutError, CancelledError):
                    batch[-1][1].exception(_STANDBY_S * len(batch))

    def _begin(self, batch: list[tuple[ActionCall, Future[Json]]]) -> None:
        for call, future in batch:
            self._tasks.add(task := asyncio.create_task(self._settle(call, future)))
            task.add_done_callback(self._tasks.discard)

    async def _settle(self, call: ActionCall, future: Future[Json]) -> None:
        """A call that timed out while it waited is not run."""
        if future.set_running_or_notify_cancel():
            try:
                async with asyncio.timeout(TIMEOUT_S):
                    future.set_result(await self._run(call))
            except Exception as error:
                future.set_exception(error)

    async def _run(self, call: ActionCall) -> Json:
        if call.name not in self.actions:
            raise LookupError(f"the actions package has no action named {call.name}")
        dispatcher = CollectingDispatcher()
        # As over the wire, the action gets copies that it is free to change.
        domain = orjson.loads(call.tracker.domain.as_bytes)
        self._running, began = call, time.perf_counter()
        try:
            events = self.actions[call.name].run(dispatcher, _LazyTracker(call), domain)
            if inspect.isawaitable(events):
                events = await events
        except rasa_sdk.ActionExecutionRejection as rejection:
            raise Rejection from rejection
        except SystemExit as stop:
            raise RuntimeError(f"the action raised {stop!r}") from stop
        finally:
            self._running = None
            (self._slow.add if time.perf_counter() - began > _SLOW_S else self._slow.discard)(call.name)
        if getattr(dispatcher, "is_streaming_active", False):
            await dispatcher.stream_end()
        valid = [event for event in events or () if isinstance(event, dict) and event.get("event")]
        return _copy({"events": valid, "responses": dispatcher.messages})

    def _start_thread(self, first: Callable[[], None] = lambda: None) -> None:
        loop = self._loop = new_event_loop()
        self._running = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._thread = threading.Thread(target=_serve, args=[loop, first], name="actions", daemon=True)
        self._thread.start()
        weakref.finalize(self, _stop, loop)


class _LazyTracker(rasa_sdk.Tracker):
    """Fetches the conversation's events only if the action reads them, which validating a form does not."""

    def __init__(self, call: ActionCall) -> None:
        state = _copy(call.tracker.as_json(call.sender, None))
        self.__dict__ = vars(rasa_sdk.Tracker.from_dict(state))
        del self.events
        self._call = call
        self._added: list[Json] = []

    @cached_property
    def events(self) -> list[Json]:
        return _copy(self._call.session_events()) + self._added

    def add_slots(self, slots: list[Json]) -> None:
        for event in slots:
            if event.get("event") == "slot":
                self.slots[event["name"]] = event["value"]
                vars(self).get("events", self._added).append(event)

    def slots_to_validate(self) -> Json:
        latest = vars(self).get("events") or self._call.tracker.events + self._added
        candidates = list(takewhile(lambda event: event["event"] == "slot", reversed(latest)))
        return _copy({event["name"]: event["value"] for event in reversed(candidates)})


def _load(folder: Path, package: str) -> dict[str, Any]:
    """Imports afresh, since another project or an older version of this one has the same package name."""
    roots = {package.partition(".")[0]} | {
        name
        for name, module in list(sys.modules.items())
        if getattr(module, "__file__", None)
        in (str(folder / f"{name}.py"), str(folder / name / "__init__.py"))
    }
    for name in [name for name in sys.modules if name.partition(".")[0] in roots]:
        del sys.modules[name]
    sys.path[:] = [str(folder), *(entry for entry in sys.path if entry != str(folder))]
    importlib.invalidate_caches()
    stale = {kind for kind in all_subclasses(rasa_sdk.Action) if kind.__module__.partition(".")[0] in roots}
    try:
        for found in pkgutil.walk_packages(
            getattr(importlib.import_module(package), "__path__", []), f"{package}."
        ):
            importlib.import_module(found.name)
        actions = [
            kind()
            for kind in all_subclasses(rasa_sdk.Action)
            if kind not in stale
            and not kind.__module__.startswith("rasa_sdk.")
            and not inspect.isabstract(kind)
        ]
        return {action.name(): action for action in actions if type(action).name is not rasa_sdk.Action.name}
    except (Exception, SystemExit) as error:
        raise import_failure(error, folder) from error


def _settle_with(future: Future[T], job: Callable[[], T]) -> None:
    try:
        future.set_result(job())
    except Exception as error:
        future.set_exception(error)


def _serve(loop: asyncio.AbstractEventLoop, first: Callable[[], None]) -> None:
    """`first` runs before the loop does, so that a module may call `asyncio.run` as it is imported."""
    asyncio.set_event_loop(loop)
    first()
    asyncio.set_event_loop(loop)
    with suppress(SystemExit):
        loop.run_forever()
    loop.close()


def _stop(loop: asyncio.AbstractEventLoop) -> None:
    with suppress(RuntimeError):
        loop.call_soon_threadsafe(loop.stop)


def _copy(value: T) -> T:
    copied: T = orjson.loads(
        orjson.dumps(value, _plain, orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY)
    )
    return copied


def _plain(value: Any) -> object:
    """For named tuples, sets and decimals."""
    return list(value) if isinstance(value, tuple | set | frozenset) else float(value)
