"""The ranking: as a function, as a command and as a target, with a user's rule in the race."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import FunctionTransformer

from csrbm import DBM, DBN, RBM, SquaredError, compare, plot_filters
from csrbm.tables.comparison import candidates, folds, scoring
from csrbm.tables.comparison.folds import Rows
from csrbm.tables.comparison.stages import Classifier

QUICK = {"max_updates": 20, "n_jobs": 1, "verbose": False}
ONLY_RAW = dict.fromkeys(candidates.BUILT_IN[1:])
RULE = """
from dataclasses import dataclass
import numpy as np
from csrbm import Penalty

@dataclass
class KWinners(Penalty):
    strength: float = 0.1
    k: int = 2

    def signal(self, phase, memory):
        cut = np.sort(phase.hidden, axis=1)[:, [-self.k]]
        return -self.strength * phase.hidden * (phase.hidden < cut)
"""


@pytest.fixture(scope="module")
def wine():
    frame = load_wine(as_frame=True).frame.iloc[::2]
    frame = frame.rename(columns={"alcohol": "<b>alcohol</b> $x$"}).assign(
        cellar=np.resize(["a", "b", "c"], 89)
    )
    return frame.assign(hue=frame["hue"].mask(frame.index % 14 == 0))


def test_the_search_keeps_what_scores_best():
    grid = {"a": [0, 1, 2], "b": [5, 6, 7]}
    settings, score, model = scoring.search(
        grid, lambda s: (-abs(s["a"] - 1) - abs(s["b"] - 7), dict(s))
    )
    assert settings == model == {"a": 1, "b": 7} and score == 0


@pytest.mark.parametrize("best", scoring.SVM_CS)
def test_the_race_picks_the_c_that_validates_best(monkeypatch, rng, best):
    """Under the other C, this SVM learns every label wrongly."""
    fit = Classifier.fit
    monkeypatch.setattr(Classifier, "fit", lambda X, y, C, w: fit(X, y ^ (best != C), C, w))
    y = np.arange(60) % 2
    result = compare(rng.random((60, 1)) + 2 * y[:, None], y, methods=ONLY_RAW, **QUICK)
    assert result.ranking.loc[0, ["accuracy", "settings"]].tolist() == [1, f"C {best}"]
    assert result.best_estimator_.predict([[0.5], [2.5]]).tolist() == [0, 1]


def test_uneven_classes_are_weighted_and_tuned_by_balanced_accuracy(rng):
    """Column 0 singles out a few of the rare rows, and column 1 nearly all, with false alarms."""
    y = np.arange(600) < 60
    X = (
        np.column_stack([np.arange(600) < 12, y | (rng.random(600) < 0.2)])
        + rng.random((600, 2)) / 9
    )
    one = FunctionTransformer(lambda X, i: X[:, [i]]), {"kw_args": [{"i": 0}, {"i": 1}]}
    result = compare(X, y, methods=ONLY_RAW | {"one": one}, **QUICK)
    row = result.ranking.set_index("method").loc["one"]
    assert "{'i': 1}" in row["settings"] and row["balanced_accuracy"] > 0.85 > row["accuracy"]
    assert result.recall.loc[True, ["one", "majority"]].tolist() == [1, 0]
    assert result.best_estimator_.predict([[0, 1]]).tolist() == [True]


def test_test_rows_change_no_model_and_no_choice(rng):
    X, y = load_wine(return_X_y=True)
    X = np.where(rng.random(X.shape) < 0.1, np.nan, X)
    is_test = folds.deal(y, np.arange(len(y)), np.random.default_rng([0, 0])) == 2
    other = np.column_stack([np.where(is_test[:, None], 100 * rng.random(X.shape), X), is_test])
    sizes = candidates.Sizes(len(y), 13, 8, 20)
    (first, filters), (second, same) = (
        scoring.run(
            "m",
            candidates.built_in("squared_error", sizes),
            Rows(rows, y, np.arange(len(y))),
            0,
            2,
            0,
        )
        for rows in (X, other)
    )
    assert [row[:-1] for row in same] == filters and first["settings"] == second["settings"]
    assert first["accuracy"] > 0.8 > second["accuracy"]


def test_gaps_and_ranges_come_from_the_rows_that_are_fitted(rng):
    X, y = rng.exponential(size=(50, 1)), np.arange(50) % 2
    rows, seen = Rows(X, y, np.arange(50)), []
    fitted, validated, _ = folds.split(rows, 0, 0, 0)
    X[validated], X[fitted[0]] = 1000, np.nan
    spy = FunctionTransformer(lambda scaled: seen.append(scaled) or scaled)
    scoring.run("spy", candidates.Candidate(spy, {}), rows, 0, 0, 0)
    known = X[fitted[1:]]
    assert (seen[0].min(), seen[0].max()) == (0, 1)
    assert seen[0][0, 0] == pytest.approx((np.median(known) - known.min()) / np.ptp(known))


def test_each_repeat_deals_the_rows_anew():
    rows = Rows(np.zeros((100, 1)), np.arange(100) % 2, np.arange(100))
    first, second = (set(folds.split(rows, repeat, 0, 0)[2]) for repeat in (0, 1))
    assert len(first) == len(second) == 20 and len(first & second) < 10


class Memoriser(TransformerMixin, BaseEstimator):
    """Gives the label of any row that it was fitted on."""

    def fit(self, X, y):
        self.labels_ = {row.tobytes(): label for row, label in zip(X, y, strict=True)}
        return self

    def transform(self, X):
        return np.array([[self.labels_.get(row.tobytes(), 0.5)] for row in X])


def test_nothing_leaks_a_label_that_the_rows_do_not_hold(rng):
    frame = pd.DataFrame(rng.random((200, 3))).assign(row=range(200), kind=np.arange(200) // 100)
    for y in ("kind", frame["kind"]):
        result = compare(frame, y, methods=ONLY_RAW | {"memory": Memoriser()}, **QUICK)
        assert result.ranking["accuracy"].max() < 0.62


def test_a_users_rbm_is_searched_like_ours_but_keeps_what_they_set():
    sizes = candidates.Sizes(300, 10, 20, 500)
    candidate = candidates.from_method(
        "m", RBM(7, penalty=SquaredError(0.5), learning_rate=0.2), sizes
    )
    assert (candidate.transformer.n_components, candidate.transformer.max_updates) == (7, 500)
    assert candidate.grid == {"centered": [True, False], "penalty__strength": [0.5, 0.1, 2.5]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": "cultivar"}, "no column is named"),
        ({"y": "proline"}, "not a measurement"),
        ({"y": [0, 1]}, "shapes"),
        ({"methods": {"m": RBM}}, "'m' must be an instance"),
        ({"methods": {"m": (RBM(), {"rate": [1]})}}, "rate"),
        ({"methods": {"plane": None}}, "not 'plane'"),
        ({"methods": {"majority": None}}, "is a reference"),
        ({"groups": "cellar"}, "'cellar' must stay in one fold.*3 values.*groups=False"),
        ({"groups": [1, 2]}, "must name a column"),
        ({"na": "missing"}, "na must be one of"),
    ],
)
def test_mistakes_are_named_before_the_race(wine, arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare(wine, **{"y": "target", **arguments})


def test_the_command_ranks_a_users_rule_and_writes_a_report(tmp_path, wine):
    wine.to_csv(tmp_path / "my wine.csv.gz")
    (tmp_path / "rules.py").write_text(RULE)
    command = "-P -m csrbm compare --label target --penalty rules:KWinners --updates 20 --cores 2"
    done = subprocess.run(
        [sys.executable, *command.split(), "my wine.csv.gz"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.stdout.endswith("Report: comparison/report.html\n"), done.stderr
    assert "%|" not in done.stderr  # a progress bar, which has no place in a log
    ranking = pd.read_csv(tmp_path / "comparison/ranking.csv", index_col="method")
    assert (
        set(ranking.index) == {*candidates.BUILT_IN, "majority", "KWinners"}
        and ranking["accuracy"]["raw"] > 0.9
    )
    page = (tmp_path / "comparison/report.html").read_text("utf-8")
    assert page.index("scores best") < page.index("<table") and "paper" not in page
    assert "&lt;b&gt;alcohol&lt;/b&gt; $x$" in page and "left out: the table&#39;s index" in page


def test_inverse_transform_and_score(digits):
    X = digits[0]
    rbm = RBM(32, batch_size=20, random_state=0).fit(X)
    np.testing.assert_array_equal(rbm.inverse_transform(rbm.transform(X)), rbm.reconstruct(X))
    assert rbm.score(X) == rbm.score_samples(X).mean()
    for kind in (DBN, DBM):
        stack = kind((48, 32), batch_size=20, n_iter=30, random_state=0).fit(X)
        error = np.square(stack.inverse_transform(stack.transform(X)) - X).mean()
        assert (
            stack.score(X) == pytest.approx(-error, rel=1e-4) and error < 0.8 * X.var(axis=0).mean()
        )
    with pytest.raises(ValueError, match="64 columns"):
        rbm.inverse_transform(X)


@pytest.mark.parametrize("visible", ["bernoulli", "gaussian"])
def test_a_grid_search_needs_no_labels(digits, visible):
    X = (digits[0] > 0.5) * np.float32(1 if visible == "bernoulli" else 3)
    rbm = RBM(16, visible=visible, batch_size=20, random_state=0)
    assert GridSearchCV(rbm, {"n_iter": [0, 10]}, cv=2).fit(X).best_params_ == {"n_iter": 10}


def test_plot_filters_draws_the_weights(digits):
    rbm = RBM(4, n_iter=1, random_state=0).fit(digits[0])
    drawn = plot_filters(rbm).axes[0].images[0].get_array()
    np.testing.assert_array_equal(drawn[:8, 9:], rbm.components_[1].reshape(8, 8))
    figure = plot_filters(rbm.fit(pd.DataFrame(digits[0][:, 20:22], columns=["$a^$", "b"])))
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["$a^$", "b"]
    assert figure._repr_png_().startswith(b"\x89PNG")
