"""Running a plugin's code so that a hang costs one turn."""

import ctypes
import inspect
import threading
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


def guarded(job: Callable[[], T], timeout: float | None) -> T:
    """The job's result, or its exception, or a `TimeoutError`."""
    if timeout is None:
        try:
            return job()
        except SystemExit as stop:
            raise RuntimeError(f"the handler raised {stop!r}") from stop
    results: list[T] = []
    errors: list[BaseException] = []

    def run() -> None:
        try:
            results.append(job())
        except BaseException as error:
            errors.append(error)

    # A daemon, unlike a pool's thread, does not keep the process from exiting.
    worker = threading.Thread(target=run, daemon=True)
    worker.start()
    worker.join(timeout)
    if worker.is_alive():
        # Ends the thread when it next runs Python code, so that a busy loop does not slow later turns.
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(worker.ident or 0), ctypes.py_object(SystemExit)
        )
        raise TimeoutError(f"no answer in {timeout:g} seconds")
    if errors:
        error = errors[0]
        raise error if isinstance(error, Exception) else RuntimeError(f"the handler raised {error!r}")
    return results[0]


def awaited(result: T | Awaitable[T], timeout: float | None) -> T:
    """The result of a handler, sync or async."""
    if not inspect.isawaitable(result):
        return result
    import asyncio  # slow to import, and most agents never need it

    value: T = asyncio.run(asyncio.wait_for(result, timeout))
    return value
