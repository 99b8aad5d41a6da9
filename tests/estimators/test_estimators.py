"""The estimators as scikit-learn's users meet them."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted

from csrbm import DBM, DBN, RBM, SOM, Competitive, DeepClassifier, SquaredError, WorkingSetSVC
from csrbm.core.model.units import Bernoulli
from csrbm.estimators.memory import memorise
from csrbm.study.extras.memory.steps import damage, letters

GAUSSIAN = {"visible": "gaussian", "n_iter": 2}


class SquashingRBM(RBM):
    """The checks' data leaves [0, 1], which Bernoulli units refuse. This maps it in."""

    def _validate(self, X, reset):
        with mock.patch.object(Bernoulli, "check_range"):
            X = super()._validate(X, reset)
        return abs(X).tanh() if sparse.issparse(X) else np.tanh(abs(X))


def expected_failures(estimator):
    reason = "mini-batches depend on the order of the rows, as in scikit-learn's SGD estimators"
    names = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    return dict.fromkeys(names, reason) if isinstance(estimator, RBM) else {}


@pytest.mark.filterwarnings("ignore:DeepClassifier has hardly learnt")  # from random labels
@parametrize_with_checks(
    [
        RBM(4, **GAUSSIAN),
        SquashingRBM(4, penalty=Competitive(), n_iter=2),
        DBN((4, 3), **GAUSSIAN),
        DBM((4, 3), joint_iter=1, **GAUSSIAN),
        DeepClassifier(
            DBM((8, 8), **GAUSSIAN), n_iter=30, learning_rate=0.05, dropout=0, input_dropout=0
        ),
        SOM(4, n_iter=2),
        WorkingSetSVC(),
        WorkingSetSVC("linear"),
    ],
    expected_failed_checks=expected_failures,
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_has_bernoulli_rbms_names(digits):
    X = digits[0][:50]
    theirs = BernoulliRBM(5, n_iter=1).fit(X)
    ours = RBM(**theirs.get_params(), persistent=True).fit(X)
    for name in ("components_", "intercept_hidden_", "intercept_visible_", "h_samples_"):
        assert getattr(ours, name).shape == getattr(theirs, name).shape
    for name in ("transform", "gibbs", "score_samples"):
        assert getattr(ours, name)(X).shape == getattr(theirs, name)(X).shape
    assert ours.gibbs(X[0]).shape == (64,)


def test_a_grid_reaches_into_the_penalty(digits):
    X, y = digits
    penalty = SquaredError(0.5)
    pipeline = make_pipeline(
        RBM(16, penalty=penalty, batch_size=20, random_state=0), WorkingSetSVC()
    )
    search = GridSearchCV(pipeline, {"rbm__penalty__strength": [100, 0.01]}, cv=2).fit(X, y)
    assert search.best_estimator_["rbm"].penalty == SquaredError(0.01)
    assert penalty.strength == 0.5


@pytest.mark.parametrize("model", [RBM(8), DBM((8, 4)), DBN((8, 4)), SOM(4)])
def test_frames_and_sparse_matrices_give_the_arrays_result(digits, model):
    X = digits[0][:300]
    model = clone(model).set_params(random_state=0, n_iter=2)
    expected = model.fit_transform(X)
    assert_array_equal(model.fit_transform(sparse.csc_matrix(X)), expected)
    frame = pd.DataFrame(X, index=range(5, 305)).add_prefix("pixel")
    result = model.set_output(transform="pandas").fit_transform(frame)
    assert_array_equal(result, expected)
    assert result.index[0] == 5 and result.columns[0] == f"{type(model).__name__.lower()}0"


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (255, "from 0 to 255.*divide"),
        (-1, "from -1 to 1"),
        (np.nan, "NaN.*from 0 to 1.*impute"),
        (np.inf, "infinity"),
    ],
)
@pytest.mark.parametrize("model", [RBM(4), DBM((4, 4)), DeepClassifier()])
def test_values_that_bernoulli_units_cannot_take(digits, model, value, message):
    X = digits[0].copy()
    X[3, 3] = value
    with pytest.raises(ValueError, match=message):
        clone(model).fit(X, digits[1])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_divergence_stops_and_leaves_no_broken_weights(rng, dtype):
    X = np.column_stack([100 * rng.normal(size=(500, 10)), np.full(500, 7)]).astype(dtype)
    rbm = RBM(256, visible="gaussian", learning_rate=0.1, n_iter=50, random_state=0)
    with pytest.raises(ValueError, match=r"diverged.*standardise"):
        rbm.fit(X)
    with pytest.raises(NotFittedError):
        check_is_fitted(rbm)

    before = rbm.set_params(learning_rate=1e-5).fit(X).components_.copy()
    with pytest.raises(ValueError, match="diverged"):
        rbm.set_params(learning_rate=1e3).partial_fit(X)
    assert_array_equal(rbm.components_, before)


def test_gaussian_units_learn_two_clusters(rng):
    X = rng.choice([-2, 2], (2000, 1)) + rng.normal(size=(2000, 4))
    samples = RBM(4, visible="gaussian", n_iter=40, random_state=0).fit(X).sample(1000, n_steps=20)
    assert np.abs(samples.mean(axis=1)).mean() == pytest.approx(2, abs=0.3)
    assert 0.3 < (samples.mean(axis=1) > 0).mean() < 0.7


@pytest.mark.filterwarnings("error")
def test_huge_pre_activations(digits):
    X = digits[0][:20]
    rbm = RBM(2, n_iter=1).fit(X)
    rbm.intercept_hidden_ = [1000, -1000]
    assert_array_equal(rbm.transform(X), np.tile([1, 0], (20, 1)))
    expected = -X @ (rbm.intercept_visible_ + rbm.components_[0]) - 1000
    assert_allclose(rbm.free_energy(X), expected, rtol=1e-6)
    assert np.isfinite(rbm.score_samples(X)).all()


def test_scores_ignore_the_order_of_rows(digits):
    X = digits[0] > 0.5
    rbm = RBM(8, n_iter=3, random_state=0).fit(X)
    assert_allclose(rbm.score_samples(X[::-1])[::-1], rbm.score_samples(X), rtol=1e-12)
    assert rbm.score_samples(X).mean() > rbm.score_samples(~X).mean()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_partial_fit_works_through_mini_batches(digits, dtype):
    X = digits[0].astype(dtype)
    rbm = RBM(8, batch_size=50, learning_rate=np.float64(0.01), random_state=0)
    assert rbm.partial_fit(X) is rbm
    assert rbm.components_.dtype == rbm.transform(X).dtype == dtype
    assert_array_equal(rbm.components_, clone(rbm).set_params(n_iter=1).fit(X).components_)


@pytest.mark.parametrize("model", [RBM(8), DBM((8, 4)), DBN((8, 4))])
def test_one_seed_gives_the_same_samples(digits, model):
    model = clone(model).set_params(n_iter=2, random_state=3)
    first, second = (model.fit(digits[0]).sample(5, n_steps=9) for _ in range(2))
    assert_array_equal(first, second)
    assert (first != model.sample(5, n_steps=9, random_state=4)).any()


@pytest.mark.parametrize("model", [RBM(16), DBN((16, 8)), DBM((16, 8), joint_iter=20)])
def test_samples_show_both_prototypes(model):
    prototypes = np.repeat(np.eye(2, dtype=np.float32), 8, axis=1)
    model = clone(model).set_params(n_iter=100, random_state=0).fit(np.tile(prototypes, (200, 1)))
    distances = (model.sample(200, n_steps=100)[:, None] != prototypes).sum(axis=2)
    assert ((distances <= 1).mean(axis=0) > 0.2).all()


def test_half_a_prototype_is_completed():
    prototypes = np.float32([[1, 0] * 8, [0, 0, 1, 1] * 4])
    rbm = RBM(16, n_iter=100, random_state=0).fit(np.tile(prototypes, (200, 1)))
    known = np.arange(16) < 8
    restored, settled = rbm.recall(prototypes * known, known=known, return_settled=True)
    assert_array_equal(restored, prototypes)
    assert settled.all()
    assert not rbm.recall(prototypes * known, max_steps=1, return_settled=True)[1].any()
    wrong = np.abs(prototypes - np.eye(16, dtype=np.float32)[0])
    assert_array_equal(rbm.recall(wrong, known=known), wrong)


def test_letters_come_back_from_a_fifth_of_their_pixels_flipped(rng):
    truth = np.repeat(letters(), 50, axis=0)
    damaged = damage(truth, 0.2, rng)
    assert ((damaged != truth).sum(axis=1) == 80).all()
    assert (memorise(letters()).recall(damaged) == truth).all(axis=1).mean() >= 0.95


def test_training_stops_under_tol_and_shows_progress(digits, capsys, terminal):
    rbm = RBM(16, n_iter=500, tol=0.06, verbose=1, random_state=0).fit(digits[0])
    errors = [record["reconstruction_error"] for record in rbm.history_]
    assert errors[-1] < 0.06 <= min(errors[:-1])
    assert f"{rbm.n_iter_}/500" in capsys.readouterr().err


def test_a_refused_refit_leaves_the_model_working(digits):
    X = digits[0][:50]
    rbm = RBM(4, n_iter=1).fit(X)
    before = rbm.transform(X)
    with pytest.raises(ValueError, match="ranges"):
        rbm.fit(255 * X[:, :10])
    assert_array_equal(rbm.transform(X), before)


def test_a_half_pretrained_stack_is_not_fitted(digits):
    dbn = DBN((12, 5), n_iter=1)
    for _ in dbn.fit_epochs(digits[0]):
        with pytest.raises(NotFittedError):
            dbn.transform(digits[0])
    assert dbn.transform(digits[0]).shape[1] == 5


def test_a_penalty_that_a_clone_would_change_is_refused():
    class Undeclared(Competitive):
        def __init__(self, strength):
            self.strength = strength

    with pytest.raises(TypeError, match="dataclass"):
        clone(RBM(penalty=Undeclared(5)))


@pytest.mark.parametrize("visible", ["bernoulli", "gaussian"])
@pytest.mark.parametrize("model", [RBM(4), DBN((4, 3)), DBM((4, 3))])
def test_visible_biases_start_at_the_base_rates_or_at_zero(rng, model, visible):
    def first_layers(visible_init):
        fitted = clone(model).set_params(visible=visible, visible_init=visible_init)
        fitted.set_params(n_iter=0, random_state=0).fit(X)
        return [fitted.layer_] if isinstance(fitted, RBM) else fitted.layers_

    X = rng.random((50, 6)) ** 2
    means = X.mean(axis=0)
    expected = means if visible == "gaussian" else np.log(means / (1 - means))
    assert_allclose(first_layers("data")[0].visible_bias, expected)
    for from_data, from_zero in zip(first_layers("data"), first_layers("zeros"), strict=True):
        assert from_data.visible_bias.all() and not from_zero.visible_bias.any()
        assert_array_equal(from_data.weights, from_zero.weights)
