"""Values read off the training curves of one seed."""

import math

import numpy as np
import pandas as pd

_N_POINTS = 20


def work_done(epochs: pd.DataFrame) -> pd.Series:
    """Count the matrix arithmetic up to each epoch's end, in plain updates."""
    return (epochs["updates"].diff().fillna(0) * epochs["relative_cost"]).cumsum()


def accuracies_at_equal_work(*curves: pd.DataFrame) -> list[float]:
    """Average each curve's accuracy over evenly spaced amounts of work that all of them reach.

    Straight lines join the epochs that have an accuracy.
    """
    scored = [c.assign(work=work_done(c)).dropna(subset="probe_accuracy") for c in curves]
    points = np.linspace(0, min(c["work"].max() for c in scored), _N_POINTS + 1)[1:]
    return [float(np.interp(points, c["work"], c["probe_accuracy"]).mean()) for c in scored]


def correlation_with_fit(points: pd.DataFrame) -> float:
    """Return Spearman's correlation between inhibition and minus the reconstruction error."""
    inhibition, fit = points["inhibition"].rank(), (-points["reconstruction_error"]).rank()
    return float(inhibition.corr(fit)) if min(inhibition.nunique(), fit.nunique()) > 1 else math.nan
