"""LIBSVM itself, for the problems on which it is faster or surer than the working-set solver."""

import math
import warnings

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from csrbm.core.arrays import Array, Matrix, dense_rows, is_very_sparse
from csrbm.core.svm.pairs import Problem, Solution

# LIBSVM does not centre, so it loses its digits on a column this many spreads from zero.
_FAR_OFFSET = 30
# Barely separable classes would otherwise keep an infinite C busy for ever.
_MAX_HARD_MARGIN_STEPS = 10**7
# The exact kernel of this many rows takes 800 MB.
_MAX_EXACT_ROWS = 10_000
_FEW_CLASSES, _SMALL_PAIR_WORK, _MIN_SPARSE_COLUMNS = 10, 1e6, 2000


def _distances_cancel(rows: Array, gamma: float, tol: float) -> bool:
    """LIBSVM forms distances from dot products. One far row is harmless, but two are not."""
    with np.errstate(over="ignore"):
        second_longest = np.sort(np.square(rows).sum(axis=1))[-2]
        return bool(np.finfo(float).eps * gamma * second_longest > tol / 10)


def _far_offsets(rows: Array) -> Array:
    """Each column's median where that dwarfs its spread, else 0. An outlier moves neither."""
    medians = np.median(rows, axis=0)
    spreads = np.quantile(np.abs(rows - medians), 0.75, axis=0, method="lower")
    return np.where(np.abs(medians) / _FAR_OFFSET > spreads, medians, 0)


def is_faster(X: Matrix, n_classes: int) -> bool:
    """Our solver has a fixed cost for each pair of classes, which small pairs do not repay."""
    pair_rows = 2 * X.shape[0] / n_classes
    return n_classes > _FEW_CLASSES and pair_rows**2 * (X.shape[1] + 20) < _SMALL_PAIR_WORK


def suits_sparse(X: Matrix, problem: Problem) -> bool:
    """Whether X is too wide and sparse to make dense, and needs none of `fit`'s care."""
    if not is_very_sparse(X) or X.shape[1] < _MIN_SPARSE_COLUMNS or np.isinf(problem.costs).any():
        return False
    largest_square = np.square(np.abs(X.data).max(initial=0), dtype=float)
    most_nonzeros = np.diff(X.indptr).max()
    rounding = np.finfo(float).eps * max(problem.gamma, 1) * most_nonzeros * largest_square
    return X.indices.dtype == np.int32 and rounding <= problem.tol / 10  # LIBSVM takes no int64


def _model(problem: Problem) -> SVC:
    C = float(problem.costs.max())
    return SVC(
        kernel=problem.kernel,
        gamma=problem.gamma,
        C=C,
        tol=problem.tol,
        class_weight=None if problem.costs.min() == C else dict(enumerate(problem.costs / C)),
        max_iter=_MAX_HARD_MARGIN_STEPS if math.isinf(C) else -1,
        random_state=0,  # unused, but without one SVC would draw from NumPy's global generator
    )


def _solution(model: SVC, centre: Array) -> Solution:
    sign = -1 if len(model.classes_) == 2 else 1  # SVC flips LIBSVM's signs for two classes
    # With many classes these are most of the memory, so they are not copied.
    coefficients = dense_rows(model.dual_coef_, slice(None)).T
    coefficients *= sign
    support = model.support_.astype(np.intp)
    return Solution(centre, support, coefficients, sign * model.intercept_, model.n_iter_)


def fit(X: Matrix, problem: Problem) -> Solution:
    rows = dense_rows(X, slice(None)).astype(np.float64)
    centre = _far_offsets(rows)
    rows -= centre
    model = _model(problem)
    inputs = rows
    if problem.kernel == "rbf" and _distances_cancel(rows, problem.gamma, problem.tol):
        if len(rows) <= _MAX_EXACT_ROWS:
            inputs = cdist(rows, rows, "sqeuclidean")
            np.exp(np.multiply(inputs, -problem.gamma, out=inputs), out=inputs)
            model.set_params(kernel="precomputed")
        else:
            message = "Some rows lie so far out that the RBF kernel loses its digits. Scale X."
            warnings.warn(message, RuntimeWarning, stacklevel=2)
    return _solution(model.fit(inputs, problem.labels), centre)


def fit_sparse(X: Matrix, problem: Problem) -> Solution:
    """For rows that pass `suits_sparse`."""
    return _solution(_model(problem).fit(X, problem.labels), np.zeros(X.shape[1]))
