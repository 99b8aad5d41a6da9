"""Training's 16-bit copies of the weights."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import csrbm
from csrbm import Competitive, SquaredError
from csrbm.core import kernels
from csrbm.core.kernels import Batch, Packed, Term, fixed_point, products

needs_rounding = pytest.mark.skipif(not fixed_point.is_supported(), reason="needs AVX2")
SHAPE = 261, 135  # large enough to be rounded, and no multiple of a strip
# Rounding depends on these settings, whatever the defaults would choose for the data.
PLAIN = {"learning_rate": 0.01, "batch_size": 100, "sample_visible": True, "centered": False}
RBM = partial(csrbm.RBM, **PLAIN)


def sparse_rows(rng, n_rows, n_columns, dtype=np.float32):
    shape = n_rows, n_columns
    return (rng.random(shape) * (rng.random(shape) < 0.3)).astype(dtype)


@needs_rounding
@pytest.mark.parametrize("size", [0.01, 1, 15.9])
@pytest.mark.parametrize("gain", [1, -1e-6])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rounded_products_are_close(rng, size, gain, dtype):
    weights = rng.uniform(-size, size, SHAPE).astype(dtype)
    packed = Packed(weights, may_round=True)
    assert packed.is_rounded
    for transposed, matrix in ((False, weights), (True, weights.T)):
        x = gain * sparse_rows(rng, 21, len(matrix), dtype)
        error = kernels.product(Batch(x), packed, transposed) - x @ matrix
        assert 0 < np.abs(error).max() < abs(gain) * max(size, 0.1) / 100


@needs_rounding
@pytest.mark.parametrize("weight", [1, -0.99999, 15.999, -15.999, 16, 1e6])
def test_sums_of_the_largest_weights_never_wrap(weight):
    packed = Packed(np.full(SHAPE, weight, np.float32), may_round=True)
    assert packed.is_rounded == (abs(weight) < 16)
    found = kernels.product(Batch(np.ones((8, SHAPE[0]), np.float32)), packed)
    assert_allclose(found, weight * SHAPE[0], rtol=1e-3)


@needs_rounding
def test_the_copies_follow_weights_that_grow_and_shrink(rng):
    weights, step = np.zeros((2, *SHAPE), np.float32)
    packed, x = Packed(weights, may_round=True), np.zeros((8, SHAPE[0]), np.float32)
    x[:, -1] = 1
    for target in (0.5, 9, 4000, 2):
        signal = np.full((8, SHAPE[1]), target - weights[-1, 0], np.float32)
        kernels.ascend(packed, step, [Term(Batch(x), signal, 1 / 8)], 1, 0, 0)
        assert packed.is_rounded == (target < 16)
        assert_allclose(kernels.product(Batch(x), packed), target, rtol=1e-3)


@needs_rounding
def test_a_push_far_below_the_signals_unit_still_counts():
    """As the cross-entropy penalty's does on saturated units."""
    weights, step = np.zeros((2, *SHAPE), np.float32)
    x = np.zeros((100, SHAPE[0]), np.float32)
    x[:, 0] = 1
    q = np.ones((100, SHAPE[1]), np.float32)
    terms = [Term(Batch(x), q - np.float32(3e-4), 0.01), Term(Batch(x), q, -0.01)]
    kernels.ascend(Packed(weights, may_round=True), step, terms, 1, 0, 0)
    assert_allclose(weights[0], -3e-4, rtol=0.15)


OPTIONS = [
    {},
    {"gibbs_steps": 3, "weight_decay": 0.1},
    {"persistent": True},
    {"dropout": 0.3},
    {"persistent": True, "gibbs_steps": 2, "sample_visible": False},
    {"centered": True, "penalty": SquaredError()},
    {"penalty": Competitive("cosine_log")},
]


@needs_rounding
@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("kind", ["sparse", "inverted", "dense float64"])
def test_a_rounded_update_is_near_the_exact_one(monkeypatch, rng, options, kind):
    X = sparse_rows(rng, 200, SHAPE[0])
    X = {"sparse": X, "inverted": 1 - X, "dense float64": rng.random(X.shape)}[kind]
    model = RBM(SHAPE[1], learning_rate=0.1, n_iter=1, random_state=0, **options)
    start = model.set_params(max_updates=0).fit(X).components_
    rounded = model.set_params(max_updates=2).fit(X).components_ - start
    monkeypatch.setattr(products, "MIN_ROUNDED_SIZE", np.inf)
    exact = model.fit(X).components_ - start
    assert 0 < np.linalg.norm(rounded - exact) < 0.05 * np.linalg.norm(exact)


@needs_rounding
def test_a_faint_column_of_dense_rows_still_learns(monkeypatch, rng):
    X = rng.random((100, SHAPE[0]), np.float32)
    X[:, 0] = 5e-4  # times any rounded signal, this would be 0
    model = RBM(SHAPE[1], initial_spread=0, n_iter=1, random_state=0)
    found = model.fit(X).components_[:, 0]
    monkeypatch.setattr(products, "MIN_ROUNDED_SIZE", np.inf)
    assert found.all()
    assert_allclose(found, model.fit(X).components_[:, 0], rtol=0.01)


@pytest.mark.parametrize(("centered", "dtype"), [(False, np.float32), (True, np.float64)])
def test_a_rounded_fit_resumes_exactly_and_transforms_in_full_precision(rng, centered, dtype):
    X = sparse_rows(rng, 400, SHAPE[0], dtype)
    whole = RBM(SHAPE[1], learning_rate=0.3, n_iter=4, centered=centered, random_state=0).fit(X)
    paused = RBM(**whole.get_params())
    for stop in range(1, 17):
        list(paused.set_params(max_updates=stop).fit_epochs(X, resume=stop > 1))
    assert_array_equal(paused.components_, whole.components_)
    inputs = X.astype(float) @ whole.components_.T + whole.intercept_hidden_
    assert_allclose(whole.transform(X), 1 / (1 + np.exp(-inputs)), atol=1e-5)


@needs_rounding
@pytest.mark.parametrize(("spread", "rate"), [(0.01, 30), (0.01, 150), (5, 0.5)])
def test_a_fit_resumes_exactly_while_its_weights_cross_scales(rng, spread, rate):
    X = sparse_rows(rng, 400, SHAPE[0])
    options = {"initial_spread": spread, "learning_rate": rate, "weight_decay": 0.1 / rate}
    whole = RBM(SHAPE[1], batch_size=40, n_iter=1, momentum=0, random_state=0, **options).fit(X)
    paused, scales = RBM(**whole.get_params()), set()
    for stop in range(1, 11):
        list(paused.set_params(max_updates=stop).fit_epochs(X, resume=stop > 1))
        scales.add(Packed(paused.layer_.weights, may_round=True).scale)
    assert len(scales) > 1
    assert_array_equal(paused.components_, whole.components_)
