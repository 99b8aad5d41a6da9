"""A fitted model whose arrays or parameters are changed from outside."""

import copy

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from stored import answers

from csrbm import DBM, DBN, RBM, SOM, CrossEntropy, DeepClassifier, SquaredError, log_likelihood

SHORT = {"n_iter": 2, "random_state": 0}
PARAMETERS = ["components_", "intercept_hidden_", "intercept_visible_"]
LAYER_PARAMETERS = ["weights", "hidden_bias", "visible_bias"]

pytestmark = pytest.mark.filterwarnings("ignore:.*hardly learnt")


@pytest.fixture
def X(digits):
    return digits[0][:60]


@pytest.fixture
def y(digits):
    return digits[1][:60]


@pytest.fixture
def rbm(X):
    return RBM(40, **SHORT).fit(X)  # wide enough for the vectorised kernels


def owner(rbm, name):
    return rbm if name in PARAMETERS else rbm.layer_


@pytest.mark.parametrize("name", PARAMETERS + LAYER_PARAMETERS)
def test_an_assigned_array_is_copied_and_the_old_one_kept(rbm, X, name):
    before, old = rbm.reconstruct(X), getattr(owner(rbm, name), name)
    zeros = np.zeros_like(old)
    setattr(owner(rbm, name), name, zeros)
    assert (rbm.reconstruct(X) != before).any()
    zeros += 1
    assert not getattr(owner(rbm, name), name).any()
    setattr(owner(rbm, name), name, old)
    assert_array_equal(rbm.reconstruct(X), before)


@pytest.mark.parametrize("name", PARAMETERS + LAYER_PARAMETERS)
def test_a_wrong_shape_or_nan_is_refused(rbm, X, name):
    before, old = rbm.reconstruct(X), getattr(owner(rbm, name), name)
    for wrong in (old[:1], old[None], old[:-1], np.full_like(old, np.nan)):
        with pytest.raises(ValueError, match=f"{name} must (have shape|be finite)"):
            setattr(owner(rbm, name), name, wrong)
    assert_array_equal(rbm.reconstruct(X), before)


def test_adding_in_place_keeps_the_array_that_a_training_holds(rbm):
    held = rbm.layer_.weights
    rbm.layer_.weights += 1
    assert rbm.layer_.weights is held


def test_one_number_fills_a_parameter(rbm):
    rbm.intercept_hidden_ = -2
    assert_array_equal(rbm.intercept_hidden_, np.full(40, -2, np.float32), strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_strided_arrays_assigned_to_the_layer_give_the_right_features(rbm, X, rng, dtype):
    weights, bias = rng.normal(size=(40, 64)).astype(dtype).T, rng.normal(size=80).astype(dtype)
    rbm.layer_.hidden_bias = bias[::2]
    assert_allclose(rbm.transform(X), expit(X @ rbm.components_.T + bias[::2]), atol=1e-5)
    rbm.layer_.weights = weights
    assert_allclose(rbm.transform(X), expit(X @ weights + bias[::2]), atol=1e-5)
    assert rbm.partial_fit(X).components_.dtype == np.float32


def test_a_strided_bias_in_a_stack_or_a_network_gives_the_right_answers(X, y):
    classifier = DeepClassifier(DBM((40, 40), **SHORT), **SHORT).fit(X, y)
    before, untouched = classifier.predict_proba(X), copy.deepcopy(classifier)
    for biases in (classifier.estimator_.stack_.biases, classifier.network_.biases):
        biases[1] = np.repeat(biases[1], 2)[::2]
    assert_array_equal(classifier.predict_proba(X), before)
    for model in (classifier, untouched):
        list(model.set_params(n_iter=3).fit_epochs(X, y, resume=True))
    assert_array_equal(classifier.predict_proba(X), untouched.predict_proba(X))


STRUCTURAL_CHANGES = [
    (RBM(4), {"n_components": 5}),
    (RBM(4), {"visible": "gaussian"}),
    (RBM(4, visible="gaussian"), {"visible": "bernoulli"}),
    (SOM(4), {"n_components": 9}),
    (DBN((4, 3)), {"hidden_layer_sizes": (3, 4)}),
    (DBN((4, 3)), {"hidden_layer_sizes": (4,)}),
    (DBN((4, 3)), {"visible": "gaussian"}),
    (DBM((4, 3)), {"hidden_layer_sizes": (4, 3, 2)}),
    (DBM((4, 3), joint_iter=1), {"n_chains": 7}),
    (DeepClassifier(DBM((4, 3), n_iter=2)), {"estimator__visible": "gaussian"}),
    (DeepClassifier(DBM((4, 3), n_iter=2)), {"estimator__hidden_layer_sizes": (5, 3)}),
    (DeepClassifier(DBM((4, 3), n_iter=2)), {"estimator": DBN((4, 3), n_iter=2)}),
    (DeepClassifier(DBM((4, 3), n_iter=2)), {"pretrain": False}),
    (DeepClassifier(DBN((4,), penalty=SquaredError())), {"estimator__penalty__target": 0.5}),
    (DeepClassifier(DBN((4,), penalty=SquaredError())), {"estimator__penalty": CrossEntropy()}),
]


@pytest.mark.parametrize(("model", "change"), STRUCTURAL_CHANGES, ids=str)
def test_training_does_not_carry_on_under_parameters_of_another_model(X, y, model, change):
    model = clone(model).set_params(**SHORT).fit(X, y)
    before = answers(model, X)
    model.set_params(n_iter=3, **change)
    message = f"{next(iter(change))}.* is now.*call fit"
    with pytest.raises(ValueError, match=message):
        list(model.fit_epochs(X, y, resume=True))
    if isinstance(model, RBM):
        with pytest.raises(ValueError, match=message):
            model.partial_fit(X)
    assert_array_equal(answers(model, X), before)
    assert_array_equal(answers(model.fit(X, y), X), answers(clone(model).fit(X, y), X))


@pytest.mark.parametrize(("first", "then"), [("bernoulli", "gaussian"), ("gaussian", "bernoulli")])
def test_a_fitted_model_answers_as_the_kind_of_unit_that_it_was_trained_with(X, first, then):
    def outputs():
        return rbm.transform(X), rbm.score_samples(X), rbm.sample(3), log_likelihood(rbm, X)

    X = (X > 0.5) * (1.0 if first == "bernoulli" else 2.0)
    rbm = RBM(4, visible=first, **SHORT).fit(X)
    before = outputs()
    rbm.set_params(visible=then, n_components=9)
    for found, expected in zip(outputs(), before, strict=True):
        assert_array_equal(found, expected)
    if first == "bernoulli":
        with pytest.raises(ValueError, match="ranges from"):
            rbm.transform(5 * X)


def test_transform_layers_splits_by_the_fitted_sizes(X):
    dbn = DBN((4, 3), **SHORT).fit(X).set_params(hidden_layer_sizes=(2, 5))
    assert [layer.shape[1] for layer in dbn.transform_layers(X)] == [4, 3]


def test_a_belief_network_can_grow_a_layer(X):
    grown = DBN((4,), **SHORT).fit(X).set_params(hidden_layer_sizes=(4, 3))
    list(grown.fit_epochs(X, resume=True))
    assert_array_equal(grown.transform(X), DBN((4, 3), **SHORT).fit_transform(X))


def test_fine_tuning_does_not_carry_on_with_other_classes_or_another_frozen_stack(X, y):
    stacks = [FrozenEstimator(DBM((4, 3), random_state=seed).fit(X)) for seed in (0, 1)]
    classifier = DeepClassifier(stacks[0], **SHORT).fit(X, y).set_params(n_iter=3)
    with pytest.raises(ValueError, match="classes"):
        list(classifier.fit_epochs(X[y > 0], y[y > 0], resume=True))
    with pytest.raises(ValueError, match="another frozen stack"):
        list(classifier.set_params(estimator=stacks[1]).fit_epochs(X, y, resume=True))


def test_an_unfitted_model_has_nothing_to_resume(X):
    with pytest.raises(NotFittedError, match="resume"):
        list(RBM().fit_epochs(X, resume=True))


@pytest.mark.parametrize("mode", ["r", "r+"])
@pytest.mark.parametrize(
    "model",
    [
        RBM(40, penalty=CrossEntropy(), persistent=True, centered=True),
        DBM((4, 3), joint_iter=1),
        DeepClassifier(DBM((4, 3), n_iter=2)),
        SOM(4),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_memory_mapped_model_trains_on_and_leaves_its_file_alone(tmp_path, X, y, model, mode):
    def trained_on(model):
        if isinstance(model, RBM):
            return model.partial_fit(X)
        model.set_params(**{"joint_iter" if isinstance(model, DBM) else "n_iter": 3})
        list(model.fit_epochs(X, y, resume=True))
        return model

    model, path = clone(model).set_params(**SHORT).fit(X, y), tmp_path / "model.joblib"
    joblib.dump(model, path)
    content, mapped = path.read_bytes(), joblib.load(path, mmap_mode=mode)
    assert_allclose(answers(mapped, X), answers(model, X), rtol=1e-5)
    assert_array_equal(answers(trained_on(mapped), X), answers(trained_on(model), X))
    assert path.read_bytes() == content
