"""Vectors of 16-bit integers, two to a 32-bit word.

Each function also takes plain floats, so that one kernel serves both. An array or vector of
uint32 holds pairs: a run's lane i has number i in its low half, and LANES + i in its high half.
"""

from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from csrbm.core.kernels.compiler import cpu_has
from csrbm.core.kernels.simd import (
    LANES,
    Vector,
    emit_address,
    emit_constant,
    emit_shuffle,
    emit_spread,
    emit_store,
    intrinsic,
)

LARGEST = 2**15 - 1
# Added to a float32 of less than 2^22, this leaves the nearest integer in its low bits.
_ROUNDER = 1.5 * 2**23
_WORDS = ir.VectorType(ir.IntType(32), LANES)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)


@cache
def is_supported() -> bool:
    """The rounding multiplication is an AVX2 instruction."""
    return cpu_has("avx2")


def _holds_pairs(kind: Any) -> bool:
    return bool(kind.dtype == types.uint32)


def _paired(builder: Any, low: Any, high: Any) -> Any:
    rounder = emit_constant(_FLOATS, _ROUNDER)
    low, high = builder.fptrunc(low, _FLOATS), builder.fptrunc(high, _FLOATS)
    low, high = (builder.bitcast(builder.fadd(x, rounder), _WORDS) for x in (low, high))
    low = builder.and_(low, emit_constant(_WORDS, 0xFFFF))
    return builder.or_(low, builder.shl(high, emit_constant(_WORDS, 16)))


def _halves(builder: Any, words: Any) -> Any:
    return builder.bitcast(words, ir.VectorType(ir.IntType(16), 2 * words.type.count))


def _rounded_product(builder: Any, first: Any, second: Any) -> Any:
    """Of 16-bit integers, over 2^15. LLVM cannot split this instruction itself."""
    n = first.type.count
    if n > 2 * LANES and not cpu_has("avx512bw"):
        low, high = (
            _rounded_product(builder, *(emit_shuffle(builder, x, x, half) for x in (first, second)))
            for half in (list(range(n // 2)), list(range(n // 2, n)))
        )
        return emit_shuffle(builder, low, high, list(range(n)))
    name = "llvm.x86.avx512.pmul.hr.sw.512" if n > 2 * LANES else "llvm.x86.avx2.pmul.hr.sw"
    kind = ir.FunctionType(first.type, [first.type] * 2)
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [first, second])


@intrinsic
def numbers_per_word(_: Any, array: Any) -> Any:
    count = 2 if _holds_pairs(array) else 1
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def store_pair(_: Any, array: Any, offset: Any, second_offset: Any, low: Any, high: Any) -> Any:
    """Store two vectors of LANES. An array of pairs takes both, rounded, at `offset`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        addresses = [emit_address(context, builder, array, args[0], at) for at in args[1:3]]
        parts = [builder.extract_value(arg, 0) for arg in args[3:]]
        if _holds_pairs(array):
            emit_store(builder, addresses[0], _paired(builder, *parts))
        else:
            for address, part in zip(addresses, parts, strict=True):
                emit_store(builder, address, part)

    return types.none(array, types.intp, types.intp, low, high), emit


@intrinsic
def store_factors(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Store LANES factors for `add_product`. For an array of pairs they are cut to [-1, 1]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        part = builder.extract_value(args[2], 0)
        if _holds_pairs(array):
            for relation, bound in ((">", 1.0), ("<", -1.0)):
                limit = emit_constant(part.type, bound)
                part = builder.select(builder.fcmp_ordered(relation, part, limit), limit, part)
            part = builder.fmul(part, emit_constant(part.type, float(LARGEST)))
            part = _paired(builder, part, part)
        emit_store(builder, emit_address(context, builder, array, *args[:2]), part)

    return types.none(array, types.intp, vector), emit


@intrinsic
def add(_: Any, total: Any, vector: Any) -> Any:
    """`add_product` with a factor of 1."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        results = []
        for pair in zip(*(cgutils.unpack_tuple(builder, x) for x in args), strict=True):
            if _holds_pairs(vector):
                halves = (_halves(builder, x) for x in pair)
                results.append(builder.bitcast(builder.add(*halves), pair[0].type))
            else:
                results.append(builder.fadd(*pair))
        return cgutils.pack_array(builder, results)

    return vector(total, vector), emit


@intrinsic
def add_product(_: Any, total: Any, factor: Any, vector: Any) -> Any:
    """total + factor * vector. The caller must see to it that a sum of pairs stays in range."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        spread, results = emit_spread(builder, args[1], vector.lanes), []
        for old, part in zip(*(cgutils.unpack_tuple(builder, x) for x in args[::2]), strict=True):
            if _holds_pairs(vector):
                product = _rounded_product(builder, *(_halves(builder, x) for x in (spread, part)))
                new = builder.bitcast(builder.add(_halves(builder, old), product), part.type)
            else:
                product = builder.fmul(spread, part, flags=["contract"])
                new = builder.fadd(old, product, flags=["contract"])
            results.append(new)
        return cgutils.pack_array(builder, results)

    return vector(total, vector.dtype, vector), emit


@intrinsic
def widened(_: Any, vector: Any) -> Any:
    """Pairs as twice as many 32-bit integers: each part's low halves, and then its high ones."""
    if not _holds_pairs(vector):
        return vector(vector), lambda _, __, ___, args: args[0]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        halves = []
        for words in cgutils.unpack_tuple(builder, args[0]):
            bits = emit_constant(words.type, 16)
            halves += [builder.ashr(builder.shl(words, bits), bits), builder.ashr(words, bits)]
        return cgutils.pack_array(builder, halves)

    return Vector(types.int32, 2 * vector.runs, vector.lanes)(vector), emit


@intrinsic
def as_floats(_: Any, vector: Any) -> Any:
    """What `widened` gave, or a sum of such, in the order of the numbers."""
    if vector.dtype != types.int32:
        return vector(vector), lambda _, __, ___, args: args[0]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        n, parts = vector.lanes, cgutils.unpack_tuple(builder, args[0])
        order = sorted(range(2 * n), key=lambda i: i % n // LANES)  # run by run
        ordered = [
            emit_shuffle(builder, low, high, half)
            for low, high in zip(parts[::2], parts[1::2], strict=True)
            for half in (order[:n], order[n:])
        ]
        floats = ir.VectorType(ir.FloatType(), n)
        return cgutils.pack_array(builder, [builder.sitofp(part, floats) for part in ordered])

    return Vector(types.float32, vector.runs, vector.lanes)(vector), emit
