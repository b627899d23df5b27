"""Gives numba a type of eight floats, which LLVM maps to the vector registers of whichever CPU it finds.

numba's own vectoriser cannot keep six rows in registers across a loop over other rows, which is most of the gain.

This is the one file that uses numba's internals, `numba.core.cgutils` and the context of its code generator. They are
why pyproject.toml has an upper bound on numba. Each intrinsic's first argument is numba's, and callers leave it out.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

#: The number of floats in one value.
WIDTH = 8
#: The number of floats in a cache line.
LINE = 16
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INT = ir.IntType(32)


def aligned_zeros(*shape: int) -> np.ndarray:
    """Return an array of floats that starts with a cache line, so that its rows can lie in as few lines as possible."""
    memory = np.zeros(math.prod(shape) + LINE, np.float32)
    start = -memory.ctypes.data // memory.itemsize % LINE
    return memory[start : start + math.prod(shape)].reshape(shape)


class Float8(types.Type):
    """numba's type for eight floats that are handled as one value."""


_FLOAT8 = Float8("Float8")


@register_model(Float8)
class _Model(models.PrimitiveModel):
    """Tells numba to store a `Float8` as an LLVM vector."""

    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any = _VECTOR) -> Any:
    """Emit a pointer of type `kind` to the place in an array that an intrinsic's first two arguments name."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), kind.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    """Emit a value of the lanes that `picks` names, where 0 to 7 are those of `first` and 8 to 15 of `second`."""
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT, WIDTH), picks))


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """Return the eight floats of a flat array that start at position `at`. Bounds are not checked."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _FLOAT8(array, types.intp), code


@intrinsic
def store(typing: Any, array: Any, at: Any, value: Any) -> Any:
    """Write eight floats into a flat array from position `at` on. Bounds are not checked."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, _FLOAT8), code


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Ask the CPU to fetch the memory at position `at` of an array into its cache, without waiting for it."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(2), _INT(1)])  # to read, into the second-level cache

    return types.void(array, types.intp), code


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """Return eight copies of a number."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), arguments[0], _INT(0))
        return _shuffle(builder, first, first, [0] * WIDTH)

    return _FLOAT8(types.float32), code


@intrinsic
def clip(typing: Any, value: Any, low: Any, high: Any) -> Any:
    """Return eight floats, each limited to the range from the same lane of `low` to that of `high`."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, low, high = arguments
        value = builder.select(builder.fcmp_ordered("<", value, low), low, value)
        return builder.select(builder.fcmp_ordered(">", value, high), high, value)

    return _FLOAT8(_FLOAT8, _FLOAT8, _FLOAT8), code


@intrinsic
def totals(typing: Any, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any) -> Any:
    """Sum the eight lanes of each of six values, and return the six sums as the first lanes of one value."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def fold(first: Any, second: Any, picks: list[int], step: int) -> Any:
            others = [pick + step for pick in picks]
            return builder.fadd(_shuffle(builder, first, second, picks), _shuffle(builder, first, second, others))

        evens = [0, 2, 8, 10, 4, 6, 12, 14]
        ab, cd, ef = (fold(arguments[i], arguments[i + 1], evens, 1) for i in (0, 2, 4))
        return fold(fold(ab, cd, evens, 1), fold(ef, ef, evens, 1), [0, 1, 2, 3, 8, 9, 10, 11], 4)

    return _FLOAT8(*[_FLOAT8] * 6), code


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    """Make an arithmetic operator work lane by lane on two `Float8`s, as the LLVM instruction of that name."""

    @intrinsic
    def apply(typing: Any, first: Any, second: Any) -> Any:
        def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            # "contract" lets a product and a sum become one instruction.
            return getattr(builder, instruction)(*arguments, flags=["contract"])

        return _FLOAT8(_FLOAT8, _FLOAT8), code

    def choose(first: Any, second: Any) -> Any:
        def implementation(first: Any, second: Any) -> Any:
            return apply(first, second)

        return implementation if first == second == _FLOAT8 else None

    overload(operation, inline="always")(choose)


for _operation, _instruction in (
    (operator.add, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
):
    _define(_operation, _instruction)
