"""A model's samples beside the data, by their means and correlations."""

from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from csrbm.core.arrays import Array
from csrbm.plots import style
from csrbm.tables.density import RBMDensity

_MAX_CORRELATED_UNITS = 200


def _moments(data: pd.DataFrame, samples: pd.DataFrame, variable: Array) -> dict[str, Array]:
    """Each has a row for the data and one for the samples. Missing values are skipped."""
    widest = np.argsort(-data.var().to_numpy(), kind="stable")[:_MAX_CORRELATED_UNITS]
    # Two categories of one column exclude each other in any model, so they prove nothing.
    pairs = np.triu(variable[widest, None] != variable[widest], 1)
    return {
        "Means": np.array([rows.mean() for rows in (data, samples)]),
        "Correlations": np.array(
            [rows[widest].corr().to_numpy()[pairs] for rows in (data, samples)]
        ),
    }


def plot_moments(
    model: RBMDensity, X: Any, *, n_samples: int = 2000, random_state: Any = None
) -> Figure:
    """Draw the means and correlations of the model's samples against those of X.

    Each category counts as a 0/1 column, and the correlations are among the 200 that vary most.
    A good model's points lie on the diagonal, within the noise of the two samples.
    """
    samples = model.sample(n_samples, random_state=random_state)
    data, drawn = (pd.DataFrame(model.encode(rows)) for rows in (X, samples))
    sizes = list(map(len, model.categories_))
    variable = np.repeat(np.arange(len(sizes)), 1 if data.shape[1] == len(sizes) else sizes)
    with matplotlib.rc_context(style.RC):
        figure = style.NotebookFigure((style.WIDTH, 3.6))
        moments = _moments(data, drawn, variable)
        for axes, (title, points) in zip(figure.subplots(1, 2), moments.items(), strict=True):
            x, y = points[:, np.isfinite(points).all(axis=0)]
            axes.plot(x, y, ".", color="#0072B2", alpha=0.8 if len(x) < 1000 else 0.25, ms=3)
            limits = (
                min(*axes.get_xlim(), *axes.get_ylim()),
                max(*axes.get_xlim(), *axes.get_ylim()),
            )
            axes.axline((0, 0), slope=1, color="0.3", linewidth=0.7)
            gap = f" (root-mean-square gap {np.sqrt(np.mean((x - y) ** 2)):.3f})" if len(x) else ""
            axes.set(xlim=limits, ylim=limits, aspect="equal", title=title + gap)
            axes.set(xlabel="In the data", ylabel="In the samples")
    return figure
