"""How the engine's kernels are compiled: cached, free of the GIL, and with no licence to reorder sums."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

from annai.topics.lda import machine

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

size: Any = np.uint64
"""An unsigned index, which numba need not check for counting from the end."""

_LINE_BYTES = 64


def compiled(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))


@compiled
def aligned_zeros(rows: int, width: int) -> Array:
    """Each set of lanes fills one cache line."""
    spare = np.zeros(rows * width + machine.WIDTH, np.float32)
    skipped = -machine.address_of(spare) % _LINE_BYTES // spare.itemsize
    return spare[skipped : skipped + rows * width].reshape(rows, width)


def padded_zeros(rows: int, topics: int) -> Array:
    """With room for whole sets of lanes."""
    return aligned_zeros(rows, topics + -topics % machine.WIDTH)
