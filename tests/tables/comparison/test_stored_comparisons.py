"""What release 0.3.0 stored, with its outputs. The files stand for users' own: never regenerate."""

import pickle
from pathlib import Path

import pandas as pd
import pytest

from csrbm import Predictor, cli

STORED = Path(__file__).parent / "stored-0.3.0"
NEW_ROWS = pd.read_csv(STORED / "new_rows.csv")


def unpickled(name):
    if name == "comparison":
        # It holds frames that pandas 3 pickled, and an older pandas cannot open those.
        pytest.importorskip("pandas", minversion="3")
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize(
    ("model", "column"), [("model.npz", "expected"), ("rbm_model.npz", "expected_of_rbm")]
)
def test_a_predictors_file_gives_the_same_labels(tmp_path, model, column):
    expected = NEW_ROWS[column].tolist()
    assert Predictor.load(STORED / model).predict(NEW_ROWS).tolist() == expected
    words = "predict", STORED / model, STORED / "new_rows.csv", "-o", tmp_path / "out.csv"
    cli.main(list(map(str, words)))
    assert pd.read_csv(tmp_path / "out.csv")["prediction"].tolist() == expected


def test_a_pickled_predictor_gives_the_same_labels_and_can_be_saved(tmp_path):
    for model in (unpickled("predictor"), unpickled("comparison").best_estimator_):
        model.save(tmp_path / "m.npz")
        for opened in (model, Predictor.load(tmp_path / "m.npz")):
            assert opened.predict(NEW_ROWS).tolist() == NEW_ROWS["expected"].tolist()


def test_a_pickled_comparison_keeps_its_findings_and_its_report():
    result = unpickled("comparison")
    assert result.summary == (STORED / "summary.txt").read_text("utf-8")
    assert result.ranking.to_csv(index=False) == (STORED / "ranking.csv").read_text("utf-8")
    assert "Raw input scores best, with 71.7% accuracy" in result.to_html()
