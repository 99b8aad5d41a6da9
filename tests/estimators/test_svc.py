"""WorkingSetSVC against LIBSVM."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import ParameterSampler
from sklearn.svm import SVC
from stored import STORED

from csrbm import WorkingSetSVC, load
from csrbm.core.svm import dual, pairs
from csrbm.estimators import libsvm

pytestmark = pytest.mark.filterwarnings("error")

DTYPES = [np.float32, np.float64]
KERNELS = ["linear", "rbf"]


def blobs(n_rows=200, n_classes=2, distance=1.0, seed=0):
    y = np.arange(n_rows) % n_classes
    noise = np.random.default_rng(seed).normal(size=(n_rows, 4))
    return noise + distance * np.eye(4)[y], y


def both(X, y, **options):
    return [kind(**{"gamma": "auto", **options}).fit(X, y) for kind in (WorkingSetSVC, SVC)]


def assert_same_margins(ours, theirs, X):
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), rtol=0.01, atol=0.01)


@pytest.mark.parametrize("goes_to_libsvm", [False, True])
@pytest.mark.parametrize("weights", ["balanced", {"a": 0.2, "c": 7}])
def test_class_weights_are_libsvms(monkeypatch, weights, goes_to_libsvm):
    monkeypatch.setattr(libsvm, "is_faster", lambda *_: goes_to_libsvm)
    X, y = blobs(300, 3)
    is_kept = np.arange(300) < np.array([300, 120, 40])[y]
    X, y = X[is_kept], np.array(list("abc"))[y[is_kept]]
    ours, theirs = both(X, y, class_weight=weights, tol=1e-4)
    assert_same_margins(ours, theirs, X)
    assert (ours.predict(X) != WorkingSetSVC().fit(X, y).predict(X)).mean() > 0.1
    with pytest.raises(ValueError, match="positive"):
        WorkingSetSVC(class_weight={"a": 0}).fit(X, y)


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
@pytest.mark.parametrize("cache_bytes", [dual._CACHE_BYTES, 5_000_000])
def test_overlapping_classes_that_need_many_rounds(monkeypatch, rng, kernel, cache_bytes):
    monkeypatch.setattr(dual, "_CACHE_BYTES", cache_bytes)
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


def test_two_distant_pairs_of_rows():
    X, y = np.float32([[0], [1], [5000], [5001]]), [0, 1, 0, 1]
    model = WorkingSetSVC().fit(X, y)
    assert_array_equal(model.predict(X), y)
    assert_allclose(model.decision_function(X), (1 - np.exp(-1)) * np.array([-1, 1, -1, 1]))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(("dtype", "value"), [(np.float32, 1e4), (np.float64, 1e12)])
def test_a_column_of_zero_or_a_large_value(digits, rng, container, dtype, value):
    X = np.column_stack([digits[0][:400], value * rng.integers(2, size=400)]).astype(dtype)
    y = digits[1][:400]
    ours = WorkingSetSVC().fit(container(X), y)
    # The kernel between the two groups is 0 at 10,000 already, where LIBSVM keeps its digits.
    same = X.clip(max=1e4)
    assert (
        ours.predict(container(X)) == SVC(gamma="auto").fit(same, y).predict(same)
    ).mean() > 0.99


@pytest.mark.parametrize("dtype", DTYPES)
def test_one_huge_cell_costs_few_steps(dtype):
    X, y = blobs(400)
    X[3, 2] = 999_999
    ours, theirs = both(X.astype(dtype), y, kernel="linear")
    assert_same_margins(ours, theirs, np.delete(X, 3, axis=0))
    # That row lies on the margin, where LIBSVM's rounding does not quite put it.
    assert ours.decision_function(X[[3]]) == pytest.approx(1, abs=0.01)
    assert ours.n_iter_ < 10 * theirs.n_iter_


def awkward_cases(count):
    choices = {
        "kernel": KERNELS,
        "dtype": DTYPES,
        "C": [1, 0.01, 10],
        "gamma": ["auto", "scale", 3.0],
        "scale": [1, 1e-25, 1e-3, 3, 1e4, 1e25],
        "offset": [0, 100, -1e5],
        "outlier": [0, 1e3, -1e6, 1e9],
        "n_outliers": [1, 60],
    }
    for seed, case in enumerate(ParameterSampler(choices, count, random_state=0)):
        is_mild = case["scale"] < 10 and case["n_outliers"] == 1 and abs(case["outlier"]) < 1e9
        # Elsewhere LIBSVM's linear kernel takes minutes, or its answer is its rounding.
        if case["kernel"] == "rbf" or is_mild:
            yield case | {"seed": seed}


def test_libsvms_margins_over_scales_offsets_and_outliers():
    for case in awkward_cases(200):
        check_margins(**case)


def test_two_groups_too_far_apart_for_libsvms_own_distances(monkeypatch):
    case = {"C": 1, "gamma": "auto", "scale": 1, "offset": 100, "outlier": 1e9, "n_outliers": 60}
    check_margins("rbf", np.float64, **case, seed=0)
    monkeypatch.setattr(libsvm, "_MAX_EXACT_ROWS", 10)
    with pytest.raises(RuntimeWarning, match="Scale X"):
        check_margins("rbf", np.float64, **case, seed=0)


def check_margins(kernel, dtype, C, gamma, scale, offset, outlier, n_outliers, seed):
    X, y = blobs(120, seed=seed)
    is_outlier = np.random.default_rng(seed).permutation(120) < n_outliers
    X[is_outlier, 3] += outlier
    X = (scale * (X + offset)).astype(dtype)
    ours = WorkingSetSVC(kernel, C=C, gamma=gamma).fit(X[:80], y[:80])
    # An offset changes no margin, so LIBSVM is spared the rounding that it would cause.
    shifted = X.astype(np.float64) - scale * offset
    if kernel == "rbf":  # and that of its own distances
        gamma = {
            "auto": 1 / X.shape[1],
            "scale": 1 / X.shape[1] / (X[:80].astype(float).var() or 1),
        }.get(gamma, gamma)
        shifted = np.exp(-gamma * cdist(shifted, shifted[:80], "sqeuclidean"))
    theirs = SVC(kernel="precomputed" if kernel == "rbf" else kernel, C=C).fit(shifted[:80], y[:80])
    # A linear margin multiplies the tolerance by the size of its row.
    compared = ~is_outlier | (kernel == "rbf")
    expected = theirs.decision_function(shifted[compared])
    assert_allclose(ours.decision_function(X[compared]), expected, rtol=0.02, atol=0.02)


def test_a_badly_scaled_problem_gets_libsvms_own_solution():
    X, y = load_wine(return_X_y=True)
    for n_classes in (2, 3):
        ours, theirs = both(X[y < n_classes], y[y < n_classes], kernel="linear")
        for name in ("support_", "dual_coef_", "n_iter_"):
            assert_array_equal(getattr(ours, name), getattr(theirs, name))
        assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-6)


def test_libsvm_is_spared_an_offset():
    X, y = load_wine(return_X_y=True)
    shifted = X + 1e6 * (np.arange(13) == 0)
    ours = WorkingSetSVC("linear").fit(shifted, y)
    assert_array_equal(ours.predict(shifted), SVC(kernel="linear").fit(X, y).predict(X))


def test_values_that_overflow_libsvm_are_refused():
    X, y = blobs(20)
    with pytest.raises(ValueError, match="large values"):
        WorkingSetSVC("linear").fit(1e200 * X, y)
    with pytest.raises(ValueError, match="variance of inf"):
        WorkingSetSVC(gamma="scale").fit(1e200 * X, y)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("dtype", "size"), [(np.float32, 3e38), (np.float64, 1e100)])
def test_rows_far_outside_the_training_range(kernel, dtype, size):
    X, y = blobs(distance=3)
    ours, theirs = both(X.astype(np.float32), y, kernel=kernel)
    far = (size * np.array([[1, 0, 0, 0], [-1, 1, 0, 0], [0, 0, 0, 0]])).astype(dtype)
    assert_same_margins(ours, theirs, far)


def test_tiny_kernel_values_decide_when_the_intercept_is_zero():
    ours, theirs = both(np.float32([[0], [1]]), [0, 1])
    far = np.float32([[-10], [11]])
    assert_array_equal(ours.predict(far), theirs.predict(far))


@pytest.mark.parametrize("kernel", KERNELS)
def test_float64_rows_keep_their_digits_in_a_float32_model(kernel):
    X, y = blobs()
    X += 1e6
    ours = WorkingSetSVC(kernel).fit(X.astype(np.float32), y)
    theirs = SVC(kernel=kernel, gamma="auto").fit(X.astype(np.float32) - 1e6, y)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X - 1e6), atol=0.005)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("options", [{}, {"C": 100, "gamma": "scale"}])
def test_features_in_the_unit_range_stay_in_float32(monkeypatch, digits, kernel, options):
    monkeypatch.delattr(libsvm, "fit")
    for kind in (pairs.LinearMargins, pairs.RBFMargins):
        monkeypatch.setattr(kind, "_exact_sums", None)
    X, y = digits
    model = WorkingSetSVC(kernel, **options).fit(X[::2], y[::2] % 2)
    assert model._centre.dtype == np.float32
    assert_array_equal(model.decision_function(X), model.decision_function(X.astype(np.float64)))


@pytest.mark.parametrize("failure", ["one class", "interrupt"])
def test_a_failed_refit_leaves_the_model_working(monkeypatch, failure):
    def interrupt(*_):
        raise KeyboardInterrupt

    X, y = blobs()
    frame = pd.DataFrame(X).add_prefix("x")
    model, unfitted = WorkingSetSVC().fit(frame, y), WorkingSetSVC()
    before = model.decision_function(frame)
    monkeypatch.setattr(dual, "solve", interrupt)
    for each in (model, unfitted):
        with pytest.raises(KeyboardInterrupt if failure == "interrupt" else ValueError):
            each.fit(X[:, :2] + 5, y if failure == "interrupt" else 0 * y)
    assert_array_equal(model.decision_function(frame), before)
    with pytest.raises(NotFittedError):
        unfitted.predict(X[:, :2])


@pytest.mark.parametrize(("kernel", "other"), [KERNELS, KERNELS[::-1]])
def test_new_parameters_wait_for_the_next_fit(tmp_path, kernel, other):
    X, y = blobs()
    model, changes = WorkingSetSVC(kernel).fit(X, y), {"kernel": other, "gamma": 9, "C": 5}
    before = model.decision_function(X)
    model.set_params(**changes).save(tmp_path / "svc.npz")
    for each in (model, load(tmp_path / "svc.npz")):
        assert_array_equal(each.decision_function(X), before)
        assert hasattr(each, "coef_") == (kernel == "linear")
    assert_same_margins(model.fit(X, y), SVC(**changes).fit(X, y), X)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n_classes", [2, 4])
def test_attributes_have_svcs_shapes_and_signs(kernel, n_classes):
    X, y = blobs(80, n_classes, distance=2)
    ours, theirs = both(X + 3, y, kernel=kernel, tol=1e-6)
    names = ["support_", "n_support_", "dual_coef_", "intercept_"]
    for name in names + ["coef_"] * (kernel == "linear"):
        assert getattr(ours, name).shape == getattr(theirs, name).shape
        assert_allclose(getattr(ours, name), getattr(theirs, name), atol=0.005)
    assert hasattr(ours, "coef_") == (kernel == "linear")
    assert ours.n_iter_.shape == theirs.n_iter_.shape
    assert (np.abs(np.log(ours.n_iter_ / theirs.n_iter_)) < 2).all()
    with pytest.raises(ValueError, match="read-only"):
        ours.intercept_[0] = 0


@pytest.mark.parametrize("pickled", [False, True])
def test_a_model_stored_in_format_1_has_the_derived_attributes(digits, pickled):
    model, X = load(STORED / "v1/svc.npz"), digits[0][:20]
    if pickled:
        model = pickle.loads(pickle.dumps(model))
    theirs = SVC(gamma="auto").fit(model.support_vectors_, np.repeat(range(10), model.n_support_))
    assert_allclose(model.dual_coef_, theirs.dual_coef_, atol=0.01)
    assert_allclose(model.intercept_, theirs.intercept_, atol=0.01)
    assert not hasattr(model, "n_iter_")
    before = model.decision_function(X)
    assert_array_equal(model.set_params(kernel="linear").decision_function(X), before)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("kernel", "distance", "scale"), [("linear", 6, 1), ("linear", 6, 1e-9), ("rbf", 1, 1)]
)
def test_an_infinite_c_allows_no_violation(dtype, kernel, distance, scale):
    X, y = blobs(100, distance=distance)
    X = (scale * X).astype(dtype)
    ours, theirs = both(X, y, kernel=kernel, C=np.inf)
    assert_same_margins(ours, theirs, X)
    assert ((2 * y - 1) * ours.decision_function(X)).min() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("kernel", KERNELS)
def test_an_infinite_c_refuses_classes_that_overlap(kernel):
    X, y = blobs(60, 3, distance=20)
    X[1] = X[2]
    with pytest.raises(ValueError, match=r"classes b and c.*finite C"):
        WorkingSetSVC(kernel, C=np.inf).fit(X, np.array(list("abc"))[y])


def test_an_infinite_c_gives_up_on_classes_that_barely_part(monkeypatch):
    monkeypatch.setattr(libsvm, "_MAX_HARD_MARGIN_STEPS", 1000)
    with pytest.warns(ConvergenceWarning):
        WorkingSetSVC(C=np.inf, gamma=1e-4).fit(*blobs())
