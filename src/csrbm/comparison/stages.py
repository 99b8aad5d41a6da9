"""What a row passes through on its way to a class. Each stage is plain arrays, once fitted."""

import warnings
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.decomposition import NMF, PCA, non_negative_factorization
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from csrbm.core.arrays import Array, dense_rows, map_rows
from csrbm.data.raw import DataError
from csrbm.estimators.rbm import RBM
from csrbm.estimators.svc import WorkingSetSVC

_NMF_SWEEPS = 30


@dataclass
class Scaling:
    """Fills gaps with the training rows' median, and maps their range to [0, 1]."""

    is_used: Array
    median: Array
    low: Array
    span: Array

    @classmethod
    def fit(cls, values: Array) -> Self:
        """Pictures share one range. Other columns have one each, and must vary to be used."""
        rows, is_image = values.reshape(len(values), -1), values.ndim == 3
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # of a column with no value
            low, high = np.nanmin(rows, axis=0).astype(float), np.nanmax(rows, axis=0).astype(float)
            median = np.array([np.nanmedian(column) for column in rows.T], float)
        if is_image:
            low[:], high[:] = np.nanmin(low), np.nanmax(high)
        # A category that only test rows have must not even change the model's size.
        if not (is_used := high > low).any():
            raise DataError("No column varies among a fold's training rows")
        median = np.where(np.isnan(median), low, median)
        return cls(is_used, median[is_used], low[is_used], (high - low)[is_used])

    def transform(self, values: Array) -> Array:
        def scale(rows: Array) -> Array:
            used = rows[:, self.is_used]
            filled = np.where(np.isnan(used), self.median, used)
            return ((filled - self.low) / self.span).clip(0, 1).astype(np.float32)

        return np.ascontiguousarray(map_rows(scale, values.reshape(len(values), -1)))


def _loadings(X: Array, components: Array) -> Array:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        return non_negative_factorization(
            X,
            H=components,
            n_components=len(components),
            update_H=False,
            tol=0,
            max_iter=_NMF_SWEEPS,
        )[0]


class RowwiseNMF(NMF):
    """NMF stops when a whole batch has converged, which makes a row depend on the others."""

    def transform(self, X: Array) -> Array:
        return _loadings(X, self.components_)


def features_of(transformer: Any, X: Array) -> Array:
    found = transformer.transform(X)
    return dense_rows(found.tocsr() if hasattr(found, "tocsr") else np.asarray(found), slice(None))


@dataclass
class Features:
    """What a fitted built-in method computes. An RBM's penalty has no part in that."""

    kind: str  # "identity", "linear", "logistic" or "nmf"
    components: Array
    bias: Array

    @classmethod
    def of(cls, model: Any, X: Array) -> Self | None:
        """None if it is no such method, or does not do just that to the rows X."""
        if isinstance(model, RBM):
            plain = cls("logistic", model.components_, model.intercept_hidden_)
        elif isinstance(model, PCA):
            plain = cls("linear", model.components_, -model.components_ @ model.mean_)
        elif isinstance(model, RowwiseNMF):
            plain = cls("nmf", model.components_, np.empty(0))
        elif isinstance(model, FunctionTransformer) and model.func is None:
            plain = cls("identity", np.empty(0), np.empty(0))
        else:
            return None
        ours, theirs = plain.transform(X), features_of(model, X)
        return (
            plain if ours.shape == theirs.shape and np.allclose(ours, theirs, atol=1e-3) else None
        )

    def transform(self, X: Array) -> Array:
        if self.kind == "identity":
            return X
        if self.kind == "nmf":
            return _loadings(X, self.components)
        projected = X @ self.components.T + self.bias
        return {"linear": projected, "logistic": expit(projected)}[self.kind]


@dataclass
class Classifier:
    """An RBF SVM on standardised features, one class against another, in LIBSVM's layout."""

    classes: Array
    mean: Array
    spread: Array
    vectors: Array
    n_vectors: Array  # of each class
    coefficients: Array  # (classes - 1, vectors)
    intercepts: Array  # a positive margin favours a pair's first class

    @classmethod
    def always(cls, guess: int) -> Self:
        return cls(np.array([guess]), *[np.empty(0)] * 6)

    @classmethod
    def fit(cls, X: Array, y: Array, C: float, is_weighted: bool) -> Self:
        """If weighted, each class counts equally."""
        if np.ptp(y) == 0:
            return cls.always(y[0])
        scaler = StandardScaler().fit(X)
        svm = WorkingSetSVC(C=C, gamma="auto", class_weight="balanced" if is_weighted else None)
        svm.fit(scaler.transform(X), y)
        sign = -1 if len(svm.classes_) == 2 else 1  # scikit-learn's flip for two classes
        solution = (
            svm.support_vectors_,
            svm.n_support_,
            sign * svm.dual_coef_,
            sign * svm.intercept_,
        )
        return cls(svm.classes_, scaler.mean_, scaler.scale_, *solution)

    def predict(self, X: Array) -> Array:
        if len(self.classes) == 1:
            return np.repeat(self.classes, len(X))
        vectors, borders = self.vectors.astype(float), np.cumsum(self.n_vectors)[:-1]
        coefficients = np.split(self.coefficients, borders, axis=1)
        first, second = np.array(list(combinations(range(len(self.classes)), 2))).T

        def winners(rows: Array) -> Array:
            kernel = rbf_kernel((rows - self.mean) / self.spread, vectors, gamma=1 / len(self.mean))
            by_class = zip(np.split(kernel, borders, axis=1), coefficients, strict=True)
            shares = np.stack([values @ weights.T for values, weights in by_class], axis=1)
            margins = shares[:, first, second - 1] + shares[:, second, first] + self.intercepts
            votes = np.where(margins > 0, first, second)
            return np.array([np.bincount(row).argmax() for row in votes])

        return self.classes[map_rows(winners, X, chunk_rows=min(256, 2**21 // len(first) + 1))]
