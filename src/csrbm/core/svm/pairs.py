"""One SVM for each pair of classes: their fit, and their margins on new rows.

Pairs stand in LIBSVM's order, (0, 1), (0, 2), ..., and a positive margin favours a pair's first
class.
"""

import math
import threading
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist, squareform

from csrbm.core.arrays import Array, Matrix, column_means, dense_rows, map_in_threads
from csrbm.core.svm import dual

# The estimated rounding error in a margin beyond which a row is computed again, exactly.
_MAX_MARGIN_ROUNDING = 5e-3
# `dual.rbf` cuts its exponent off at -69, which only a margin this near to zero can show.
_LOWEST_EXPONENT, _TINY_MARGIN = -69, 1e-20


class Problem(NamedTuple):
    labels: Array  # (rows,): 0, 1, ...
    kernel: str
    gamma: float
    costs: Array  # (classes,): each one's C
    tol: float


class Solution(NamedTuple):
    centre: Array  # (features,): the origin of the intercepts, in the dtype to compute in
    support: Array  # the support vectors' row numbers, grouped by class
    coefficients: Array  # (vectors, classes - 1): a vector's coefficient against each other class
    intercepts: Array  # (pairs,)
    n_steps: Array  # (pairs,)


def each_pair(labels: Array) -> Iterator[tuple[int, int, Array, Array]]:
    """For labels 0, 1, ...: the two classes, the indices of their rows, and those rows' signs."""
    members = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    for first, second in combinations(range(len(members)), 2):
        index = np.concatenate([members[first], members[second]])
        yield first, second, index, np.where(labels[index] == first, 1.0, -1.0)


def fit(X: Matrix, problem: Problem, n_threads: int = 1) -> Solution:
    """Solve in the dtype of X, or raise `dual.IllConditioned`."""
    labels, costs = problem.labels, problem.costs
    with np.errstate(all="ignore"):
        # Centring changes neither kernel's solution, and spares float32 much cancellation.
        centre = column_means(X)
    is_scaled_and_bounded = np.isfinite(costs).all() and X.min() >= 0 and X.max() <= 1
    coefficients = np.zeros((len(labels), labels.max()))
    this_thread = threading.local()

    def solve(pair: tuple[int, int, Array, Array]) -> tuple[float, int]:
        first, second, index, signs = pair
        if not hasattr(this_thread, "cache"):
            this_thread.cache = dual.RBFKernel.new_cache(len(labels), X.dtype)
        # Badly scaled features need millions of steps, and an infinite C may need them for ever.
        max_steps = math.inf if is_scaled_and_bounded else len(index) * max(100, len(index) // 10)
        with np.errstate(all="ignore"):  # the solver notices an overflow by itself
            rows = dense_rows(X, index)
            rows -= centre
            kernel: dual.LinearKernel | dual.RBFKernel
            if problem.kernel == "linear":
                kernel = dual.LinearKernel(rows)
            else:
                kernel = dual.RBFKernel(rows, problem.gamma, this_thread.cache)
            C = costs[labels[index]]
            solution, intercept, n_steps = dual.solve(kernel, signs, C, problem.tol, max_steps)
        # A row has a column for each class but its own.
        coefficients[index, np.where(signs > 0, second - 1, first)] = solution
        return intercept, n_steps

    intercepts, n_steps = zip(*map_in_threads(solve, each_pair(labels), n_threads), strict=True)
    support = np.flatnonzero(coefficients.any(axis=1))
    support = support[np.argsort(labels[support], kind="stable")]
    return Solution(centre, support, coefficients[support], np.array(intercepts), np.array(n_steps))


class Margins:
    """The decision values of fitted pairs. The support vectors are grouped by class."""

    def __init__(
        self, vectors: Array, counts: Array, coefficients: Array, intercepts: Array, centre: Array
    ) -> None:
        self.vectors, self.intercepts, self.centre = vectors, intercepts, centre
        self.borders = np.cumsum(counts)[:-1]
        self.first, self.second = np.triu_indices(len(counts), 1)
        self.coefficients = np.split(np.ascontiguousarray(coefficients), self.borders)
        self.centred = np.split(vectors - centre, self.borders)
        self.eps = float(np.finfo(centre.dtype).eps)

    def __call__(self, rows: Array) -> Array:
        """(rows, pairs), in the centre's dtype wherever that is precise enough."""
        with np.errstate(all="ignore"):  # rows that overflow are computed again
            centred = rows.astype(self.centre.dtype, copy=False) - self.centre
            squares = dual.squares(centred).astype(np.float64)
            if rows.itemsize > self.centre.itemsize:  # the cast rounds too
                squares = np.maximum(squares, dual.squares(rows))
            margins = self._by_pair(self._quick_sums(centred)) + self.intercepts
            inexact = ~self._is_precise(squares, margins)
        if inexact.any():
            class_sums = self._exact_sums(rows[inexact].astype(np.float64))
            margins[inexact] = self._by_pair(class_sums) + self.intercepts
        return margins

    def _by_pair(self, class_sums: list[Array]) -> Array:
        """Add up what each pair's two classes contribute. Each sum is (rows, classes - 1)."""
        stacked = np.stack(class_sums, axis=1)
        return stacked[:, self.first, self.second - 1] + stacked[:, self.second, self.first]

    def _quick_sums(self, centred: Array) -> list[Array]:
        raise NotImplementedError

    def _exact_sums(self, rows: Array) -> list[Array]:
        raise NotImplementedError

    def _is_precise(self, squares: Array, margins: Array) -> Array:
        """Which quick margins can stand, given the squared lengths of their rows."""
        raise NotImplementedError


class LinearMargins(Margins):
    def __init__(self, *parts: Array) -> None:
        super().__init__(*parts)
        groups = zip(self.centred, self.coefficients, strict=True)
        self.class_weights = [vectors.T @ coefficients for vectors, coefficients in groups]
        self.weights = self._by_pair(self.class_weights).T  # (pairs, features)
        self.longest_weights = np.linalg.norm(self.weights, axis=1).max()

    def _quick_sums(self, centred: Array) -> list[Array]:
        return [centred @ weights for weights in self.class_weights]

    def _exact_sums(self, rows: Array) -> list[Array]:
        return self._quick_sums(rows - self.centre)

    def _is_precise(self, squares: Array, margins: Array) -> Array:
        return self.eps * np.sqrt(squares) * self.longest_weights <= _MAX_MARGIN_ROUNDING


class RBFMargins(Margins):
    def __init__(self, *parts: Array, gamma: float) -> None:
        super().__init__(*parts)
        self.gamma = gamma
        self.squares = [dual.squares(vectors) for vectors in self.centred]
        self.longest_square = np.concatenate(self.squares).max(initial=0)
        summed = [np.square(group).sum(axis=0, keepdims=True) for group in self.coefficients]
        self.weight = max(math.sqrt(self._by_pair(summed).max()), 1)

    def _quick_sums(self, centred: Array) -> list[Array]:
        groups = zip(self.centred, self.squares, self.coefficients, strict=True)
        return [
            dual.rbf(centred, vectors, self.gamma, squares) @ coefficients
            for vectors, squares, coefficients in groups
        ]

    def _exact_sums(self, rows: Array) -> list[Array]:
        with np.errstate(over="ignore", under="ignore"):
            values = np.exp(-self.gamma * cdist(rows, self.vectors, "sqeuclidean"))
        groups = zip(np.split(values, self.borders, axis=1), self.coefficients, strict=True)
        return [part @ coefficients for part, coefficients in groups]

    def _is_precise(self, squares: Array, margins: Array) -> Array:
        # Only a support vector near the row counts, and it is about as long as the row.
        rounding = self.eps * self.gamma * squares * self.weight
        is_never_cut = -2 * self.gamma * (squares + self.longest_square) > _LOWEST_EXPONENT
        is_decided = (np.abs(margins) > _TINY_MARGIN).all(axis=1)
        return (rounding <= _MAX_MARGIN_ROUNDING) & (is_never_cut | is_decided)


class SparseMargins:
    """`Margins` for support vectors in CSR form: in float64, and not centred."""

    def __init__(
        self,
        vectors: Matrix,
        counts: Array,
        coefficients: Array,
        intercepts: Array,
        gamma: float | None,
    ) -> None:
        """`gamma` is None for the linear kernel."""
        self.vectors, self.intercepts, self.gamma = vectors.astype(np.float64), intercepts, gamma
        self.squares = np.asarray(self.vectors.multiply(self.vectors).sum(axis=1)).ravel()
        pair_of = squareform(np.arange(len(intercepts)))  # (classes, classes)
        own_pairs = [np.delete(row, label) for label, row in enumerate(pair_of)]
        columns = np.repeat(own_pairs, counts, axis=0).ravel()
        starts = np.arange(len(coefficients) + 1) * (len(counts) - 1)
        # Each vector's coefficient in each pair that holds its class: (vectors, pairs).
        shape = len(coefficients), len(intercepts)
        self.by_pair = sparse.csr_array((coefficients.ravel(), columns, starts), shape)

    @property
    def weights(self) -> Array:
        return (self.by_pair.T @ self.vectors).toarray()

    def __call__(self, rows: Matrix) -> Array:
        rows = sparse.csr_array(rows, dtype=np.float64)
        values = (self.vectors @ rows.T).toarray()
        if self.gamma is not None:
            distances = self.squares[:, None] + rows.multiply(rows).sum(axis=1) - 2 * values
            values = np.exp(-self.gamma * distances.clip(min=0))
        return (self.by_pair.T @ values).T + self.intercepts
