"""The two-class SVM dual, solved a working set at a time.

Each round optimises the rows nearest to violating the optimality conditions, and then rescores
all rows. It ends on LIBSVM's own test, applied to every row.
"""

import math

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import smo

_CACHE_BYTES = 400 * 2**20
_CHUNK_ROWS = 256
# Sizes: of the first working set, and of the two parts of each later one.
_FIRST_SET, _WORST_ROWS, _STEADY_ROWS = 256, 96, 224
_SMOOTHING = 0.8
_MAX_ROUNDS = 5000
# How far, in units of the tolerance, a kernel's `rounding` may go. Real errors are smaller.
_MAX_ROUNDING = 5


class IllConditioned(ArithmeticError):
    """The solver cannot reach the optimum, at this precision or within its steps."""


def rbf(first: Array, second: Array, gamma: float, second_squares: Array) -> Array:
    """exp(-gamma |a - b|^2) between all rows a of `first` and b of `second`."""
    products = first @ second.T
    kernels.gaussian_kernel(products, squares(first), second_squares, gamma)
    return products


def squares(rows: Array) -> Array:
    return np.einsum("ij,ij->i", rows, rows)


class LinearKernel:
    def __init__(self, rows: Array) -> None:
        self.rows, self.longest_square = rows, float(squares(rows).max())

    def rounding(self, coefficients: Array) -> float:
        """The error that one row's rounded kernel value can put in a decision value."""
        eps = float(np.finfo(self.rows.dtype).eps)
        return eps * self.longest_square * float(np.abs(coefficients).max())

    def block(self, index: Array) -> Array:
        chosen = self.rows[index]
        return chosen @ chosen.T

    def combine(self, index: Array, weights: Array) -> Array:
        """K[:, index] @ weights"""
        return self.rows @ (weights @ self.rows[index]).astype(self.rows.dtype)


class RBFKernel:
    """Keeps the kernel rows that it has computed, while they fit in `cache`."""

    def __init__(self, rows: Array, gamma: float, cache: Array) -> None:
        self.rows, self.gamma, self.squares = rows, gamma, squares(rows)
        self.cache = cache[: len(cache) - len(cache) % len(rows)].reshape(-1, len(rows))
        self.slot = np.full(len(rows), -1)
        self.n_cached = 0

    @staticmethod
    def new_cache(n_rows: int, dtype: np.dtype) -> Array:
        """One cache serves all class pairs, so that its pages are mapped only once."""
        return np.empty(min(_CACHE_BYTES // dtype.itemsize, n_rows**2), dtype)

    def rounding(self, coefficients: Array) -> float:
        """The error that the rounded kernel values can put in a decision value."""
        limits = np.finfo(self.rows.dtype)
        # Squares that underflow are off by up to the smallest normal number.
        square = float(self.squares.max()) + float(limits.tiny / limits.eps)
        weight = max(float(np.linalg.norm(coefficients)), 1)
        return float(limits.eps) * (1 + self.gamma * square) * weight

    def block(self, index: Array) -> Array:
        chosen = self.rows[index]
        return rbf(chosen, chosen, self.gamma, self.squares[index])

    def combine(self, index: Array, weights: Array) -> Array:
        """K[:, index] @ weights"""
        total = np.zeros(len(self.rows))
        is_cached = self.slot[index] >= 0
        kernels.add_rows(total, self.cache, self.slot[index[is_cached]], weights[is_cached])
        index, weights = index[~is_cached], weights[~is_cached]
        for start in range(0, len(index), _CHUNK_ROWS):
            chunk = index[start : start + _CHUNK_ROWS]
            slots = self.n_cached + np.arange(len(chunk))
            fits = slots[-1] < len(self.cache)
            out = self.cache[slots[0] : slots[-1] + 1] if fits else None
            values = np.matmul(self.rows[chunk], self.rows.T, out=out)
            kernels.gaussian_kernel(values, self.squares[chunk], self.squares, self.gamma)
            kernels.add_rows(total, values, slots - slots[0], weights[start : start + _CHUNK_ROWS])
            if fits:
                self.slot[chunk] = slots
                self.n_cached += len(chunk)
        return total


def solve(
    kernel: LinearKernel | RBFKernel, signs: Array, C: Array, tol: float, max_steps: float
) -> tuple[Array, float, int]:
    """From each row's sign and cost: its coefficient, the intercept, and the steps taken.

    A coefficient is LIBSVM's sign * alpha, and a row's score is its sign less `K @ coefficients`.
    """
    low, high = np.minimum(C * signs, 0), np.maximum(C * signs, 0)
    coefficients, scores = np.zeros(len(signs)), signs.astype(np.float64)
    # All rows tie at first, so start from an even spread of each class.
    classes = np.flatnonzero(signs > 0), np.flatnonzero(signs < 0)
    working = np.concatenate([rows[:: 1 + 2 * len(rows) // _FIRST_SET] for rows in classes])
    gap, n_steps, smoothed = 2.0, 0, np.zeros(len(signs))
    for n_rounds in range(_MAX_ROUNDS):
        block, moved = kernel.block(working), coefficients[working]
        local = scores[working]
        median = np.sort(local)[len(local) // 2]
        local = (local - median).astype(block.dtype)  # a shift changes no step, and saves digits
        # An exact answer is wasted on a set that is still going to change much.
        local_tol = max(0.9 * tol, gap / 30)
        allowed = int(min(1000 * len(working) + 100_000, max_steps - n_steps))
        limits, buffers = (low[working], high[working]), np.empty((3, len(block)), block.dtype)
        taken = smo.optimise(block, local, moved, *limits, local_tol, allowed, buffers)
        n_steps += taken
        change = moved - coefficients[working]
        coefficients[working] = moved
        scores -= kernel.combine(working[change != 0], change[change != 0])

        # The boundary swings from round to round, and the worst rows of one swing are all alike.
        # Rows that offend on average move the solution further.
        smoothed = _SMOOTHING * smoothed + (1 - _SMOOTHING) * scores if n_rounds else scores.copy()
        worst, gap = smo.next_working_set(scores, coefficients, low, high, _WORST_ROWS)
        steady, _ = smo.next_working_set(smoothed, coefficients, low, high, _STEADY_ROWS)
        working = np.union1d(worst, steady)
        if not (math.isfinite(gap) and kernel.rounding(coefficients) <= _MAX_ROUNDING * tol):
            raise IllConditioned("rounding errors exceed the tolerance")
        if gap < tol:
            break
        if not taken:
            raise IllConditioned("no step is left to take")
    else:
        raise IllConditioned("no round is left")
    free = (low < coefficients) & (coefficients < high)
    bounds = scores[coefficients < high].max(), scores[coefficients > low].min()
    return coefficients, float(scores[free].mean() if free.any() else np.mean(bounds)), n_steps
