"""Replaying on several cores, with the outcomes in the same order for any number of them."""

import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import tempfile
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

from annai.agent.replay.ordering import in_conversation_order
from annai.agent.replay.outcomes import Outcome
from annai.agent.replay.replayer import Replayer
from annai.agent.replay.rows import Row
from annai.errors import AnnaiError

_BATCH_ROWS = 500
_PICKLED_TOGETHER = 100
_replayer: Replayer


def replayed(rows: Iterable[Row], replayer: Replayer, jobs: int) -> Iterator[Outcome]:
    replayer.load()
    ordered = in_conversation_order(rows)
    first = list(islice(ordered, _BATCH_ROWS + 1))
    everything = chain(first, ordered)
    if jobs == 1 or len(first) <= _BATCH_ROWS:
        return replayer.outcomes(pickle.loads(row) for _, row in everything)
    return _in_parallel(everything, replayer, jobs)


def _in_parallel(rows: Iterator[tuple[bytes, bytes]], replayer: Replayer, jobs: int) -> Iterator[Outcome]:
    """Batches travel as files in a private folder, since one conversation can be of any length."""
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    with tempfile.TemporaryDirectory(prefix="annai-replay-") as folder:
        pool = ProcessPoolExecutor(jobs, context, _start_worker, (replayer, folder))
        waiting: deque[Future[Path]] = deque()
        try:
            for batch in _batches(rows, Path(folder)):
                waiting.append(pool.submit(_replay_batch, batch))
                if len(waiting) > 2 * jobs:
                    yield from chain.from_iterable(_consumed(waiting.popleft().result()))
            for future in waiting:
                yield from chain.from_iterable(_consumed(future.result()))
        except BrokenProcessPool:
            raise AnnaiError("a replay process was killed; check the free memory, or lower --jobs") from None
        finally:
            pool.shutdown(cancel_futures=True)


def _batches(rows: Iterator[tuple[bytes, bytes]], folder: Path) -> Iterator[Path]:
    """Files of whole conversations."""
    following = next(rows, None)
    number = 0
    while following:
        path = folder / str(number := number + 1)
        with path.open("wb") as file:
            count, last = 0, b""
            while following and (count < _BATCH_ROWS or (last and following[0] == last)):
                last, row = following
                file.write(row)
                count, following = count + 1, next(rows, None)
        yield path


def _consumed(path: Path) -> Iterator[Any]:
    with path.open("rb") as file, suppress(EOFError):
        while True:
            yield pickle.load(file)
    path.unlink()


def _start_worker(replayer: Replayer, folder: str) -> None:
    global _replayer
    _replayer = replayer
    sys.stdout = sys.stderr  # a plugin's prints are not machine output
    signal.signal(signal.SIGINT, lambda *_: os._exit(1))
    threading.Thread(target=_end_with_parent, args=[folder], daemon=True).start()


def _end_with_parent(folder: str) -> None:
    """A replay that is killed leaves no process behind, and no copy of the log."""
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)


def _replay_batch(batch: Path) -> Path:
    path = batch.with_suffix(".out")
    outcomes = _replayer.outcomes(_consumed(batch))
    with path.open("wb") as file:
        while some := list(islice(outcomes, _PICKLED_TOGETHER)):
            pickle.dump(some, file)
    return path
