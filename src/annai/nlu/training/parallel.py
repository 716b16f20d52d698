"""Making the most of the cores while training."""

import gc
import multiprocessing
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from annai.errors import ModelError

T = TypeVar("T")


@contextmanager
def without_collection() -> Iterator[None]:
    """Training makes millions of small objects and no cycles, so the collector would only slow it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def meanwhile(job: Callable[[], T]) -> Callable[[], T]:
    """Start `job` on another core, and return a function that waits for its result.

    Threads would not do: feature extraction holds the GIL, and liblinear has one random state for a process.
    A fork shares the job's inputs at no cost. Where forking is unsafe, the job runs when asked for.
    """
    if sys.platform != "linux" or threading.active_count() > 1 or multiprocessing.current_process().daemon:
        return job
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def run() -> None:
        receiver.close()
        try:
            sender.send((job(), None))
        except Exception as error:
            sender.send((None, error))

    child = context.Process(target=run, daemon=True)
    child.start()
    sender.close()

    def wait() -> T:
        result: T
        try:
            with receiver:
                result, error = receiver.recv()
        except EOFError:
            raise ModelError("a training process was killed; check that there is enough memory") from None
        child.join()
        if error:
            raise error
        return result

    return wait
