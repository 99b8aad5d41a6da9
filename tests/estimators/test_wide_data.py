"""Shapes that take routes of their own: wide sparse rows, and many small classes."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.svm import SVC

from csrbm import DBM, RBM, WorkingSetSVC, load
from csrbm.core.svm import pairs


def wide(n_rows, n_columns=3000, density=0.01):
    X = sparse.random(n_rows, n_columns, density, "csr", np.float32, random_state=0)
    X.data[X.indptr[3] : X.indptr[4]] = 0  # an empty row, of stored zeros
    return X


def peak_bytes(function):
    function()
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("method", ["transform", "score_samples", "free_energy", "reconstruct"])
def test_sparse_rows_give_what_dense_ones_do(method):
    X = wide(300)
    answer = getattr(RBM(9, n_iter=1, learning_rate=0.5, random_state=0).fit(X), method)
    for rows in (X, sparse.csr_array(X)):
        assert_allclose(answer(rows), answer(X.toarray()), rtol=1e-5, atol=1e-6)


def test_a_stack_transforms_sparse_rows():
    X = wide(50)
    dbm = DBM((9, 5), n_iter=1, random_state=0).fit(X)
    assert_allclose(dbm.transform(X), dbm.transform(X.toarray()), atol=1e-6)


def test_wide_rows_are_never_made_dense():
    X, y = wide(256, 40_000, 0.001), np.arange(256) % 3
    rbm = RBM(4, n_iter=0).fit(X)
    for run in (
        rbm.transform,
        rbm.score_samples,
        lambda X: WorkingSetSVC(gamma="scale").fit(X, y).predict(X),
    ):
        assert peak_bytes(lambda run=run: run(X)) < 256 * 40_000 * 4 / 10


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
@pytest.mark.parametrize("n_classes", [2, 4])
def test_an_svm_on_wide_rows_is_libsvms_and_can_be_saved(tmp_path, kernel, n_classes):
    X, y = wide(120), np.arange(90) % n_classes
    ours = WorkingSetSVC(kernel, gamma="scale").fit(X[:90], y)
    theirs = SVC(kernel=kernel).fit(X[:90].toarray(), y)
    ours.save(tmp_path / "svm.npz")
    for model in (ours, load(tmp_path / "svm.npz")):
        assert sparse.issparse(model.support_vectors_)
        for rows in (X, X.toarray()):
            assert_allclose(
                model.decision_function(rows), theirs.decision_function(X.toarray()), atol=2e-3
            )
    if kernel == "linear":
        assert_allclose(ours.coef_, theirs.coef_, atol=2e-3)


def test_many_small_classes_go_to_libsvm(monkeypatch, rng):
    y = np.arange(300) % 60
    X = rng.normal(size=(60, 8))[y] + 0.5 * rng.normal(size=(300, 8))
    monkeypatch.delattr(pairs, "fit")
    found = WorkingSetSVC().fit(X[:240], y[:240]).predict(X)
    assert_array_equal(found, SVC(gamma="auto").fit(X[:240], y[:240]).predict(X))


def test_many_small_classes_take_little_more_memory_than_svc(rng, tmp_path):
    y = rng.permutation(600) % 200
    X = rng.normal(size=(200, 8))[y] + 0.5 * rng.normal(size=(600, 8))
    ours, theirs = WorkingSetSVC(), SVC(gamma="auto")
    assert peak_bytes(lambda: ours.fit(X, y)) < 1.5 * peak_bytes(lambda: theirs.fit(X, y))
    assert_array_equal(ours.support_, theirs.support_)
    ours.save(tmp_path / "svc.npz")
    reloaded = load(tmp_path / "svc.npz")
    assert_array_equal(reloaded.decision_function(X[:20]), ours.decision_function(X[:20]))
