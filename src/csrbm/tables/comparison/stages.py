"""What a row passes through on its way to a class. Each stage is plain arrays, once fitted."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit
from scipy.stats import mode
from sklearn.decomposition import NMF, PCA, non_negative_factorization
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from csrbm.core.arrays import Array, dense_rows, map_rows
from csrbm.core.svm.pairs import RBFMargins
from csrbm.data.raw import DataError
from csrbm.estimators.rbm import RBM
from csrbm.estimators.svc import WorkingSetSVC

_NMF_SWEEPS = 30


@dataclass
class Scaling:
    """Fills missing values with the training rows' median, and maps their range to [0, 1]."""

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
    """With no tolerance, every row gets the same number of sweeps."""
    loadings, _, _ = non_negative_factorization(
        X, H=components, n_components=len(components), update_H=False, tol=0, max_iter=_NMF_SWEEPS
    )
    return loadings


class RowwiseNMF(NMF):
    """An NMF that transforms each row independently. Plain NMF stops by the whole batch."""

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
    def identity(cls) -> Self:
        return cls("identity", np.empty(0), np.empty(0))

    @classmethod
    def of(cls, model: Any, X: Array) -> Self | None:
        """The model as plain arrays, or None if those would not give its features of X."""
        if isinstance(model, RBM):
            plain = cls("logistic", model.components_, model.intercept_hidden_)
        elif isinstance(model, PCA):
            plain = cls("linear", model.components_, -model.components_ @ model.mean_)
        elif isinstance(model, RowwiseNMF):
            plain = cls("nmf", model.components_, np.empty(0))
        elif isinstance(model, FunctionTransformer) and model.func is None:
            plain = cls.identity()
        else:
            return None
        ours, theirs = plain.transform(X), features_of(model, X)
        is_same = ours.shape == theirs.shape and np.allclose(ours, theirs, atol=1e-3)
        return plain if is_same else None

    def transform(self, X: Array) -> Array:
        if self.kind == "identity":
            return X
        if self.kind == "nmf":
            return _loadings(X, self.components)
        projected = X @ self.components.T + self.bias
        return expit(projected) if self.kind == "logistic" else projected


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
        return cls(
            classes=svm.classes_,
            mean=scaler.mean_,
            spread=scaler.scale_,
            vectors=svm.support_vectors_,
            n_vectors=svm.n_support_,
            coefficients=sign * svm.dual_coef_,
            intercepts=sign * svm.intercept_,
        )

    def predict(self, X: Array) -> Array:
        if len(self.classes) == 1:
            return np.repeat(self.classes, len(X))
        solution = self.vectors, self.n_vectors, self.coefficients.T, self.intercepts
        margins = RBFMargins(*solution, np.zeros(len(self.mean)), gamma=1 / len(self.mean))
        first, second = np.triu_indices(len(self.classes), 1)

        def winners(rows: Array) -> Array:
            votes = np.where(margins((rows - self.mean) / self.spread) > 0, first, second)
            return mode(votes, axis=1).mode

        return self.classes[map_rows(winners, X, chunk_rows=min(256, 2**21 // len(first) + 1))]
