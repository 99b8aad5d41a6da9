"""What a reader needs in order to read a figure."""

import pandas as pd
import pytest
from projects import ROOT, config

from csrbm.study.paper.filters.present import filter_grids
from csrbm.study.paper.sweep.present import accuracy_against_size
from csrbm.study.shared.artefacts import Context


def figure_2(points, overlay="{}"):
    where = {"kernel": "linear", "hidden_units": 16, "seed": 0, "fold": 0, "n_scored": 100}
    sweep = pd.DataFrame(
        where | {"method": ["plain", "competitive"], "accuracy": [0.7, 0.7 + points / 100]}
    )
    context = Context({"name": "mnist", "evaluate_on": "test"}, config(overlay).model_dump())
    return accuracy_against_size(context, sweep, sweep[:1])


@pytest.mark.parametrize(("points", "scale"), [(0.3, "linear"), (20, "symlog")])
def test_the_leads_in_figure_2_have_a_scale_whatever_their_size(points, scale):
    _, leads = figure_2(points).axes
    low, high = leads.get_ylim()
    assert sum(low <= tick <= high for tick in leads.get_yticks()) >= 3
    assert leads.get_yscale() == scale and low < 0 < points < high


@pytest.mark.parametrize("points", [-7, 7])
def test_a_large_lead_leaves_a_tick_on_each_side_of_zero(points):
    _, leads = figure_2(points).axes
    low, high = leads.get_ylim()
    assert {-1, 1} <= {tick for tick in leads.get_yticks() if low <= tick <= high}


def test_figure_2_says_how_its_models_were_trained():
    schedule = (ROOT / "workflow/presets/schedule.yaml").read_bytes()
    assert figure_2(1, schedule).get_suptitle() == "MNIST, 1,000 epochs without momentum"


def test_figure_3_says_which_baseline_is_the_plain_rbm():
    strengths = {"plain": None, "squared_error": 0.03, "cross_entropy": None, "competitive": None}
    pictures = {"image_shape": [1, 2], "groups": {name: [[1, -1]] for name in strengths}}
    pictures["measures"] = [{"method": m, "strength": value} for m, value in strengths.items()]
    figure = filter_grids(Context({}, config("{}").model_dump()), pictures)
    assert ["λ = 0" in axes.get_title() for axes in figure.axes[:4]] == [False, False, True, False]
