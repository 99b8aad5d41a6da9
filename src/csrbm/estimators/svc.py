"""A support vector classifier that gives LIBSVM's answer sooner."""

import copy
import math
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from csrbm.core.arrays import Array, Matrix, dense_rows, is_very_sparse, map_rows
from csrbm.core.svm import pairs
from csrbm.core.svm.dual import IllConditioned
from csrbm.core.svm.separability import is_separable
from csrbm.estimators import libsvm, threads
from csrbm.estimators.base import POSITIVE, Saveable

_DTYPES = (np.float64, np.float32)
_TALLY_CELLS = 2**21


def _read_only(array: Array) -> Array:
    """A derived attribute is a copy, so writing to it would change nothing."""
    array.flags.writeable = False
    return array


def _variance(X: Matrix) -> float:
    if is_very_sparse(X):  # so its mean is small beside its spread, and nothing cancels
        X = X.astype(np.float64)
        return X.multiply(X).mean() - X.mean() ** 2
    mean = map_rows(lambda rows: rows.mean(axis=1, dtype=np.float64), X).mean()
    return map_rows(lambda rows: np.square(rows - mean).mean(axis=1), X).mean()


@dataclass(eq=False, repr=False)
class WorkingSetSVC(ClassifierMixin, Saveable):
    """One-against-one C-SVM, as in scikit-learn's `SVC`, for many rows of dense features.

    It solves in the dtype of X. A problem that is too ill-conditioned for that is solved in
    float64 or, failing that, by LIBSVM. Many small classes go straight to LIBSVM, and so do wide
    rows in CSR form that are nearly all zeros. Their support vectors then stay sparse.

    Parameters
    ----------
    kernel : str, default="rbf"
        Or "linear".
    C : float, default=1.0
        The cost of a margin violation. Infinity allows none, and needs separable classes.
    gamma : float or str, default="auto"
        The RBF's scale: a number, "auto" (1 / n_features, LIBSVM's default) or "scale".
    tol : float, default=0.001
        The stopping tolerance, with LIBSVM's meaning.
    class_weight : dict or "balanced", default=None
        Factors on C by label. Under "balanced" each class counts equally.
    n_jobs : int, default=None
        Threads, each on its own pair of classes. None is 1, and -1 is every core.

    Attributes
    ----------
    classes_, support_, support_vectors_, n_support_, dual_coef_, intercept_ : array
        As in `SVC`.
    coef_ : array
        As in `SVC`, for the linear kernel only.
    n_iter_ : array
        The optimisation steps taken for each pair of classes.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from csrbm import WorkingSetSVC
    >>> X, y = load_digits(return_X_y=True)
    >>> WorkingSetSVC("linear").fit(X / 16, y).coef_.shape
    (45, 64)
    """

    kernel: str = "rbf"
    _: KW_ONLY
    C: float = 1.0
    gamma: float | str = "auto"
    tol: float = 1e-3
    class_weight: dict[Any, float] | str | None = None
    n_jobs: int | None = None

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "kernel": [StrOptions({"rbf", "linear"})],
        "C": [Interval(Real, 0, math.inf, closed="right")],
        "gamma": [POSITIVE, StrOptions({"auto", "scale"})],
        "tol": [POSITIVE],
        "class_weight": [dict, StrOptions({"balanced"}), None],
        "n_jobs": threads.N_JOBS,
    }

    def fit(self, X: Any, y: Any) -> Self:
        """Train from scratch. An error or an interruption leaves the model as it was."""
        fitted = copy.copy(self)
        with threads.one_blas_thread:
            fitted._fit(X, y)
        self.__dict__ = fitted.__dict__
        return self

    def _fit(self, X: Any, y: Any) -> None:
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=_DTYPES)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        n_classes = len(self.classes_)
        if n_classes < 2:
            raise ValueError("An SVM needs at least two classes, and y has one class")
        self._kernel, self._gamma = self.kernel, self._resolve_gamma(X)
        weights = compute_class_weight(self.class_weight, classes=self.classes_, y=y)
        if not ((weights > 0) & np.isfinite(weights)).all():
            raise ValueError(f"class_weight must be positive and finite, not {self.class_weight}")
        costs = float(self.C) * weights
        problem = pairs.Problem(labels, self.kernel, self._gamma, costs, float(self.tol))
        stays_sparse = libsvm.suits_sparse(X, problem)
        solution = libsvm.fit_sparse(X, problem) if stays_sparse else self._solve(X, problem)

        self.support_ = solution.support
        self.n_support_ = np.bincount(labels[self.support_], minlength=n_classes)
        self.support_vectors_ = X[self.support_] if stays_sparse else dense_rows(X, self.support_)
        self.n_iter_ = solution.n_steps.astype(np.int64)
        self._centre = solution.centre
        self._coefficients = solution.coefficients
        self._intercepts = np.zeros((n_classes, n_classes))
        self._intercepts[np.triu_indices(n_classes, 1)] = solution.intercepts

    def _resolve_gamma(self, X: Matrix) -> float:
        if self.gamma == "auto":
            return 1 / X.shape[1]
        if self.gamma != "scale":
            return float(self.gamma)
        with np.errstate(all="ignore"):
            variance = _variance(X)
            gamma = float(1 / (X.shape[1] * variance)) if variance else 1.0
        if not 0 < gamma < math.inf:
            raise ValueError(f'gamma="scale" cannot use a variance of {variance:g}: rescale X')
        return gamma

    def _solve(self, X: Matrix, problem: pairs.Problem) -> pairs.Solution:
        """By the quickest route that is precise enough."""
        is_hard_margin = math.isinf(self.C)
        if not is_hard_margin and libsvm.is_faster(X, len(self.classes_)):
            return libsvm.fit(X, problem)
        with suppress(IllConditioned):
            return pairs.fit(X, problem, threads.count(self.n_jobs))
        if is_hard_margin:
            self._check_separable(X, problem.labels)
        if X.dtype == np.float32:
            with suppress(IllConditioned):
                return pairs.fit(X.astype(np.float64), problem, threads.count(self.n_jobs))
        return libsvm.fit(X, problem)

    def _check_separable(self, X: Matrix, labels: Array) -> None:
        for first, second, index, signs in pairs.each_pair(labels):
            if not is_separable(dense_rows(X, index), signs, self.kernel):
                raise ValueError(
                    f"C=inf allows no errors, but the {self.kernel} kernel cannot separate the "
                    f"classes {self.classes_[first]} and {self.classes_[second]}. Use a finite C."
                )

    @property
    def _sign(self) -> int:
        """With two classes, `SVC` counts the second as positive. With more, each pair's first."""
        return -1 if len(self.classes_) == 2 else 1

    @property
    def dual_coef_(self) -> Array:
        """(n_classes - 1, n_support_vectors)"""
        check_is_fitted(self)
        return _read_only(self._sign * self._coefficients.T)

    @property
    def coef_(self) -> Array:
        """(n_pairs, n_features)"""
        check_is_fitted(self)
        if self._kernel != "linear":
            raise AttributeError("coef_ exists only after a fit with the linear kernel")
        return _read_only(self._sign * self._margins().weights)

    @property
    def intercept_(self) -> Array:
        """(n_pairs,)"""
        check_is_fitted(self)
        intercepts = self._sign * self._margins().intercepts
        if self._kernel == "linear":
            intercepts -= self.coef_ @ self._centre
        return _read_only(intercepts)

    def _margins(self) -> Any:
        intercepts = self._intercepts[np.triu_indices(len(self.classes_), 1)]
        fitted = self.support_vectors_, self.n_support_, self._coefficients, intercepts
        if not isinstance(self.support_vectors_, np.ndarray):
            gamma = None if self._kernel == "linear" else self._gamma
            return pairs.SparseMargins(*fitted, gamma)
        if self._kernel == "linear":
            return pairs.LinearMargins(*fitted, self._centre)
        return pairs.RBFMargins(*fitted, self._centre, gamma=self._gamma)

    def _tally(self, X: Any) -> Array:
        """Each class's votes and its summed margins: (n_samples, 2, n_classes)."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=_DTYPES)
        margins, n_classes = self._margins(), len(self.classes_)
        first, second = np.triu_indices(n_classes, 1)

        def tally(rows: Array) -> Array:
            by_pair = margins(rows)
            table = np.zeros((len(by_pair), 2, n_classes, n_classes))
            wins, leads = table[:, 0], table[:, 1]  # of one class over another
            wins[:, first, second], wins[:, second, first] = by_pair > 0, by_pair <= 0
            leads[:, first, second], leads[:, second, first] = by_pair, -by_pair
            return table.sum(axis=3)

        with threads.one_blas_thread:
            return map_rows(
                tally,
                X,
                n_threads=threads.count(self.n_jobs),
                takes_csr=isinstance(margins, pairs.SparseMargins),
                chunk_rows=min(256, _TALLY_CELLS // n_classes**2 + 1),
            )

    def predict(self, X: Any) -> Array:
        """The class with most votes. A tie goes to the first, as in LIBSVM."""
        winners = self._tally(X)[:, 0].argmax(axis=1)
        return self.classes_[winners]

    def decision_function(self, X: Any) -> Array:
        """As `SVC`'s: the margin for two classes, else votes plus a tie-breaking fraction."""
        votes, margins = self._tally(X).transpose(1, 0, 2)
        if len(self.classes_) == 2:
            return margins[:, 1]
        return votes + margins / (3 * (np.abs(margins) + 1))
