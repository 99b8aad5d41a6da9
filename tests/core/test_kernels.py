"""The compiled kernels, against dense NumPy and SciPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats

from csrbm.core import kernels
from csrbm.core.kernels import Batch, Packed, Term, panels

DTYPES = [np.float32, np.float64]


def close(actual, expected, dtype):
    assert actual.dtype == dtype
    assert_allclose(actual, expected, atol=300 * np.finfo(dtype).eps, rtol=0)


@pytest.mark.parametrize("dtype", DTYPES)
@settings(max_examples=150)
@given(
    shape=st.tuples(st.integers(1, 30), st.integers(1, 90), st.integers(1, 140)),
    density=st.sampled_from([0, 0.05, 0.3, 1]),
)
def test_products_equal_dense_ones(dtype, shape, density):
    rng = np.random.default_rng(shape)
    n, k, m = shape
    x, z = ((rng.normal(size=(n, k)) * (rng.random((n, k)) < density)).astype(dtype) for _ in "xz")
    w, step = rng.normal(size=(2, k, m)).astype(dtype)
    p, q = rng.normal(size=(2, n, m)).astype(dtype)
    terms, gradient = [Term(Batch(x), p), Term(Batch(z), q, -0.5)], x.T @ p - z.T @ q / 2

    close(kernels.product(Batch(x), w), x @ w, dtype)
    close(kernels.product(Batch(x), w.T.copy(), transposed=True), x @ w, dtype)
    close(kernels.outer(terms), gradient, dtype)
    new_step = 0.9 * step + 0.1 * (gradient - 0.2 * w)
    new_w = w + new_step
    packed = Packed(w)
    kernels.ascend(packed, step, terms, rate=0.1, momentum=0.9, decay=0.2)
    close(kernels.product(Batch(x), packed), x @ new_w, dtype)
    close(
        kernels.product(Batch(p * (p > 1)), packed, transposed=True), p * (p > 1) @ new_w.T, dtype
    )
    close(step, new_step, dtype)
    close(w, new_w, dtype)


@pytest.mark.parametrize(("density", "n_calls"), [(0.1, 1), (0.9, 0)])
def test_density_picks_the_kernel(monkeypatch, rng, density, n_calls):
    calls = []
    monkeypatch.setattr(panels, "product", lambda *arguments: calls.append(arguments))
    batch = Batch((rng.random((50, 64)) < density).astype(np.float32))
    kernels.product(batch, np.ones((64, 16), np.float32))
    assert len(calls) == n_calls


def test_the_fused_adam_step_equals_the_separate_one(rng):
    x = (rng.random((20, 37)) * (rng.random((20, 37)) < 0.2)).astype(np.float32)
    terms = [Term(Batch(x), rng.normal(size=(20, 45)).astype(np.float32))]
    fused = rng.random((3, 37, 45), np.float32)
    separate, factors = fused.copy(), np.float32([0.9, 0.99, 0.1, 1e-8, 0.95])
    kernels.adam_step(Packed(fused[0]), *fused[1:], terms, factors)
    kernels.adam_step(*separate, x.T @ terms[0].signal, factors)
    close(fused, separate, np.float32)


def test_dense_rows_that_the_density_estimate_misses_are_still_right(rng):
    x = rng.random((100, 64), np.float32)
    x[::13] = 0
    w = rng.random((64, 16), np.float32)
    assert Batch(x).density == 0
    assert_allclose(kernels.product(Batch(x), w), x @ w, rtol=1e-5)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width", [5, 32, 77])
def test_logistic(rng, dtype, width):
    x, bias = rng.uniform(-25, 25, (40, width)).astype(dtype), np.arange(width, dtype=dtype) % 3
    expected = special.expit((2 * x + bias).astype(np.float64))
    assert_allclose(kernels.logistic(x, 2.0, bias), expected, rtol=8 * np.finfo(dtype).eps)
    x[0, :5] = [-1e4, 1e4, -np.inf, np.inf, np.nan]
    np.testing.assert_array_equal(kernels.logistic(x, 2.0, bias)[0, :5], [0, 1, 0, 1, np.nan])


def test_reductions(rng):
    x, z = 300 * rng.normal(size=(2, 4, 1300))
    x[0] = 0
    assert_allclose(kernels.softplus_sum(x), np.logaddexp(0, x).sum(axis=1), rtol=1e-13)
    assert_allclose(kernels.squared_distance(x, z), np.square(x - z).sum())
    assert_allclose(kernels.column_sums(x), x.sum(axis=0))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("width", [5, 32, 77])
def test_column_norms(rng, dtype, width):
    x = rng.normal(size=(width, 50)).astype(dtype).T
    x[:, 2], x[7, 3] = 0, np.nan
    close(kernels.column_norms(x, 0.5), np.maximum(np.linalg.norm(x, axis=0), 0.5), dtype)


def test_bernoulli_draws_are_fair_and_independent(rng):
    p = np.tile(np.float32([0, 0.001, 0.2, 0.5, 0.5, 0.999, 1]), (400_000, 1))
    first, second = kernels.bernoulli(p, rng), kernels.bernoulli(p, rng)
    for count, chance in zip(first.sum(axis=0), p[0], strict=True):
        assert stats.binomtest(int(count), len(p), float(chance)).pvalue > 1e-3
    neighbours = [first[:, 3], first[:, 4], np.roll(first[:, 3], 1), second[:, 3]]
    assert np.abs(np.corrcoef(neighbours) - np.eye(4)).max() < 4 / np.sqrt(len(p))


def test_momentum_never_decays_into_denormals():
    weights, step = np.ones((2, 8, 64), np.float32)
    terms = [Term(Batch(np.zeros((8, 8), np.float32)), np.zeros((8, 64), np.float32))]
    for _ in range(850):  # 0.9 ** 850 is denormal
        kernels.ascend(Packed(weights), step, terms, 0.1, 0.9, 0)
    assert not step.any()
