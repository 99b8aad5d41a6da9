"""The SOM's distances against their definition, in float64."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from csrbm import SOM
from csrbm.core.training import som

pytestmark = pytest.mark.filterwarnings("error")

CHANGES = {
    "offset": lambda X: X + 1e4,
    "narrow": lambda X: 0.5 + 1e-4 * X,
    "two-valued column": lambda X: np.column_stack([X, 1e4 * (np.arange(len(X)) % 2)]),
    "outlier": lambda X: np.vstack([X, [1e25, 0, 0]]),
    "tiny": lambda X: 1e-25 * X,
    "huge": lambda X: 1e25 * X,
}


def true_distances(rows, units):
    return np.linalg.norm(rows[:, None].astype(np.float64) - units, axis=2)


@pytest.mark.parametrize("change", CHANGES)
def test_distances_do_not_cancel(rng, change):
    X = CHANGES[change](rng.random((60, 3))).astype(np.float32)
    assert_allclose(som.distances(X, X[-10:]), true_distances(X, X[-10:]), rtol=1e-3)


def test_float64_distances_do_not_cancel(rng):
    X = 1e9 + rng.random((60, 3))
    assert_allclose(som.distances(X, X[:10]), true_distances(X, X[:10]), rtol=1e-6)


@pytest.mark.parametrize("change", ["offset", "narrow", "tiny", "huge"])
def test_float32_learns_as_good_a_map_as_float64(rng, change):
    X = CHANGES[change](rng.random((500, 3))).astype(np.float32)
    single, double = (
        SOM(16, learning_rate=0.1, random_state=0).fit(X.astype(dtype))
        for dtype in (np.float32, np.float64)
    )
    errors = [true_distances(X, m.components_).min(axis=1).mean() for m in (single, double)]
    assert_allclose(*errors, rtol=0.05)
    assert_allclose(*(m.history_[-1]["reconstruction_error"] for m in (single, double)), rtol=0.1)


def test_features_of_rows_far_outside_the_map(rng):
    model = SOM(9, random_state=0).fit(rng.random((200, 3), np.float32))
    far = np.float32([[1e4, 0, 0], [0, -1e8, 1e8], [0.5, 0.5, 0.5]])
    gaps = true_distances(far, model.components_)
    expected = np.maximum(gaps.mean(axis=1, keepdims=True) - gaps, 0)
    assert_allclose(model.transform(far), expected, atol=1e-5)


def test_images_need_only_the_matrix_product(monkeypatch, digits):
    model = SOM(16, n_iter=2, random_state=0).fit(digits[0])
    monkeypatch.delattr(som, "cdist")
    assert model.transform(digits[0]).dtype == np.float32
