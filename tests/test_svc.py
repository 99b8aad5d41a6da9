"""WorkingSetSVC against LIBSVM."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

from csrbm import WorkingSetSVC
from csrbm.core import svm

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "settings",
    [
        {"kernel": "linear"},
        {"gamma": "auto"},
        {"gamma": "scale", "C": 10},
        {"gamma": 0.5, "C": 0.1},
    ],
)
def test_ten_classes(digits, dtype, settings):
    X, y = digits[0].astype(dtype), np.array(list("jihgfedcba"))[digits[1]]
    ours, theirs = (kind(**settings).fit(X[::2], y[::2]) for kind in (WorkingSetSVC, SVC))
    assert (ours.predict(X) == theirs.predict(X)).mean() >= 0.999
    assert np.median(np.abs(ours.decision_function(X) - theirs.decision_function(X))) < 1e-3
    assert len(set(ours.support_) ^ set(theirs.support_)) < 0.02 * len(theirs.support_)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("cache_bytes", [svm._CACHE_BYTES, 5_000_000])
def test_overlapping_classes_that_need_many_rounds(monkeypatch, rng, kernel, cache_bytes):
    monkeypatch.setattr(svm, "_CACHE_BYTES", cache_bytes)
    y = rng.random(3000) < 0.3
    X = (rng.normal(size=(3000, 5)) + 0.7 * y[:, None]).astype(np.float32)
    ours, theirs = (kind(kernel=kernel, gamma="auto").fit(X, y) for kind in (WorkingSetSVC, SVC))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.01)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("spread", [0, 1e-6])
def test_collapsed_features(rng, kernel, spread):
    X, y = (0.01 + spread * rng.random((4000, 8))).astype(np.float32), np.arange(4000) % 7 % 3
    ours = WorkingSetSVC(kernel).fit(X, y)
    assert len(ours.support_) > 3000
    assert_array_equal(
        ours.predict(X[:50]), SVC(kernel=kernel, gamma="auto").fit(X, y).predict(X[:50])
    )


def test_nearly_equal_rows_do_not_cycle(rng):
    """Saturated units give rows whose differences float32 kernels cannot resolve."""
    codes = rng.random((4000, 8)) < 0.5
    X = np.abs(codes - 1e-4 * rng.random(codes.shape)).astype(np.float32)
    y = codes[:, :3].sum(axis=1) + rng.normal(size=4000) > 1.5
    ours, theirs = WorkingSetSVC("linear").fit(X, y), SVC(kernel="linear").fit(X, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=0.02)
