"""What numba lacks: sixteen float lanes, prefetching and atomic counters. Usable in compiled code only.

numba vectorises a sum only when it may reorder it, and the order then follows the processor. With the lanes
spelled out, every processor rounds alike, and LLVM maps them to whatever registers it has.
"""

import sys
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils

WIDTH = 16
FLOAT_BYTES = 4

_INT, _LONG, _FLOAT = ir.IntType(32), ir.IntType(64), ir.FloatType()
_FLOATS, _INTS = ir.VectorType(_FLOAT, WIDTH), ir.VectorType(_INT, WIDTH)
_types: Any = numba.types
_extending: Any = extending
_utils: Any = cgutils


class _LanesType(_types.Type):  # type: ignore[misc]
    pass


_LANES = _LanesType("Lanes")


@_extending.register_model(_LanesType)
class _LanesModel(_extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _instruction(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a function of an IR builder and IR values callable from numba. An array arrives as its address."""

    def declare(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            lowered = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, _types.Array)
                else context.cast(builder, value, kind, wanted)
                for kind, wanted, value in zip(
                    signature.args[0], parameters, _utils.unpack_tuple(builder, values[0]), strict=True
                )
            ]
            emitted = emit(builder, *lowered)
            return context.get_dummy_value() if result is _types.void else emitted

        def resolve(context: Any, *given: Any) -> Any:
            return result(_types.StarArgTuple.from_types(given)), generate

        declared: Callable[..., Any] = _extending.intrinsic(resolve)
        return declared

    return declare


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(_utils.get_or_insert_function(builder.module, kind, name), values)


def _spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _INT(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def _shifted(builder: Any, lanes: Any, places: int) -> Any:
    return builder.shuffle_vector(_FLOATS(None), lanes, _INTS([WIDTH + at - places for at in range(WIDTH)]))


@_instruction(_types.intp, _types.Array)
def address_of(builder: Any, array: Any) -> Any:
    return builder.ptrtoint(array, _LONG)


@_instruction(_LANES, _types.intp, _types.intp)
def load(builder: Any, address: Any, at: Any) -> Any:
    """The lanes that start `at` floats past an address."""
    return builder.load(_pointer(builder, address, at), align=4)


@_instruction(_types.void, _types.intp, _types.intp, _LANES)
def store(builder: Any, address: Any, at: Any, lanes: Any) -> None:
    builder.store(lanes, _pointer(builder, address, at), align=4)


@_instruction(_types.void, _types.intp, _types.intp)
def prefetch(builder: Any, address: Any, at: Any) -> None:
    place = builder.bitcast(_pointer(builder, address, at), _utils.voidptr_t)
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), place, _INT(0), _INT(3), _INT(1))


def _pointer(builder: Any, address: Any, at: Any) -> Any:
    return builder.bitcast(
        builder.gep(builder.inttoptr(address, _FLOAT.as_pointer()), [at]), _FLOATS.as_pointer()
    )


@_instruction(_LANES, _types.float32)
def spread(builder: Any, value: Any) -> Any:
    return _spread(builder, value)


@_instruction(_LANES, _LANES, _LANES)
def add(builder: Any, left: Any, right: Any) -> Any:
    return builder.fadd(left, right)


@_instruction(_LANES, _LANES, _LANES)
def subtract(builder: Any, left: Any, right: Any) -> Any:
    return builder.fsub(left, right)


@_instruction(_LANES, _LANES, _LANES)
def multiply(builder: Any, left: Any, right: Any) -> Any:
    return builder.fmul(left, right)


@_instruction(_LANES, _LANES, _types.int32, _LANES)
def replaced(builder: Any, lanes: Any, lane: Any, others: Any) -> Any:
    """The lanes, with one taken from `others` if there is such a lane."""
    is_chosen = builder.icmp_signed("==", _spread(builder, lane), _INTS(list(range(WIDTH))))
    return builder.select(is_chosen, others, lanes)


@_instruction(_LANES, _LANES)
def running_sums(builder: Any, lanes: Any) -> Any:
    for places in (1, 2, 4, 8):
        lanes = builder.fadd(lanes, _shifted(builder, lanes, places))
    return lanes


@_instruction(_LANES, _LANES)
def shifted(builder: Any, lanes: Any) -> Any:
    """Each lane moved up by one, and zero in the first."""
    return _shifted(builder, lanes, 1)


@_instruction(_types.float32, _LANES)
def last(builder: Any, lanes: Any) -> Any:
    return builder.extract_element(lanes, _INT(WIDTH - 1))


@_instruction(_types.intp, _LANES, _LANES)
def count_at_most(builder: Any, lanes: Any, limits: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered("<=", lanes, limits), ir.IntType(WIDTH))
    return builder.ctpop(builder.zext(bits, _LONG))


@_instruction(_types.int64, _types.Array)
def count_up(builder: Any, counter: Any) -> Any:
    """Add one to an array's first number atomically, and return what it was."""
    return builder.atomic_rmw("add", counter, _LONG(1), "seq_cst")


@_instruction(_types.int64, _types.Array)
def current(builder: Any, counter: Any) -> Any:
    return builder.load_atomic(counter, "acquire", 8, typ=_LONG)


@_instruction(_types.void)
def give_way(builder: Any) -> None:
    """Let another thread have this core, if one is waiting."""
    _call(builder, "SwitchToThread" if sys.platform == "win32" else "sched_yield", _INT)
