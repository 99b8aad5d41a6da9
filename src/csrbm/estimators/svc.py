"""A support vector classifier that gives LIBSVM's answer sooner."""

import warnings
from itertools import combinations
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from csrbm.core import svm
from csrbm.core.arrays import Array, column_means, dense_rows, map_rows
from csrbm.estimators.base import POSITIVE, Saveable


class WorkingSetSVC(ClassifierMixin, Saveable):
    """One-against-one C-SVM, as in scikit-learn's `SVC`, for many rows of dense features.

    Parameters
    ----------
    kernel : "rbf" or "linear".
    C : the cost of a margin violation.
    gamma : the RBF's scale: a number, "auto" (1 / n_features, LIBSVM's default) or "scale".
    tol : the stopping tolerance, with LIBSVM's meaning.

    Attributes
    ----------
    classes_, support_, support_vectors_, n_support_ : as in `SVC`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "kernel": [StrOptions({"rbf", "linear"})],
        "C": [POSITIVE],
        "gamma": [POSITIVE, StrOptions({"auto", "scale"})],
        "tol": [POSITIVE],
    }

    def __init__(
        self, kernel: str = "rbf", *, C: float = 1.0, gamma: float | str = "auto", tol: float = 1e-3
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.tol = tol

    def fit(self, X: Any, y: Any) -> Self:
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=(np.float64, np.float32))
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise ValueError("An SVM needs at least two classes, and y has one class")
        members = [np.flatnonzero(labels == label) for label in range(len(classes))]
        # Centring changes neither kernel's solution, and spares float32 much cancellation.
        self._centre = column_means(X)
        self._gamma = self._resolve_gamma(X)
        cache = svm.RBFKernel.new_cache(len(labels), X.dtype)

        # As in LIBSVM: a row's coefficient against each of the other classes.
        coefficients = np.zeros((len(labels), len(classes) - 1))
        self._intercepts = np.zeros((len(classes), len(classes)))
        for first, second in combinations(range(len(classes)), 2):
            index = np.concatenate([members[first], members[second]])
            rows = dense_rows(X, index)
            rows -= self._centre
            signs = np.where(labels[index] == first, 1.0, -1.0)
            kernel = (
                svm.LinearKernel(rows)
                if self.kernel == "linear"
                else svm.RBFKernel(rows, self._gamma, cache)
            )
            solution, intercept, converged = svm.solve(kernel, signs, self.C, self.tol)
            if not converged:
                message = "The SVM did not converge. Scale the features, or lower C."
                warnings.warn(message, ConvergenceWarning, stacklevel=2)
            coefficients[index, np.where(signs > 0, second - 1, first)] = solution
            self._intercepts[first, second] = intercept

        supports = [rows[coefficients[rows].any(axis=1)] for rows in members]
        self.classes_ = classes
        self.support_ = np.concatenate(supports)
        self.n_support_ = np.array([len(rows) for rows in supports])
        self.support_vectors_ = dense_rows(X, self.support_)
        self._coefficients = coefficients[self.support_]
        return self

    def _resolve_gamma(self, X: Any) -> float:
        if self.gamma == "scale":
            mean = self._centre.mean(dtype=np.float64)
            variance = map_rows(lambda rows: np.square(rows - mean).mean(axis=1), X).mean()
            return float(1 / (X.shape[1] * variance)) if variance else 1.0
        return 1 / X.shape[1] if self.gamma == "auto" else float(self.gamma)

    def _tally(self, X: Any) -> Array:
        """Each class's votes and its summed margins: (n_samples, 2, n_classes)."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, accept_sparse="csr", dtype=self._centre.dtype)
        borders = np.cumsum(self.n_support_)[:-1]
        vectors = np.split(self.support_vectors_ - self._centre, borders)
        weights = np.split(self._coefficients, borders)
        if self.kernel == "linear":
            weights = [rows.T @ weight for rows, weight in zip(vectors, weights, strict=True)]
        squares = [svm.squares(rows) for rows in vectors]
        first, second = np.triu_indices(len(self.classes_), 1)

        def share(rows: Array, label: int) -> Array:
            if self.kernel == "rbf":
                rows = svm.rbf(rows, vectors[label], self._gamma, squares[label])
            return rows @ weights[label]

        def tally(rows: Array) -> Array:
            rows = rows - self._centre
            shares = np.stack([share(rows, label) for label in range(len(vectors))], axis=1)
            pairs = shares[:, first, second - 1] + shares[:, second, first]
            pairs += self._intercepts[first, second]
            table = np.zeros((len(rows), 2, len(vectors), len(vectors)))
            table[:, 0, first, second], table[:, 0, second, first] = pairs > 0, pairs <= 0
            table[:, 1, first, second], table[:, 1, second, first] = pairs, -pairs
            return table.sum(axis=3)

        return map_rows(tally, X)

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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
