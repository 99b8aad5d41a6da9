"""From the folds' scores to the ranking, and to its answer in words."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score

from csrbm.tables.comparison import present, standings

RAW = np.array([0.8, 0.82, 0.78, 0.85, 0.75])
NOISE = np.array([0.01, -0.01, 0.02, -0.02, 0])
ERROR = np.sqrt((1 / 5 + 1 / 4) * NOISE.var(ddof=1))


def ranking_of(counts, **hits):
    """Each argument has a row for each fold, and a column for each class."""
    rows = [
        {
            "method": name,
            "fold": fold,
            "is_rbm": name not in ("raw", "majority", "pca"),
            "rows_per_class": json.dumps(list(map(int, counts[fold]))),
            "hits_per_class": json.dumps(list(map(round, hits[name][fold]))),
        }
        for name in hits
        for fold in range(5)
    ]
    same = {"repeat": 0, "hoyer": 0.5, "features": 3, "settings": '{"C": 1}', "choices": "[1]"}
    return standings.ranking(pd.DataFrame(rows).assign(**same)).set_index("method", drop=False)


def ranking(**accuracies):
    hits = {name: np.outer(values, [10_000] * 2) for name, values in accuracies.items()}
    return ranking_of([[10_000] * 2] * 5, majority=[[10_000, 0]] * 5, **hits)


def test_intervals_allow_for_the_overlap_of_folds():
    raw = ranking(raw=RAW, plain=RAW + 0.025 + NOISE).loc["raw"]
    assert raw["behind_best_ci95"] == pytest.approx(stats.t.ppf(0.975, 4) * ERROR)
    # An interval that took the folds for independent would have called this gap real.
    assert stats.ttest_1samp(0.025 + NOISE, 0).pvalue < 0.05 and raw["ties_with_best"]


@pytest.mark.parametrize("margin", [-0.001, 0.001])
@pytest.mark.parametrize(
    ("column", "base", "n_tries"), [("beats_raw", RAW, 3), ("beats_majority", 0.5, 5)]
)
def test_a_gain_must_pass_bonferronis_bar(column, base, n_tries, margin):
    gain = stats.t.ppf(1 - 0.025 / n_tries, 4) * ERROR + margin
    table = ranking(raw=RAW, pca=RAW, a=RAW, b=RAW, plain=base + gain + NOISE)
    assert table.loc["plain", column] == (margin > 0)


def test_folds_that_lack_a_class_give_the_scores_of_all_rows_together():
    counts = np.array([[9, 0], [30, 1], [2, 6], [20, 0], [14, 3]])
    hits = np.array([[9, 0], [21, 0], [1, 6], [18, 0], [14, 1]])
    table = ranking_of(counts, majority=counts * [1, 0], raw=hits)
    truth, guesses = np.repeat([0, 1], [75, 10]), np.repeat([0, 1, 1, 0], [63, 12, 7, 3])
    assert table["method"].tolist() == ["raw", "majority"]  # though it is less accurate
    assert table["accuracy"].tolist() == pytest.approx([70 / 85, 75 / 85])
    expected = [balanced_accuracy_score(truth, guesses), 0.5]
    assert table["balanced_accuracy"].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("raw", "gain", "words"),
    [
        (RAW, 0.1, "90.0% accuracy. No other method ties with it. Plain RBM beats the raw input"),
        (RAW, 0.01, "ties with it: these rows cannot tell them apart. No RBM clearly beats the"),
        (RAW, -0.1, "with 70.0%. The majority guess scores 50.0%"),
        (RAW, -0.1, "No RBM beats the raw input"),
        (RAW - 0.3, 0.02, "No method clearly beats the majority guess, which scores 50.0%"),
        (RAW - 0.3, 0, "No method beats the majority guess"),
    ],
)
def test_the_answer_follows_the_numbers(raw, gain, words):
    assert words in present.answer(ranking(raw=raw, plain=raw + gain + NOISE))


@pytest.mark.parametrize("method", ["plain", "pca"])
def test_a_method_that_ties_with_the_raw_input_is_no_headline(method):
    tied, ahead = (
        present.answer(ranking(raw=RAW, **{method: RAW + x + NOISE})) for x in (0.01, 0.1)
    )
    assert tied.startswith("There is no clear gain over the raw input") and "81.0%" in tied
    assert "scores best" not in tied and "scores best, with 90.0%" in ahead
