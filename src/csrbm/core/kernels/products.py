"""Matrix products. Each goes to BLAS or to the compiled kernels, by its left operand's density."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeGuard

import numpy as np

from csrbm.core.arrays import Array, Matrix
from csrbm.core.kernels import fixed_point, gradients, panels, rows
from csrbm.core.kernels.panels import ROUNDED

# Above this share of non-zeros, BLAS wins: against a matrix as it is, and against one laid out
# beforehand. Against a rounded one it never does.
MAX_SPARSE_DENSITY, _MAX_PACKED_DENSITY = 0.4, 0.6
# Fewer rows than this do not repay laying out the other operand.
MIN_SPARSE_ROWS = 8
# A smaller matrix stays in the nearest caches as it is, so rounding it would gain little.
MIN_ROUNDED_SIZE = 2**15
# Rounding moves a weight by up to 1/4096 of the largest, so from here on it would be too coarse.
MAX_ROUNDED_WEIGHT = 16
# A rounded signal's rows share 15 bits, so more of them would make it too coarse.
MAX_ROUNDED_SIGNAL_ROWS = 600
# With this many rows, a strip of the signal still fits the nearest cache, and keeps up with BLAS.
_MAX_DENSE_GRADIENT_ROWS = 256


class Batch:
    """Rows of unit values. In CSR form they serve only `product`, which leaves them to SciPy."""

    def __init__(self, values: Matrix) -> None:
        self.values = values if hasattr(values, "indptr") else np.ascontiguousarray(values)

    def __len__(self) -> int:
        return self.values.shape[0]

    @cached_property
    def density(self) -> float:
        """The proportion of non-zeros in a few evenly spaced rows."""
        if not isinstance(self.values, np.ndarray):
            return math.inf  # too dense for any kernel
        few = self.values[:: 1 + len(self.values) // 8]
        return np.count_nonzero(few != 0) / few.size


class Packed:
    """Weights, with copies laid out for many products. Call `refresh` after changing them.

    With `may_round`, the copies of a large matrix are rounded while its weights are small.
    How they are rounded depends on the present weights alone, so that training resumes exactly.
    """

    def __init__(self, matrix: Array, may_round: bool = False, transposed: bool = True) -> None:
        self.matrix, self._has_transpose = matrix, transposed
        self.may_round = (
            may_round
            and matrix.size >= MIN_ROUNDED_SIZE
            and max(matrix.shape) <= panels.MAX_ROUNDED_DEPTH
            and fixed_point.is_supported()
        )
        self._lay_out(self._scale_for(1))

    def _scale_for(self, peak: float) -> float:
        """What the weights are multiplied by before rounding, or 1 if they are not rounded."""
        if not (self.may_round and peak < MAX_ROUNDED_WEIGHT):
            return 1.0
        next_power_of_two = 2.0 ** math.frexp(max(peak, 0.1))[1]
        return panels.LARGEST_WEIGHT / next_power_of_two

    def _lay_out(self, scale: float) -> None:
        (n_rows, n_columns), dtype = self.matrix.shape, self.matrix.dtype
        self.scale, self.is_rounded = dtype.type(scale), scale != 1
        kind = ROUNDED if self.is_rounded else dtype
        self.copies = panels.Copies(
            up=panels.allocate(n_rows, n_columns, kind),
            down=panels.allocate(n_columns, n_rows if self._has_transpose else 0, kind),
            scale=self.scale,
            peaks=np.zeros(math.ceil(n_rows / panels.TILE_ROWS), dtype),
        )
        self.refresh()

    def refresh(self) -> None:
        panels.pack(np.ascontiguousarray(self.matrix), self.copies)
        self.rescale()

    def ascend(self, moments: list[Array], terms: Sequence["Term"], factors: Array) -> None:
        """A step along the sum of the terms, with momentum's one moment or Adam's two."""
        step, is_adam = moments[0], len(moments) == 2
        squares = moments[1] if is_adam else None
        transposed, signals = _operands_of(terms, may_round=self.is_rounded and not is_adam)
        slope = transposed, signals, factors, step.dtype.type(0), None  # no background or centring
        gradients.ascend(self.matrix, step, squares, self.copies, *slope)
        self.rescale()

    def rescale(self) -> bool:
        """After a kernel has filled the copies: redo them if the weights need another scale."""
        scale = self._scale_for(float(self.copies.peaks.max()))
        if is_outgrown := scale != self.scale:
            self._lay_out(scale)
        return is_outgrown

    @property
    def peak_range(self) -> tuple[float, float]:
        """While the largest weight lies in this range, `rescale` would change nothing."""
        if not self.is_rounded:
            return MAX_ROUNDED_WEIGHT * float(self.may_round), math.inf
        high = panels.LARGEST_WEIGHT / float(self.scale)
        return (high / 2 if high > 0.2 else 0.0), high


Weights = Array | Packed


def packed(matrix: Array, n_rows: int, may_round: bool = False, transposed: bool = True) -> Weights:
    """The operand for many products with batches of `n_rows`."""
    return Packed(matrix, may_round, transposed) if n_rows >= MIN_SPARSE_ROWS else matrix


class Term(NamedTuple):
    """scale * batch.T @ signal"""

    batch: Batch
    signal: Array
    scale: float = 1.0


def _density(batches: Sequence[Batch]) -> float:
    return sum([len(batch) * batch.density for batch in batches]) / sum(map(len, batches))


def _is_sparse(*batches: Batch) -> bool:
    return sum(map(len, batches)) >= MIN_SPARSE_ROWS and _density(batches) <= MAX_SPARSE_DENSITY


def product(batch: Batch, weights: Weights, transposed: bool = False) -> Array:
    """batch @ weights, or batch @ weights.T."""
    matrix = weights.matrix if isinstance(weights, Packed) else weights
    right = matrix.T if transposed else matrix
    if isinstance(weights, Packed):
        is_for_kernels = weights.is_rounded or batch.density <= _MAX_PACKED_DENSITY
    else:
        is_for_kernels = _is_sparse(batch)
    if batch.values.shape[1] != len(right) or not is_for_kernels:
        return batch.values @ right  # which also reports shapes that do not fit
    if not isinstance(weights, Packed):
        weights = Packed(matrix, transposed=transposed)
    laid_out = weights.copies.down if transposed else weights.copies.up
    result = np.empty((len(batch), right.shape[1]), matrix.dtype)
    buffers = rows.empty(len(batch), len(right), laid_out.dtype), np.empty(len(batch), matrix.dtype)
    panels.product(result, batch.values, *buffers, laid_out, 1 / weights.scale)
    return result


def shape_of(terms: Sequence[Term]) -> tuple[int, int]:
    return terms[0].batch.values.shape[1], terms[0].signal.shape[1]


def suits_kernels(terms: Array | Sequence[Term]) -> TypeGuard[Sequence[Term]]:
    """Whether a gradient is a sum of terms that the kernels add up faster than BLAS."""
    if isinstance(terms, np.ndarray):
        return False
    batches, (n_units, n_columns) = [term.batch for term in terms], shape_of(terms)
    is_short = MIN_SPARSE_ROWS <= sum(map(len, batches)) <= _MAX_DENSE_GRADIENT_ROWS
    is_large = terms[0].signal.itemsize == 4 and n_units * n_columns >= MIN_ROUNDED_SIZE
    return (is_short and is_large) or _is_sparse(*batches)


def has_faint_columns(batch: Array) -> bool:
    """Whether values that are too small for a rounded product make up a tenth of any column."""
    return bool((np.where(batch < 1 / 256, batch, 0).sum(axis=0) > batch.sum(axis=0) / 10).any())


def _operands_of(terms: Sequence[Term], may_round: bool) -> tuple[rows.Rows, gradients.Signals]:
    """The batches' transposed rows, and the signals. With `may_round`, batches lie in [0, 1]."""
    (n_units, n_columns), dtype = shape_of(terms), terms[0].batch.values.dtype
    for batch, signal, _ in terms:
        if batch.values.shape[1] != n_units or signal.shape != (len(batch), n_columns):
            raise ValueError("The terms of a gradient do not have one shape")
    batches = [term.batch for term in terms]
    n_rows = sum(map(len, batches))
    # A dense batch may have faint columns, and it would take too long to look for them each time.
    is_sparse = _density(batches) <= MAX_SPARSE_DENSITY
    is_rounded = may_round and is_sparse and n_rows <= MAX_ROUNDED_SIGNAL_ROWS
    signals = gradients.empty_signals(n_rows, n_columns, np.empty(0, dtype), is_rounded)
    fill = gradients.round_signals if is_rounded else gradients.pack_signals
    arrays = tuple([np.ascontiguousarray(term.signal, dtype) for term in terms])
    fill(arrays, np.array([term.scale for term in terms], dtype), signals)
    blocks = tuple([batch.values for batch in batches])
    return rows.transpose_stack(blocks, signals.panels.dtype), signals


def outer(terms: Array | Sequence[Term]) -> Array:
    """The sum of the terms. An array is that sum already."""
    if isinstance(terms, np.ndarray):
        return terms
    if not suits_kernels(terms):
        scaled = np.concatenate([term.scale * term.signal for term in terms])
        return np.concatenate([term.batch.values for term in terms]).T @ scaled
    result = np.empty(shape_of(terms), terms[0].batch.values.dtype)
    transposed, signals = _operands_of(terms, may_round=False)
    gradients.outer(result, transposed, signals.panels)
    return result
