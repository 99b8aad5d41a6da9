"""What release 0.4.0 stored. The files stand for users' own: never regenerate them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from stored import STORED

from csrbm import Predictor, load

FOLDER = STORED / "tables-0.4.0"
TABLE = pd.read_csv(STORED / "density-0.3.0/table.csv")
with np.load(FOLDER / "answers.npz") as file:
    ANSWERS = dict(file)


def unpickled(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def test_a_density_and_an_imputer_give_the_same_answers():
    filled = pd.read_csv(FOLDER / "imputed.csv")
    for model in (load(FOLDER / "density.npz"), unpickled("density")):
        assert_allclose(model.score_samples(TABLE), ANSWERS["score_samples"], atol=1e-4)
        assert_frame_equal(model.impute(TABLE), filled)
    assert_frame_equal(unpickled("imputer").transform(TABLE), filled)


def test_a_predictor_gives_the_same_labels():
    for model in (Predictor.load(FOLDER / "predictor.npz"), unpickled("predictor")):
        assert model.predict(TABLE).tolist() == ANSWERS["labels"].tolist()


def test_a_comparison_keeps_its_findings_and_its_report():
    pytest.importorskip("pandas", minversion="3")  # which pickled its frames
    result = unpickled("comparison")
    assert result.summary == ANSWERS["summary"] and "The ranking" in result.to_html()
    assert result.best_estimator_.predict(TABLE).tolist() == ANSWERS["labels"].tolist()
