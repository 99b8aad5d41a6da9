"""What a reader needs in order to read a figure."""

import pandas as pd
import pytest

from csrbm.study.experiments.sweep.present import accuracy_against_size
from csrbm.study.shared.artefacts import Context


@pytest.mark.parametrize(("points", "scale"), [(0.3, "linear"), (20, "symlog")])
def test_the_leads_in_figure_2_have_a_scale_whatever_their_size(points, scale):
    where = {"kernel": "linear", "hidden_units": 16, "seed": 0}
    sweep = pd.DataFrame(
        where | {"method": ["plain", "competitive"], "accuracy": [0.7, 0.7 + points / 100]}
    )
    context = Context({"name": "mnist", "evaluate_on": "test"})
    _, leads = accuracy_against_size(context, sweep, sweep[:1]).axes
    low, high = leads.get_ylim()
    assert sum(low <= tick <= high for tick in leads.get_yticks()) >= 3
    assert leads.get_yscale() == scale and low < 0 < points < high
