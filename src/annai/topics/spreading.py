"""Mapping a function over a stream of chunks, on this machine or on a Dask cluster."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from itertools import chain, islice
from typing import Any, TypeVar

from annai.errors import AnnaiError, MissingExtraError

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

_LOCAL_ROUND = 32
"""Chunks for each local worker, after which their results must have been taken."""
_IN_FLIGHT = 3
"""Chunks for each of a cluster's threads."""
_CONNECT_S = 5
_AWAIT_WORKERS_S = 60
_clients: dict[str, Any] = {}


class ClusterError(AnnaiError):
    """A Dask cluster that cannot be reached, or cannot do the work."""


def spread(
    function: Callable[[Chunk], Result],
    chunks: Iterable[Chunk],
    *,
    workers: int | None = None,
    threads: bool = False,
    scheduler: str | None = None,
) -> Iterator[Result]:
    """Each chunk's result, in order. Only a bounded number of chunks and results is held at a time.

    The work is done on the Dask cluster at `scheduler`, or else by `workers` local processes (one for
    each core by default). `threads` suits a function that releases the GIL.
    """
    if scheduler is not None:
        return _on_cluster(function, chunks, scheduler)
    if workers == 1:
        return map(function, chunks)
    return _locally(function, iter(chunks), workers, threads)


def connect(scheduler: str) -> Any:
    """The one client for this address. Calling it early makes a wrong address fail before the work."""
    try:
        from distributed import Client
    except ImportError as error:
        raise MissingExtraError("a Dask scheduler", "dask") from error
    if scheduler not in _clients or _clients[scheduler].status != "running":
        try:
            client = Client(scheduler, timeout=_CONNECT_S, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise ClusterError(
                f"no Dask scheduler answers at {scheduler!r}; start one with `dask scheduler`, "
                "and give its address as tcp://HOST:8786"
            ) from error
        _clients[scheduler] = client
    return _clients[scheduler]


def _locally(
    function: Callable[[Chunk], Result], chunks: Iterator[Chunk], workers: int | None, threads: bool
) -> Iterator[Result]:
    # joblib's processes need no `__main__` guard in the caller's script.
    from joblib import Parallel, cpu_count, delayed

    count = workers or cpu_count()
    run = Parallel(count, prefer="threads" if threads else "processes", return_as="generator", batch_size=1)
    for first in chunks:
        yield from run(map(delayed(function), chain([first], islice(chunks, _LOCAL_ROUND * count))))


def _on_cluster(
    function: Callable[[Chunk], Result], chunks: Iterable[Chunk], scheduler: str
) -> Iterator[Result]:
    client = connect(scheduler)
    from distributed import KilledWorker

    pending: deque[Any] = deque()
    try:
        window = _IN_FLIGHT * _threads(client, scheduler)
        # As a task, the function and all that it holds travel once, and outlive any worker.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            held = client.submit(_Sealed(function).open, pure=False)
        for chunk in chunks:
            pending.append(client.submit(_Sealed(chunk).give_to, held, pure=False))
            if len(pending) >= window:
                yield _result(pending.popleft(), client, scheduler)
        while pending:
            yield _result(pending.popleft(), client, scheduler)
    except KilledWorker as error:
        raise ClusterError(
            f"workers of {scheduler} keep dying; give them more memory, and the same version of annai"
        ) from error
    except CancelledError as error:
        raise ClusterError(f"the Dask scheduler at {scheduler} has gone; start it, and run again") from error


def _threads(client: Any, scheduler: str) -> int:
    try:
        client.wait_for_workers(1, timeout=_AWAIT_WORKERS_S)
    except TimeoutError as error:
        raise ClusterError(f"{scheduler} has no workers; start one with `dask worker {scheduler}`") from error
    return max(1, sum(client.nthreads().values()))


def _result(future: Any, client: Any, scheduler: str) -> Any:
    """Waits as long as there is a worker to do the work."""
    while True:
        try:
            return future.result(timeout=_AWAIT_WORKERS_S)
        except TimeoutError:
            if future.done():
                return future.result()
            _threads(client, scheduler)


class _Sealed:
    """Keeps Dask from searching a value for tasks, which is slow and rebuilds its containers."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def open(self) -> Any:
        return self._value

    def give_to(self, function: Callable[[Any], Any]) -> Any:
        return function(self._value)
