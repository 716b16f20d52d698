"""Running a plugin's code so that a hang costs one turn."""

import ctypes
import inspect
import threading
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")


def unguarded(job: Callable[[], T]) -> T:
    """The job's result. Not even `sys.exit` in it ends the process."""
    try:
        return job()
    except (SystemExit, StopIteration) as stop:
        raise RuntimeError(f"the handler raised {stop!r}") from stop


async def guarded(job: Callable[[], T], timeout: float | None, blocking: bool) -> T:
    """The result of a job on a thread of its own, or its exception, or a `TimeoutError`."""
    from concurrent.futures import Future  # slow to import, and the car agent never needs it

    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(unguarded(job))
        except Exception as error:
            future.set_exception(error)
        except BaseException as error:
            future.set_exception(RuntimeError(f"the handler raised {error!r}"))

    # A daemon, unlike a pool's thread, does not keep the process from exiting.
    worker = threading.Thread(target=run, daemon=True)
    worker.start()
    try:
        return await result_of(future, timeout, blocking)
    finally:
        if not future.done():
            interrupt(worker)


async def result_of(future: "Future[T]", timeout: float | None, blocking: bool) -> T:
    """Waits by blocking this thread, or else by letting its event loop go on."""
    try:
        if blocking:
            return future.result(timeout)
        import asyncio

        async with asyncio.timeout(timeout):
            return await asyncio.wrap_future(future)
    except TimeoutError as error:
        raise (error if error.args else TimeoutError(f"no answer in {timeout:g} seconds")) from None


async def line_up(blocking: bool) -> None:
    """Let the other turns that are under way get this far.

    Taking one step for many turns keeps that step's code and data in the processor's cache.
    """
    if not blocking:
        import asyncio

        await asyncio.sleep(0)


def interrupt(thread: threading.Thread) -> None:
    """Ends the thread when it next runs Python code, so that a busy loop does not slow later turns."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    )


def awaited(result: T | Awaitable[T], timeout: float | None) -> T:
    """The result of a handler, sync or async."""
    if not inspect.isawaitable(result):
        return result
    import asyncio  # slow to import, and most agents never need it

    value: T = asyncio.run(asyncio.wait_for(result, timeout))
    return value
