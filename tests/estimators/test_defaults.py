"""What a model does with no settings."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import BernoulliRBM
from sklearn.preprocessing import minmax_scale, scale
from stored import STORED, answers, assert_identical

import csrbm
from csrbm import DBM, DBN, RBM, DeepClassifier, hoyer_sparseness

FIXED = {
    "learning_rate": 0.01,
    "batch_size": 100,
    "n_iter": 10,
    "sample_visible": True,
    "centered": False,
}
OLD = STORED / "defaults-0.4.0"

pytestmark = pytest.mark.filterwarnings("ignore:.*hardly learnt")


def accuracy(model, X, y):
    """Of a fitted model's features, on the odd rows. Models here learn from the even ones."""
    classifier = LogisticRegression(max_iter=1000).fit(model.transform(X[::2]), y[::2])
    return classifier.score(model.transform(X[1::2]), y[1::2])


def fitted(model, X):
    return model.set_params(random_state=0).fit(X[::2])


def in_use(model):
    return model.learning_rate_, model.batch_size_, model.sample_visible_, model.centered_


@pytest.mark.parametrize("units", [16, 100])
def test_features_of_digits_beat_scikit_learns(digits, units):
    ours, theirs = (
        accuracy(fitted(kind(units), digits[0]), *digits) for kind in (RBM, BernoulliRBM)
    )
    assert ours > max(theirs, 0.92)


@pytest.mark.parametrize(
    "model",
    [
        RBM(16),
        RBM(1000),
        DBN((32, 16)),
        DBM((32, 16)),
        RBM(16, momentum=0),
        RBM(16, optimizer="adam"),
    ],
    ids=repr,
)
def test_a_small_table_is_learnt(model):
    X, y = load_wine(return_X_y=True)
    X = minmax_scale(X).clip(0, 1).astype(np.float32)
    assert accuracy(fitted(model, X), X, y) > 0.9


@pytest.mark.parametrize("units", [16, 1000])
def test_gaussian_units_learn_and_do_not_diverge(units):
    X, y = load_wine(return_X_y=True)
    assert accuracy(fitted(RBM(units, visible="gaussian"), scale(X)), scale(X), y) > 0.9


def test_persistent_chains_get_samples_and_a_rate_that_they_can_follow(digits):
    rbm = fitted(RBM(32, persistent=True), digits[0])
    assert rbm.sample_visible_ and accuracy(rbm, *digits) > 0.85
    tempered = RBM(4, n_iter=1).fit(digits[0])
    assert not tempered.sample_visible_
    assert tempered.set_params(n_temperatures=3).sample_visible_


def test_wide_rows_get_a_lower_rate_and_are_centred_unless_they_are_sparse(digits):
    large = np.kron(digits[0].reshape(-1, 8, 8) > 0.8, np.ones((4, 4))).reshape(-1, 1024)
    marks, negative = (RBM(200, n_iter=0).fit(rows) for rows in (large, 1 - large))
    assert marks.learning_rate_ == negative.learning_rate_ < 0.01
    assert marks.sample_visible_ and not marks.centered_ and negative.centered_


def test_each_penalty_gives_sparser_features_that_still_classify(digits):
    X, y = digits
    plain = fitted(RBM(32), X)
    names = "SquaredError", "CrossEntropy", "SparseGroup", "Competitive", "UniformInhibition"
    for name in names:
        rbm = fitted(RBM(32, penalty=getattr(csrbm, name)()), X)
        before, after = (hoyer_sparseness(model.transform(X)).mean() for model in (plain, rbm))
        assert after > before + 0.03, name
        assert accuracy(rbm, X, y) > accuracy(plain, X, y) - 0.03, name


def test_samples_and_recalled_rows_are_nearer_the_data_than_with_fixed_settings(digits, rng):
    X = digits[0] > 0.5
    unseen = X[1::2]
    known = rng.random(unseen.shape) < 0.7

    def errors(rbm):
        distances = cdist(rbm.sample(300, n_steps=100), unseen, "hamming")
        wrong = rbm.recall(unseen & known, known=known) != unseen
        return np.array([distances.min(axis=0).mean(), distances.min(axis=1).mean(), wrong.mean()])

    assert (errors(fitted(RBM(32), X)) < errors(fitted(RBM(32, **FIXED), X))).all()


def test_the_fitted_attributes_are_the_settings_that_were_used(digits):
    X = digits[0][:400]
    rbm = RBM(8, random_state=0).fit(X)
    assert (rbm.learning_rate, rbm.n_iter_, *in_use(rbm)) == ("auto", 75, 0.1, 10, False, True)
    explicit = clone(rbm).set_params(
        learning_rate=0.1, batch_size=10, n_iter=75, sample_visible=False, centered=True
    )
    assert_array_equal(explicit.fit(X).components_, rbm.components_)
    assert in_use(rbm.set_params(**FIXED)) == (0.01, 100, True, False)
    assert not hasattr(RBM(), "learning_rate_")


def test_each_layer_of_a_stack_chooses_from_its_own_rows(digits):
    dbn = DBN((400, 8), max_updates=5, random_state=0).fit(digits[0][:400] > 0.5)
    assert (dbn.batch_size_, dbn.sample_visible_) == ([10, 10], [True, False])
    assert dbn.learning_rate_[0] == 0.01 < dbn.learning_rate_[1]


def test_sparse_rows_and_rows_of_no_weight_change_no_choice(digits, rng):
    X = digits[0][:400]
    expected = in_use(RBM(100, n_iter=0).fit(X))
    assert in_use(RBM(100, n_iter=0).fit(sparse.csr_array(X))) == expected
    padded = np.vstack([X, rng.random(X.shape) > 0.5])
    assert in_use(RBM(100, n_iter=0).fit(padded, sample_weight=np.arange(800) < 400)) == expected


@pytest.mark.parametrize("chunk", [1, 7, 300])
def test_a_stream_is_learnt_from_chunks_of_any_size(digits, chunk):
    rbm, rows = RBM(32, random_state=0), np.tile(digits[0][::2], (2, 1))
    first = in_use(rbm.partial_fit(rows[:chunk]))
    for start in range(chunk, len(rows), chunk):
        rbm.partial_fit(rows[start : start + chunk])
    assert in_use(rbm) == first and accuracy(rbm, *digits) > 0.85


def test_a_stored_model_keeps_its_choices_on_other_rows(tmp_path, digits):
    rbm, others = RBM(8, n_iter=2, random_state=0).fit(digits[0][:100]), digits[0] > 0.5
    rbm.save(tmp_path / "rbm.npz")
    copies = csrbm.load(tmp_path / "rbm.npz"), pickle.loads(pickle.dumps(rbm))
    assert in_use(rbm.partial_fit(others)) != in_use(clone(rbm).fit(others))
    for copy in copies:
        assert_identical(copy.partial_fit(others), rbm)


@pytest.mark.parametrize("name", ["rbm", "inhibited", "dbn", "dbm", "classifier"])
def test_a_default_model_of_release_0_4_0_finishes_as_it_would_have(digits, name):
    """Each was stored after four epochs."""
    X, y = digits[0][:150], digits[1][:150]
    with np.load(OLD / "answers.npz") as file:
        expected = file[name]
    for model in (
        csrbm.load(OLD / f"{name}.npz"),
        pickle.loads((OLD / f"{name}.pickle").read_bytes()),
    ):
        assert FIXED.items() <= getattr(model, "estimator", model).get_params().items()
        list(model.fit_epochs(X, y, resume=True))
        assert_allclose(answers(model, X[:5]), expected, atol=1e-5)


def test_explicit_settings_and_the_default_classifier_give_the_results_of_0_4_0(digits):
    X, y = digits[0][:150], digits[1][:150]
    models = {
        "rbm": RBM(5, **FIXED),
        "dbm": DBM((5, 3), joint_iter=1, **FIXED),
        "default_classifier": DeepClassifier(n_iter=1),
    }
    with np.load(OLD / "answers.npz") as expected:
        for name, model in models.items():
            model.set_params(random_state=0).fit(X, y)
            assert_allclose(answers(model, X[:5]), expected[name], atol=1e-4)


def test_a_model_of_release_0_1_0_still_samples_when_it_is_fitted_anew():
    pickled = pickle.loads((STORED / "pickles-0.1.0/rbm.pickle").read_bytes())
    assert pickled.sample_visible is csrbm.load(STORED / "v1/rbm.npz").sample_visible is True
