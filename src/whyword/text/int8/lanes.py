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
_AT_ONCE = {"avx512vnni": 16, "avxvnni": 8, "avx2": 8, "dotprod": 4}  # lanes that each kind of processor takes in `dot`
_KIND = next((kind for kind in _AT_ONCE if f"+{kind}" in _FEATURES), "")
LANES = 64 if _KIND == "avx512vnni" else 16  # Four sums and their inputs must fit in the registers.
LOWEST = 0 if _KIND.endswith("vnni") else -128  # of the bytes that `dot` takes from a subword

_FLOATS, _WORDS = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(32), LANES)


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
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_FLOATS(None), number, _WORDS.element(0))
            return builder.shuffle_vector(first, first, _WORDS(None))

        return emit(builder, *map(vector, cgutils.unpack_tuple(builder, arguments[0]), signature.args[0]))

    return intrinsic(lambda _, *given: (_TYPE(types.StarArgTuple.from_types(given)), generate))


def _call(builder: Any, name: str, *arguments: Any, gives: Any = None) -> Any:
    kind = ir.FunctionType(gives or arguments[0].type, [own.type for own in arguments])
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


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")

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
    step, words = _AT_ONCE.get(_KIND, LANES), [builder.bitcast(own, _WORDS) for own in three]
    parts = [_dot(builder, *(_picked(builder, start, step, own) for own in words)) for start in range(0, LANES, step)]
    while len(parts) > 1:
        parts = [*parts[2:], _picked(builder, 0, 2 * parts[0].type.count, *parts[:2])]
    return builder.bitcast(parts[0], _FLOATS)


def _dot(builder: Any, total: Any, *factors: Any) -> Any:
    words = total.type
    if _KIND.endswith("vnni"):
        return _call(builder, f"x86.avx512.vpdpbusd.{32 * words.count}", total, *factors)
    octets, halves = (ir.VectorType(ir.IntType(bits), 32 // bits * words.count) for bits in (8, 16))
    own, weights = (builder.bitcast(factor, octets) for factor in factors)
    if _KIND == "dotprod":
        return _call(builder, "aarch64.neon.sdot.v4i32.v16i8", total, own, weights)
    if _KIND == "avx2":  # With the signs moved to the weights, two products fit in 16 bits.
        signed = (_call(builder, "x86.avx2.psign.b", factor, own) for factor in (own, weights))
        pairs = _call(builder, "x86.avx2.pmadd.ub.sw", *signed, gives=halves)
        return builder.add(total, _call(builder, "x86.avx2.pmadd.wd", pairs, halves(1), gives=words))
    pairs = builder.add(*map(builder.mul, *(_halved(builder, factor, halves) for factor in factors)))
    return builder.add(total, builder.add(*_halved(builder, pairs, words)))


def _halved(builder: Any, vector: Any, kind: Any) -> tuple[Any, Any]:
    """The low and the high halves of its numbers, taken as this kind, with their signs."""
    vector, bits = builder.bitcast(vector, kind), kind(kind.element.width // 2)
    return builder.ashr(builder.shl(vector, bits), bits), builder.ashr(vector, bits)


def _picked(builder: Any, start: int, count: int, *vectors: Any) -> Any:
    lanes = ir.VectorType(_WORDS.element, count)(list(range(start, start + count)))
    return builder.shuffle_vector(vectors[0], vectors[-1], lanes)
