"""The narrow set of operations that every learning rule is written over.

Products go to BLAS or to the compiled sparse kernels, by the density of the left operand.
All arrays in one call share a dtype, float32 or float64.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from csrbm.core import elementwise, sparse
from csrbm.core.arrays import Array
from csrbm.core.elementwise import adam_step, column_norms, logistic, softplus_sum, squared_distance

__all__ = [
    "Batch",
    "adam_step",
    "ascend",
    "ascend_outer",
    "bernoulli",
    "column_norms",
    "column_sums",
    "logistic",
    "outer",
    "product",
    "softplus_sum",
    "squared_distance",
]

# Above this share of non-zeros, BLAS wins.
MAX_SPARSE_DENSITY = 0.4
# The sparse kernels copy the right operand, which fewer rows than this do not repay.
MIN_SPARSE_ROWS = 4


class Batch:
    """Rows of unit values, compressed at most once however many products use them."""

    def __init__(self, values: Array) -> None:
        self.values = np.ascontiguousarray(values)

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def n_nonzero(self) -> int:
        return sparse.count_nonzero(self.values)

    @cached_property
    def rows(self) -> sparse.Rows:
        return sparse.compress(self.values, self.n_nonzero)


Term = tuple[Batch, Array]


def _is_sparse(*batches: Batch) -> bool:
    size = sum(batch.values.size for batch in batches)
    return (
        sum(map(len, batches)) >= MIN_SPARSE_ROWS
        and size < 2**32  # the compressed form has 32-bit positions
        and sum(batch.n_nonzero for batch in batches) <= MAX_SPARSE_DENSITY * size
    )


def product(batch: Batch, matrix: Array, transposed: bool = False) -> Array:
    """batch @ matrix, or batch @ matrix.T."""
    right = matrix.T if transposed else matrix
    if batch.values.shape[1] != len(right) or not _is_sparse(batch):
        return batch.values @ right  # which also reports shapes that do not fit
    width = sparse.strip_width(right.shape[1], matrix.itemsize)
    return sparse.product(batch.rows, np.ascontiguousarray(matrix), transposed, width)


def _sparse_factors(terms: Sequence[Term]) -> tuple[sparse.Rows, Array, sparse.Width]:
    rows = sparse.transpose_stack(tuple(b.rows for b, _ in terms), terms[0][0].values.shape[1])
    signal = np.ascontiguousarray(np.concatenate([signal for _, signal in terms]))
    return rows, signal, sparse.strip_width(signal.shape[1], signal.itemsize)


def outer(terms: Sequence[Term]) -> Array:
    """The sum of batch.T @ signal over the terms."""
    batches, signals = zip(*terms, strict=True)
    if _is_sparse(*batches):
        rows, signal, width = _sparse_factors(terms)
        return sparse.product(rows, signal, False, width)
    return np.concatenate([batch.values for batch in batches]).T @ np.concatenate(signals)


def ascend(
    parameter: Array, step: Array, gradient: Array, rate: float, momentum: float, decay: float = 0
) -> None:
    """In place: step = momentum * step + rate * (gradient - decay * parameter), then take it."""
    factors = np.array([momentum, rate, rate * decay], parameter.dtype)
    elementwise.momentum_step(parameter, step, gradient, factors)


def ascend_outer(
    weights: Array, step: Array, terms: Sequence[Term], rate: float, momentum: float, decay: float
) -> None:
    """`ascend` along `outer(terms)`."""
    if _is_sparse(*(batch for batch, _ in terms)):
        rows, signal, width = _sparse_factors(terms)
        factors = np.array([momentum, rate, rate * decay], weights.dtype)
        sparse.momentum_product(weights, step, rows, signal, factors, width)
    else:
        ascend(weights, step, outer(terms), rate, momentum, decay)


def bernoulli(probabilities: Array, rng: np.random.Generator) -> Array:
    """0 or 1 for each probability, at the cost of one draw from the generator."""
    return elementwise.bernoulli(probabilities, np.uint64(rng.bit_generator.random_raw()))


def column_sums(matrix: Array) -> Array:
    return np.ones(len(matrix), matrix.dtype) @ matrix  # BLAS is several times faster than sum()
