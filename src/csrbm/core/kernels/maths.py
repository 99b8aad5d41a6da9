"""Functions of numbers and of `simd`'s vectors: the sigmoid, random draws, and their kin."""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from csrbm.core.kernels.simd import Vector, emit_constant, emit_spread, intrinsic

_TINY = 1e-30
_INT32 = ir.IntType(32)


@intrinsic
def flushed(_: Any, x: Any) -> Any:
    """A number or a vector, with 0 for what is nearly denormal: that slows some CPUs badly."""

    def flush(builder: Any, value: Any) -> Any:
        above = builder.fcmp_ordered(">", value, emit_constant(value.type, -_TINY))
        below = builder.fcmp_ordered("<", value, emit_constant(value.type, _TINY))
        return builder.select(builder.and_(above, below), emit_constant(value.type, 0.0), value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if not isinstance(x, Vector):
            return flush(builder, args[0])
        parts = cgutils.unpack_tuple(builder, args[0])
        return cgutils.pack_array(builder, [flush(builder, part) for part in parts])

    return x(x), emit


def _call(builder: Any, operation: str, *operands: Any) -> Any:
    """LLVM's function of this name, whose operands and result have one type."""
    real = operands[0].type
    is_vector = isinstance(real, ir.VectorType)
    suffix = f"v{real.count}{real.element.intrinsic_name}" if is_vector else real.intrinsic_name
    kind, name = ir.FunctionType(real, [real] * len(operands)), f"llvm.{operation}.{suffix}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)


def _of_llvm(operation: str) -> Any:
    """LLVM's function of this name, for a float or for each element of a vector of floats."""

    @intrinsic
    def apply(_: Any, x: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            if not isinstance(x, Vector):
                return _call(builder, operation, args[0])
            parts = cgutils.unpack_tuple(builder, args[0])
            return cgutils.pack_array(builder, [_call(builder, operation, part) for part in parts])

        return x(x), emit

    return apply


sqrt, rint = _of_llvm("sqrt"), _of_llvm("rint")
# Its argument is rounded as it stands, and not fused with the arithmetic that follows.
unfused = _of_llvm("arithmetic.fence")


def _emit_exp(builder: Any, xs: list[Any], bits: int) -> list[Any]:
    """exp of several numbers or vectors, step by step, so that their latencies overlap."""
    mantissa, exponent_bias, degree = (23, 127, 6) if bits == 32 else (52, 1023, 12)
    real, integer = xs[0].type, ir.IntType(bits)
    if isinstance(real, ir.VectorType):
        integer = ir.VectorType(integer, real.count)

    def each(value: float) -> list[Any]:
        return [emit_constant(real, value)] * len(xs)

    def multiply_add(*operands: list[Any]) -> list[Any]:
        return [_call(builder, "fmuladd", *triple) for triple in zip(*operands, strict=True)]

    # x = n ln 2 + r. ln 2 comes in two parts, so that r keeps its digits.
    ns = [_call(builder, "rint", x) for x in map(builder.fmul, xs, each(1 / math.log(2)))]
    rs = multiply_add(ns, each(2.1219444005469058e-4), multiply_add(ns, each(-0.693359375), xs))
    series = each(1 / math.factorial(degree))
    for power in reversed(range(degree)):
        series = multiply_add(series, rs, each(1 / math.factorial(power)))
    # Adding 2^mantissa leaves the biased exponent in the low bits.
    powers = [
        builder.bitcast(
            builder.shl(builder.bitcast(n, integer), emit_constant(integer, mantissa)), real
        )
        for n in map(builder.fadd, ns, each(2.0**mantissa + exponent_bias))
    ]
    return list(map(builder.fmul, series, powers))


@intrinsic
def exp(_: Any, x: Any) -> Any:
    """exp(x) for |x| <= 80, to a few units in the last place, in a form that LLVM vectorises."""
    return x(x), lambda _, builder, __, args: _emit_exp(builder, list(args), x.bitwidth)[0]


@intrinsic
def sigmoid(_: Any, x: Any) -> Any:
    """Of a number or a vector. Results that `flushed` would flush are 0, and NaN stays NaN."""
    is_vector = isinstance(x, Vector)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        xs = cgutils.unpack_tuple(builder, args[0]) if is_vector else list(args)
        zero, one, low = (emit_constant(xs[0].type, v) for v in (0.0, 1.0, math.log(_TINY)))
        negated = [builder.fneg(value) for value in xs]
        clamped = [builder.select(builder.fcmp_ordered(">", low, v), low, v) for v in negated]
        powers = _emit_exp(builder, clamped, (x.dtype if is_vector else x).bitwidth)
        ratios = [builder.fdiv(one, builder.fadd(one, power)) for power in powers]
        results = [
            builder.select(builder.fcmp_ordered("<", value, low), zero, ratio)
            for value, ratio in zip(xs, ratios, strict=True)
        ]
        return cgutils.pack_array(builder, results) if is_vector else results[0]

    return x(x), emit


@intrinsic
def draws(_: Any, chances: Any, position: Any, key: Any) -> Any:
    """1 with each chance, else 0. The uniforms are hashes of the key and the position.

    The hash is Wellons's "lowbias32", salted half-way.
    """
    lanes = chances.lanes
    words, floats = ir.VectorType(_INT32, lanes), ir.VectorType(ir.FloatType(), lanes)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def fold(x: Any, shift: int) -> Any:
            return builder.xor(x, builder.lshr(x, emit_constant(words, shift)))

        start, salt = (
            emit_spread(builder, builder.trunc(x, _INT32), lanes)
            for x in (builder.add(args[1], args[2]), builder.lshr(args[2], args[2].type(32)))
        )
        results = []
        for i, part in enumerate(cgutils.unpack_tuple(builder, args[0])):
            x = builder.add(start, words(list(range(i * lanes, (i + 1) * lanes))))
            x = builder.mul(fold(x, 16), emit_constant(words, 0x7FEB352D))
            x = builder.mul(builder.xor(fold(x, 15), salt), emit_constant(words, 0x846CA68B))
            noise = _call(builder, "fabs", builder.sitofp(fold(x, 16), floats))
            # Just under 1, so that rounding cannot make the uniform reach it.
            uniform = builder.fmul(noise, emit_constant(floats, (1 - 2.0**-24) * 2.0**-31))
            is_on = builder.fcmp_ordered("<", builder.fpext(uniform, part.type), part)
            results.append(builder.select(is_on, emit_constant(part.type, 1.0), part.type(None)))
        return cgutils.pack_array(builder, results)

    return chances(chances, types.int64, types.uint64), emit
