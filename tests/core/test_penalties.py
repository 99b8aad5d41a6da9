import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from oracles import finite_differences
from scipy.ndimage import gaussian_filter
from scipy.spatial.distance import cosine
from scipy.special import expit
from sklearn.base import clone

from csrbm import (
    RBM,
    Competitive,
    CrossEntropy,
    Penalty,
    Phase,
    SparseGroup,
    SquaredError,
    UniformInhibition,
    hoyer_sparseness,
    load,
)
from csrbm.core import measures
from csrbm.core.training.penalties import READINGS


@pytest.fixture
def case(rng):
    return rng.random((9, 6)), rng.normal(size=(6, 7)), rng.normal(size=7)


def assert_descends(penalty, cost, v, w, c):
    s = penalty.signal(Phase(w, v @ w, expit(v @ w + c), v, np.random.default_rng(1)), {})
    assert np.abs(s).max() > 1e-3
    for parameter, step in ((w, v.T @ s / len(v)), (c, s.mean(axis=0))):
        slope = finite_differences(lambda: cost(expit(v @ w + c)), parameter)
        assert_allclose(step, -slope, atol=1e-8)


def test_squared_error(case):
    assert_descends(SquaredError(0.7, 0.05), lambda q: 0.7 * ((0.05 - q.mean(0)) ** 2).sum(), *case)


@pytest.mark.parametrize("l1_ratio", [0, 0.3])
def test_sparse_group_with_a_short_last_group(case, l1_ratio):
    def cost(q):
        norms = sum(np.linalg.norm(q[:, i : i + 3], axis=1) for i in (0, 3, 6))
        return 0.5 * ((1 - l1_ratio) * norms + l1_ratio * q.sum(axis=1)).mean()

    assert_descends(SparseGroup(0.5, 3, l1_ratio), cost, *case)


def test_sparse_group_by_similarity(case, rng):
    v, w, c = case
    w = w[:, [0, 1, 2, 1, 2, 0]] + rng.normal(size=(6, 6)) / 100

    def cost(q):
        return sum(np.linalg.norm(q[:, pair], axis=1) for pair in ([0, 5], [1, 3], [2, 4])).mean()

    assert_descends(SparseGroup(1.0, 2, grouping="similarity"), cost, v, w, c[:6])


@pytest.mark.parametrize("winner", ["best", "random"])
@pytest.mark.parametrize("reading", READINGS)
def test_competitive(case, reading, winner):
    v, w, c = case
    d, drawn = np.zeros((9, 7)), np.random.default_rng(1).integers(7, size=9)
    for i, row in enumerate(v):
        best = np.argmin([cosine(row, column) for column in w.T])
        spared = best if winner == "best" else drawn[i]
        for j in set(range(7)) - {spared}:
            similarity = 1 - cosine(w[:, spared], w[:, j])
            shapes = {"absolute": abs(similarity), "dissimilar": 1 - similarity}
            d[i, j] = shapes.get(reading, max(0, similarity))
        a, q_w = max(0, 1 - cosine(row, w[:, best])), expit(row @ w[:, best] + c[best])
        forces = {"cosine": a, "cosine_log": a}
        forces |= dict.fromkeys(["product", "product_linear", "dissimilar"], a * q_w)
        d[i] *= q_w / (d[i].sum() or 1) if reading == "shared" else forces.get(reading, q_w)

    def cost(q):
        is_linear = reading in ("linear", "cosine", "product_linear", "dissimilar")
        return (d * (q if is_linear else -np.log(1 - q))).sum(axis=1).mean()

    assert_descends(Competitive(reading, winner), cost, v, w, c)


OWN_STEPS = {
    "find_winners": lambda self, phase: phase.hidden.argmin(axis=1),
    "sample_cosine": lambda self, phase, winners: np.ones(len(winners)),
    "similarity": lambda self, phase, units: phase.hidden,
    "formula": lambda self, a, q_w, S: a + q_w,
    "slope": lambda self, q: q**2,
}


@pytest.mark.parametrize("step", OWN_STEPS)
def test_a_subclass_replaces_one_step_and_keeps_the_random_winner(case, step):
    v, w, c = case
    mine = type("OneStepReplaced", (Competitive,), {step: OWN_STEPS[step]})

    def signal(penalty):
        return penalty.signal(Phase(w, v @ w, expit(v @ w + c), v, np.random.default_rng(1)), {})

    drawn = np.random.default_rng(1).integers(7, size=9)
    assert not signal(mine(winner="random"))[np.arange(9), drawn].any()
    assert signal(mine())[np.arange(9), drawn].any()
    for winner in ("best", "random"):
        assert not np.allclose(signal(mine(winner=winner)), signal(Competitive(winner=winner)))


def test_the_default_reading_follows_both_of_the_papers_statements():
    assert Competitive() == Competitive("product", winner="best")


def test_uniform_inhibition(case):
    assert_descends(UniformInhibition(0.3), lambda q: -0.3 * np.log(1 - q).sum(1).mean(), *case)


@pytest.mark.parametrize("batch_size", [1, 20])
def test_a_random_winner_repeats_and_resumes_exactly(digits, tmp_path, batch_size):
    X, rule = digits[0][:60], Competitive(winner="random")
    whole = RBM(8, penalty=rule, batch_size=batch_size, n_iter=2, random_state=0).fit(X)
    clone(whole).set_params(n_iter=1).fit(X).save(tmp_path / "half.npz")
    assert_array_equal(load(tmp_path / "half.npz").partial_fit(X).components_, whole.components_)
    best = clone(whole).set_params(penalty__winner="best").fit(X)
    assert not np.allclose(best.components_, whole.components_)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("reading", ["cosine", "cosine_log"])
def test_a_blank_or_opposed_sample_inhibits_nothing(reading):
    w, v = np.float32([[1, 3], [0, 4]]), np.float32([[0, 0], [-1, -1], [2, 0]])
    inhibition = Competitive(reading).inhibition(Phase(w, v @ w, expit(v @ w), v))
    assert_allclose(inhibition, [[0, 0], [0, 0], [0, 0.6]], rtol=1e-6)
    assert inhibition.dtype == np.float32


def test_a_penalty_sees_the_undamaged_rows_of_its_batch(digits):
    seen = []

    class Watcher(Penalty):
        def signal(self, phase, memory):
            assert_allclose(phase.visible @ phase.weights, phase.drive, atol=1e-5)
            seen.extend(phase.visible.tolist())
            return 0

    X = digits[0][:25]
    RBM(4, penalty=Watcher(), batch_size=10, n_iter=1, corruption=0.3).fit(X)
    assert sorted(seen) == sorted(X.tolist())


def test_cross_entropy_worked_example():
    penalty, memory = CrossEntropy(strength=2, target=0.1), {}
    first = penalty.signal(Phase(None, None, np.array([[0.2, 0.0], [0.4, 0.2]]), None), memory)
    assert_allclose(first, [-0.4, 0], atol=1e-12)
    # The running means become 0.9 * 0.3 + 0.1 * 0.8 and 0.9 * 0.1.
    assert_allclose(
        penalty.signal(Phase(None, None, np.array([[0.8, 0.0]]), None), memory), [-0.5, 0.02]
    )


@pytest.mark.parametrize(
    "penalty", [SquaredError(1), CrossEntropy(0.1), SparseGroup(0.3), Competitive("absolute")]
)
def test_each_penalty_lowers_activity(digits, penalty):
    X, _ = digits
    plain, sparse = (RBM(16, penalty=p, random_state=0).fit_transform(X) for p in (None, penalty))
    assert sparse.mean() < 0.9 * plain.mean()


@pytest.mark.parametrize(
    ("penalty", "word"),
    [
        (Competitive("cubic"), "reading"),
        (Competitive(winner="worst"), "winner"),
        (UniformInhibition(-1), "strength"),
        (SquaredError(-1), "strength"),
        (CrossEntropy(target=2), "target"),
        (SparseGroup(group_size=0), "group_size"),
        ("competitive", "penalty"),
    ],
)
def test_a_bad_penalty_is_named(digits, penalty, word):
    with pytest.raises(ValueError, match=word):
        RBM(4, penalty=penalty).fit(digits[0])


def test_hoyer_edge_cases():
    rows = [[0, 0, 0, 3], [2, 2, 2, 2], [0, 0, 0, 0], [0, 1e-300, 0, 0], [3, -4, 0, 0]]
    assert_allclose(hoyer_sparseness(rows), [1, 0, np.nan, 1, 2 - 7 / 5])
    assert hoyer_sparseness(np.float32([1e-44, 0, 0])) == 1
    assert np.isnan(hoyer_sparseness([5.0]))


@given(arrays(np.float32, st.integers(2, 20), elements=st.floats(0, 1, width=32)).filter(np.any))
def test_hoyer_is_a_share_that_ignores_scale(vector):
    assert 0 <= hoyer_sparseness(vector) <= 1
    assert hoyer_sparseness(1024 * vector) == pytest.approx(hoyer_sparseness(vector))


def test_filter_measures(rng):
    noise = rng.normal(size=(5, 28, 28))
    assert (
        measures.count_noise_like(np.concatenate([noise[:2], gaussian_filter(noise, (0, 2, 2))]))
        == 2
    )
    assert measures.homogeneity(np.array([[1.0, 0], [2, 0], [0, 1]])) == pytest.approx(2 / 3)
    assert measures.count_dead_units(np.array([[0, 1, 0.2], [0.001, 1, 0.7]])) == 2


def test_near_duplicates_are_counted_by_filter_and_by_signed_cosine():
    def at(*angles):
        return (
            np.column_stack([np.cos(angles), np.sin(angles)])
            * np.arange(1, len(angles) + 1)[:, None]
        )

    assert measures.count_near_duplicates(at(0, np.arccos(0.951), 2)) == 2
    assert measures.count_near_duplicates(at(0, np.arccos(0.949), np.pi)) == 0
    assert measures.count_near_duplicates(at(0, 0.01, 0.02, 0.03)) == 4
    assert measures.count_near_duplicates(at(0)) == 0
    assert measures.count_near_duplicates(np.zeros((3, 2))) == 0


def test_groups_by_similarity_are_found_anew_every_few_batches(case):
    v, w, _ = case
    penalty, memory = SparseGroup(group_size=2, grouping="similarity", regroup_every=3), {}
    before, after = (
        Phase(w[:, k], None, expit(v @ w[:, :4]), v) for k in ([0, 0, 1, 1], [0, 1, 0, 1])
    )
    old, new = penalty.signal(before, memory), penalty.signal(after, {})
    assert not np.allclose(old, new)
    assert_allclose([penalty.signal(after, memory) for _ in range(3)], [old, old, new])
