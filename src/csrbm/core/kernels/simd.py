"""Explicit vectors for Numba kernels.

Numba's own vectoriser will not hold a strip of sums in registers across a loop, which is what
a sparse product needs. These intrinsics emit portable LLVM vector code, which LLVM maps to
AVX2, AVX-512 or NEON. Arrays must be C-contiguous; offsets count elements and are not checked.
A pointer from `on_stack` or `pointer` can stand for an array.

The kernels count in runs of LANES numbers. A 512-bit register holds two runs, so the arrays are
laid out alike at either width.
"""

import operator
from functools import partial, reduce
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from csrbm.core.kernels.compiler import VECTOR_BITS

# Callers omit an intrinsic's first parameter, which Numba's annotations do not say.
intrinsic: Any = extending.intrinsic

LANES = 8
# Widths of a vector, in runs of LANES. They are tuples, whose length is known when compiling.
ONE, STRIP = (0,), (0,) * 4
WORDS = LANES * len(STRIP)
_REGISTER_LANES = VECTOR_BITS // 32
_INT32 = ir.IntType(32)


class Vector(types.Type):
    """`runs` times LANES numbers that live in registers, as `parts` of `lanes` numbers each."""

    def __init__(self, dtype: Any, runs: int, lanes: int = _REGISTER_LANES) -> None:
        self.dtype, self.runs = dtype, runs
        self.lanes = LANES if runs * LANES % lanes else lanes
        self.parts = runs * LANES // self.lanes
        super().__init__(name=f"Vector({dtype}, {runs}, {self.lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    # An array of short vectors: LLVM breaks one long vector into scalars unless its length is
    # a power of two.
    def __init__(self, manager: Any, vector: Vector) -> None:
        part = ir.VectorType(manager.lookup(vector.dtype).get_value_type(), vector.lanes)
        super().__init__(manager, vector, ir.ArrayType(part, vector.parts))


def emit_address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    if isinstance(array_type, types.CPointer):
        return builder.gep(array, [offset])
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])


@intrinsic(prefer_literal=True)
def on_stack(_: Any, like: Any, size: Any) -> Any:
    """A pointer to `size` zeros with the dtype of `like`, which last until the caller returns."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            data = builder.alloca(context.get_value_type(like.dtype), size.literal_value)
        data.align, byte = 64, ir.IntType(8)
        start = builder.bitcast(data, byte.as_pointer())
        n_bytes = _INT32(size.literal_value * like.dtype.bitwidth // 8)
        memset = builder.module.declare_intrinsic("llvm.memset", [start.type, _INT32])
        builder.call(memset, [start, byte(0), n_bytes, ir.IntType(1)(0)])
        return data

    return types.CPointer(like.dtype)(like, size), emit


@intrinsic
def pointer(_: Any, array: Any, offset: Any) -> Any:
    """To `array.flat[offset]`. It can be indexed, and is quicker to compile than `ravel`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit_address(context, builder, array, *args)

    return types.CPointer(array.dtype)(array, types.intp), emit


def _load(builder: Any, address: Any, part: int = 0, lanes: int = LANES) -> Any:
    vectors = builder.bitcast(address, ir.VectorType(address.type.pointee, lanes).as_pointer())
    return builder.load(builder.gep(vectors, [_INT32(part)]), align=1)


def emit_store(builder: Any, address: Any, value: Any, part: int = 0) -> None:
    vectors = builder.bitcast(address, value.type.as_pointer())
    builder.store(value, builder.gep(vectors, [_INT32(part)]), align=1)


def emit_shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, len(order))(order))


def _runs(builder: Any, vector: Any) -> list[Any]:
    return [
        emit_shuffle(builder, part, part, list(range(first, first + LANES)))
        if part.type.count > LANES
        else part
        for part in cgutils.unpack_tuple(builder, vector)
        for first in range(0, part.type.count, LANES)
    ]


def emit_spread(builder: Any, scalar: Any, lanes: int) -> Any:
    single = builder.insert_element(ir.VectorType(scalar.type, lanes)(None), scalar, _INT32(0))
    return emit_shuffle(builder, single, single, [0] * lanes)


@intrinsic
def load(_: Any, array: Any, offset: Any, width: Any) -> Any:
    """Read `LANES * len(width)` elements."""
    result = Vector(array.dtype, len(width))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = emit_address(context, builder, array, args[0], args[1])
        parts = [_load(builder, address, i, result.lanes) for i in range(result.parts)]
        return cgutils.pack_array(builder, parts)

    return result(array, types.intp, width), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """A vector of float32 can also go into an array of float64."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = emit_address(context, builder, array, args[0], args[1])
        for i, part in enumerate(cgutils.unpack_tuple(builder, args[2])):
            widened = builder.fpext(part, ir.VectorType(address.type.pointee, vector.lanes))
            emit_store(builder, address, widened, i)

    return types.none(array, types.intp, vector), emit


def _masked(builder: Any, verb: str, address: Any, count: Any, part: int, value: Any) -> Any:
    """Load or store the lanes of one part that come before `count`. Others load as `value`'s."""
    n = value.type.count
    lanes = ir.VectorType(_INT32, n)(list(range(part * n, (part + 1) * n)))
    mask = builder.icmp_signed("<", lanes, emit_spread(builder, builder.trunc(count, _INT32), n))
    vectors = builder.gep(builder.bitcast(address, value.type.as_pointer()), [_INT32(part)])
    is_load = verb == "load"
    args = [vectors, _INT32(1), mask, value] if is_load else [value, vectors, _INT32(1), mask]
    kind = ir.FunctionType(value.type if is_load else ir.VoidType(), [arg.type for arg in args])
    name = f"llvm.masked.{verb}.v{n}{value.type.element.intrinsic_name}.p0"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


@intrinsic
def load_first(_: Any, array: Any, offset: Any, count: Any, width: Any) -> Any:
    """As `load`, with zeros after the first `count` elements, which alone are read."""
    result = Vector(array.dtype, len(width))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = emit_address(context, builder, array, args[0], args[1])
        zero = ir.VectorType(address.type.pointee, result.lanes)(None)
        parts = [_masked(builder, "load", address, args[2], i, zero) for i in range(result.parts)]
        return cgutils.pack_array(builder, parts)

    return result(array, types.intp, types.intp, width), emit


@intrinsic
def load_rows(_: Any, array: Any, offset: Any, step: Any, n_rows: Any, count: Any) -> Any:
    """`load_first` from LANES places, `step` apart. Those after `n_rows` repeat the last."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts, last = [], builder.sub(args[3], args[3].type(1))
        for row in map(args[3].type, range(LANES)):
            row = builder.select(builder.icmp_signed("<", row, last), row, last)
            at = builder.add(args[1], builder.mul(row, args[2]))
            address = emit_address(context, builder, array, args[0], at)
            zero = ir.VectorType(address.type.pointee, LANES)(None)
            parts.append(_masked(builder, "load", address, args[4], 0, zero))
        return cgutils.pack_array(builder, parts)

    return Vector(array.dtype, LANES, lanes=LANES)(array, *[types.intp] * 4), emit


@intrinsic
def store_first(_: Any, array: Any, offset: Any, count: Any, vector: Any) -> Any:
    """Write at most `count` of LANES elements."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = emit_address(context, builder, array, args[0], args[1])
        value = builder.extract_value(args[3], 0)
        # A masked store is slow on some CPUs.
        with builder.if_else(builder.icmp_signed(">=", args[2], args[2].type(LANES))) as cases:
            with cases[0]:
                emit_store(builder, address, value)
            with cases[1]:
                _masked(builder, "store", address, args[2], 0, value)

    return types.none(array, types.intp, types.intp, vector), emit


@intrinsic
def largest(_: Any, first: Any, second: Any) -> Any:
    """Each element's larger magnitude. NaN counts as the largest."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        # Without their signs, floats are in the order of their bits.
        integers = ir.VectorType(ir.IntType(first.dtype.bitwidth), first.lanes)
        unsigned, results = emit_constant(integers, 2 ** (first.dtype.bitwidth - 1) - 1), []
        for pair in zip(*(cgutils.unpack_tuple(builder, arg) for arg in args), strict=True):
            a, b = (builder.and_(builder.bitcast(x, integers), unsigned) for x in pair)
            larger = builder.select(builder.icmp_signed(">", a, b), a, b)
            results.append(builder.bitcast(larger, pair[0].type))
        return cgutils.pack_array(builder, results)

    return first(first, second), emit


@intrinsic
def magnitude(_: Any, vector: Any) -> Any:
    """Of the largest element of what `largest` gave."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = ir.IntType(vector.dtype.bitwidth)
        kind = ir.FunctionType(bits, [ir.VectorType(bits, vector.lanes)])
        name = f"llvm.vector.reduce.smax.v{vector.lanes}{bits}"
        peak = cgutils.get_or_insert_function(builder.module, kind, name)
        parts = [builder.bitcast(x, kind.args[0]) for x in cgutils.unpack_tuple(builder, args[0])]
        larger = reduce(lambda a, b: builder.select(builder.icmp_signed(">", a, b), a, b), parts)
        return builder.bitcast(builder.call(peak, [larger]), context.get_value_type(vector.dtype))

    return vector.dtype(vector), emit


@intrinsic
def zeros(_: Any, array: Any, width: Any) -> Any:
    """A vector of zeros, of the type that `load` would give."""
    vector = Vector(array.dtype, len(width))
    return vector(array, width), lambda context, *_: context.get_value_type(vector)(None)


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for a cache line early. An address outside the array is harmless."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = emit_address(context, builder, array, args[0], args[1])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep, data = _INT32(0), _INT32(3), _INT32(1)
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), read, keep, data])

    return types.none(array, types.intp), emit


def _define_arithmetic(python_operator: Any, on_floats: str, on_integers: str) -> None:
    """Define `scalar <op> vector` and `vector <op> vector`. A single part meets every part."""

    @type_callable(python_operator)
    def _(_: Any) -> Any:
        def typer(left: Any, right: Any) -> Any:
            if not isinstance(right, Vector):
                return None
            return right(left if isinstance(left, Vector) else right.dtype, right)

        return typer

    @lower_builtin(python_operator, types.Number, Vector)
    @lower_builtin(python_operator, Vector, Vector)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        (left, right), seconds = signature.args, cgutils.unpack_tuple(builder, args[1])
        if isinstance(left, Vector):
            firsts = cgutils.unpack_tuple(builder, args[0]) * (right.parts // left.parts)
        else:
            firsts = [emit_spread(builder, args[0], right.lanes)] * right.parts
        if isinstance(right.dtype, types.Float):
            combine = partial(getattr(builder, on_floats), flags=("contract",))
        else:
            combine = getattr(builder, on_integers)
        return cgutils.pack_array(builder, list(map(combine, firsts, seconds)))


_define_arithmetic(operator.add, "fadd", "add")
_define_arithmetic(operator.sub, "fsub", "sub")
_define_arithmetic(operator.truediv, "fdiv", "sdiv")
_define_arithmetic(operator.mul, "fmul", "mul")


def emit_constant(like: Any, value: float) -> Any:
    return like([value] * like.count if isinstance(like, ir.VectorType) else value)


@intrinsic
def nonzero_bits(_: Any, vector: Any) -> Any:
    """An integer whose bit i says whether element i < LANES is non-zero (NaN is)."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        part = builder.extract_value(args[0], 0)
        flags = builder.fcmp_unordered("!=", part, part.type(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), ir.IntType(64))

    return types.uint64(vector), emit


@intrinsic
def permute(_: Any, vector: Any, order: Any) -> Any:
    """vector[order], for vectors of LANES elements. LLVM folds this into one instruction."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, indices = (builder.extract_value(arg, 0) for arg in args)
        result = source
        for lane in map(_INT32, range(LANES)):
            element = builder.extract_element(source, builder.extract_element(indices, lane))
            result = builder.insert_element(result, element, lane)
        return cgutils.pack_array(builder, [result])

    return vector(vector, order), emit


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def transpose_block(
    _: Any, source: Any, index: Any, step: Any, offset: Any, target: Any, to: Any, target_step: Any
) -> Any:
    """Copy LANES rows of LANES, transposed. Row i starts at index[i] * step + offset."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        rows = []
        for i in map(args[2].type, range(LANES)):
            number = builder.load(emit_address(context, builder, index, args[1], i))
            at = builder.add(builder.mul(number, args[2]), args[3])
            rows.append(_load(builder, emit_address(context, builder, source, args[0], at)))
        # Swap the off-diagonal quarters of ever smaller squares.
        for half in (4, 2, 1):
            upper = [LANES + j - half if j & half else j for j in range(LANES)]
            lower = [LANES + j if j & half else j + half for j in range(LANES)]
            for i in (i for i in range(LANES) if not i & half):
                pair = rows[i], rows[i + half]
                rows[i] = emit_shuffle(builder, *pair, upper)
                rows[i + half] = emit_shuffle(builder, *pair, lower)
        for i, row in enumerate(rows):
            at = builder.add(args[5], builder.mul(args[6], args[6].type(i)))
            emit_store(builder, emit_address(context, builder, target, args[4], at), row)

    return types.none(source, index, types.intp, types.intp, target, types.intp, types.intp), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the elements, always in the same order."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        part = reduce(builder.fadd, _runs(builder, args[0]))
        for half in (4, 2, 1):
            part = builder.fadd(
                part, emit_shuffle(builder, part, part, [j ^ half for j in range(LANES)])
            )
        return builder.extract_element(part, _INT32(0))

    return vector.dtype(vector), emit


@intrinsic
def totals(_: Any, vector: Any) -> Any:
    """The sum of each of LANES parts, as one part."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = cgutils.unpack_tuple(builder, args[0])
        while len(parts) > 1:
            parts = [
                builder.fadd(
                    *(emit_shuffle(builder, a, b, list(range(k, 2 * LANES, 2))) for k in (0, 1))
                )
                for a, b in zip(parts[::2], parts[1::2], strict=True)
            ]
        return cgutils.pack_array(builder, parts)

    return Vector(vector.dtype, 1)(vector), emit


@intrinsic(prefer_literal=True)
def quarters(_: Any, vector: Any, count: Any) -> Any:
    """The first `count` quarters of a vector. LLVM drops the work that went into the others."""
    result = Vector(vector.dtype, vector.runs // 4 * count.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        split = cgutils.unpack_tuple if result.lanes == vector.lanes else _runs
        return cgutils.pack_array(builder, split(builder, args[0])[: result.parts])

    return result(vector, count), emit


@intrinsic
def part(_: Any, vector: Any, number: Any) -> Any:
    """One run of LANES elements, by its number."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        parts = _runs(builder, args[0])
        chosen = parts[0]
        for i, other in enumerate(parts[1:], start=1):
            chosen = builder.select(
                builder.icmp_signed("==", args[1], args[1].type(i)), other, chosen
            )
        return cgutils.pack_array(builder, [chosen])

    return Vector(vector.dtype, 1)(vector, types.intp), emit
