"""A vector type for Numba, with one subword in each lane. No operation mixes lanes, and each has one exact result."""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

from whyword.arrays import Floats

_FEATURES = (numba.config.CPU_FEATURES or binding.get_host_cpu_features().flatten()).split(",")  # type: ignore[attr-defined]
_AT_ONCE = 16 if "+avx512vnni" in _FEATURES else 8 if "+avxvnni" in _FEATURES else 0  # lanes of the 8-bit instruction
LANES = 64 if "+avx512f" in _FEATURES else 16  # Four vectors and their inputs must fit the registers.
LOWEST = 0 if _AT_ONCE else -128  # byte that `dot` takes: the instruction wants them unsigned

_FLOATS, _WORDS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)
_HALVES = ir.VectorType(ir.IntType(16), 2 * LANES)


def blank_strips(*shape: int) -> Floats:
    """[*shape, LANES] zeros that start with a line of the processor's cache."""
    whole = np.zeros(np.prod(shape) * LANES + 16, np.float32)
    return whole[-whole.ctypes.data % 64 // 4 :][: len(whole) - 16].reshape(*shape, LANES)


class _Lanes(types.Type):
    pass


_intrinsic: Any = intrinsic
_TYPE = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _operation(emit: Callable[..., Any]) -> Any:
    """`emit` takes LLVM's builder and vectors. A plain number stands for itself in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def vector(value: Any, kind: Any) -> Any:
            if kind == _TYPE:
                return value
            first = builder.insert_element(_FLOATS(None), context.cast(builder, value, kind, types.float32), _index(0))
            return builder.shuffle_vector(first, first, _WORDS(None))

        return emit(builder, *map(vector, cgutils.unpack_tuple(builder, arguments[0]), signature.args[0]))

    return intrinsic(lambda _, *given: (_TYPE(types.StarArgTuple.from_types(given)), generate))


def _index(number: int) -> Any:
    return ir.IntType(32)(number)


def _call(builder: Any, name: str, *arguments: Any) -> Any:
    kind = ir.FunctionType(arguments[0].type, [own.type for own in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(builder.bitcast(start, _FLOATS.as_pointer()), [arguments[1]])


@_intrinsic
def load(_: Any, strip: Any, row: Any) -> Any:
    """From a contiguous [rows, LANES] of float32."""
    return _TYPE(strip, types.intp), lambda *given: given[1].load(_address(*given), align=4)


@_intrinsic
def store(_: Any, strip: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(strip, types.intp, _TYPE), generate


def _define(sign: Any, instruction: str) -> None:
    operation = _operation(lambda builder, left, right: getattr(builder, instruction)(left, right))
    overload(sign)(lambda left, right: (lambda left, right: operation(left, right)) if _TYPE in (left, right) else None)


for _sign, _name in {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}.items():
    _define(_sign, _name)

spread = _operation(lambda _, number: number)
fma = _operation(lambda builder, *three: _call(builder, f"fma.v{LANES}f32", *three))
sqrt = _operation(lambda builder, value: _call(builder, f"sqrt.v{LANES}f32", value))
floor = _operation(lambda builder, value: _call(builder, f"floor.v{LANES}f32", value))
larger = _operation(lambda builder, one, other: builder.select(builder.fcmp_ordered(">", one, other), one, other))
smaller = _operation(lambda builder, one, other: builder.select(builder.fcmp_ordered("<", one, other), one, other))


@_operation
def from_sum(builder: Any, total: Any, more: Any) -> Any:
    """The number that one of `dot`'s sums stands for, after a whole number is added to it."""
    return builder.sitofp(builder.add(builder.bitcast(total, _WORDS), builder.fptosi(more, _WORDS)), _FLOATS)


@_operation
def power_of_two(builder: Any, whole: Any) -> Any:
    """For whole numbers up to 127. -127 gives 0."""
    return builder.bitcast(builder.shl(builder.add(builder.fptosi(whole, _WORDS), _WORDS(127)), _WORDS(23)), _FLOATS)


@_operation
def packed(builder: Any, *four: Any) -> Any:
    """Numbers from 0 to 255, rounded down and moved to start at LOWEST, as the four bytes of each lane."""
    word = _WORDS(None)
    for place, own in enumerate(four):
        word = builder.or_(word, builder.shl(builder.fptosi(own, _WORDS), _WORDS(8 * place)))
    return builder.bitcast(builder.xor(word, _WORDS(0x80808080 if LOWEST else 0)), _FLOATS)


@_operation
def dot(builder: Any, *three: Any) -> Any:
    """The first, a 32-bit sum, plus the products of the second's four bytes with the third's, which are not -128."""
    if _AT_ONCE:
        parts = []
        for start in range(0, LANES, _AT_ONCE):
            own = [_picked(builder, range(start, start + _AT_ONCE), builder.bitcast(one, _WORDS)) for one in three]
            parts.append(_call(builder, f"x86.avx512.vpdpbusd.{32 * _AT_ONCE}", *own))
        while len(parts) > 1:
            parts = [*parts[2:], _picked(builder, range(2 * parts[0].type.count), *parts[:2])]
        return builder.bitcast(parts[0], _FLOATS)
    pairs, eight = [builder.bitcast(own, _HALVES) for own in three[1:]], _HALVES(8)
    low = builder.mul(*(builder.ashr(builder.shl(own, eight), eight) for own in pairs))
    high = builder.mul(*(builder.ashr(own, eight) for own in pairs))
    sums = builder.sext(builder.add(low, high), ir.VectorType(_WORDS.element, 2 * LANES))  # Two products fit 16 bits.
    whole = builder.add(*(_picked(builder, range(first, 2 * LANES, 2), sums) for first in (0, 1)))
    return builder.bitcast(builder.add(builder.bitcast(three[0], _WORDS), whole), _FLOATS)


def _picked(builder: Any, lanes: range, *vectors: Any) -> Any:
    return builder.shuffle_vector(
        vectors[0], vectors[-1], ir.Constant(ir.VectorType(_WORDS.element, len(lanes)), list(lanes))
    )
