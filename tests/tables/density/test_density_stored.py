"""What release 0.3.0 stored. The files stand for users' own: never regenerate them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from stored import STORED

from csrbm import load

FOLDER = STORED / "density-0.3.0"
TABLE = pd.read_csv(FOLDER / "table.csv")
with np.load(FOLDER / "answers.npz") as file:
    ANSWERS = dict(file)


@pytest.fixture(params=["npz", "pickle", "saved again"])
def stored(request, tmp_path):
    def open_model(name):
        if request.param == "pickle":
            return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())
        model = load(FOLDER / f"{name}.npz")
        if request.param == "npz":
            return model
        model.save(tmp_path / "again.npz")
        return load(tmp_path / "again.npz")

    return open_model


@pytest.mark.parametrize("method", ["score_samples", "score_cells", "transform"])
def test_a_density_gives_the_same_answers(stored, method):
    assert_allclose(getattr(stored("density"), method)(TABLE), ANSWERS[method], atol=1e-4)


def test_a_density_and_an_imputer_fill_in_the_same_values(stored):
    assert_frame_equal(stored("density").impute(TABLE), pd.read_csv(FOLDER / "imputed.csv"))
    numbers = TABLE.drop(columns="kind").to_numpy()
    assert_allclose(stored("imputer").transform(numbers), ANSWERS["imputer"], atol=1e-4)


def test_a_density_samples_like_its_table(stored):
    drawn = stored("density").sample(1000, n_steps=1)
    assert drawn["wing"].equals(drawn["wing"].round(1))
    assert drawn["grams"].between(TABLE["grams"].min(), TABLE["grams"].max()).all()
    assert drawn["grams"].mean() == pytest.approx(TABLE["grams"].mean(), rel=0.05)
    assert 0.3 < (drawn["fleas"] == 0).mean() < 0.65


def test_an_unfinished_fit_keeps_its_plan_and_finishes():
    model = load(FOLDER / "unfinished.npz")
    list(model.fit_epochs(TABLE, resume=True))
    assert model.n_iter_ == ANSWERS["finished_epochs"]
    assert model.score(TABLE) > ANSWERS["finished_score"] - 0.1


@pytest.mark.parametrize(
    "damage", [{"step": 0.0}, {"means": np.zeros(1)}, {"tail_scales": -np.ones(2)}]
)
def test_a_bad_summary_of_the_bins_is_refused(tmp_path, damage):
    model = load(FOLDER / "density.npz")
    vars(model._variables.bins[1]).update(damage)
    with pytest.raises(ValueError, match=r"would not open again.*numbers"):
        model.save(tmp_path / "model.npz")
