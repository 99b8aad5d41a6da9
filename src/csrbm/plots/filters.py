"""What a model's hidden units respond to."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from sklearn.utils.validation import check_is_fitted

from csrbm.core.arrays import Array
from csrbm.plots import pictures, style

_MAX_NAMES, _MAX_NAME_LENGTH = 40, 36


def draw_filters(filters: Array, image_shape: Sequence[int], names: Sequence[str]) -> Figure:
    """As pictures, or else as a heat map of the inputs with the largest weights."""
    limit = np.quantile(np.abs(filters), 0.995) or 1
    colours: dict[str, Any] = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
    shown = np.sort(np.argsort(-np.linalg.norm(filters, axis=0))[:_MAX_NAMES])
    figure = style.NotebookFigure((style.WIDTH, 5.5 if image_shape else 1.1 + 0.17 * len(shown)))
    axes = figure.subplots()
    if image_shape:
        image = pictures.show(axes, filters, list(image_shape), "", **colours)
    else:
        image = pictures.show(axes, filters.T[shown], [], "", **colours)
        labels = [" ".join(names[i].split()) if names else f"column {i}" for i in shown]
        cut = [x if len(x) <= _MAX_NAME_LENGTH else x[: _MAX_NAME_LENGTH - 1] + "…" for x in labels]
        axes.set_yticks(range(len(shown)), cut, parse_math=False)
        axes.set_xlabel("Hidden unit")
        if len(shown) < filters.shape[1]:
            axes.set_ylabel(
                f"The {len(shown)} of {filters.shape[1]:,} inputs with the largest weights"
            )
    figure.colorbar(image, label="Weight", shrink=0.8, extend="both")
    return figure


def plot_filters(
    model: Any,
    *,
    image_shape: Sequence[int] | None = None,
    feature_names: Sequence[str] | None = None,
    n_filters: int = 100,
) -> Figure:
    """Draw the weights of a fitted RBM, RBMDensity or SOM, or of a stack's first layer.

    A model that was fitted on a data frame, or is given `feature_names`, gets a heat map under
    those names. Otherwise rows of 25 or more values whose number is a square are drawn as pictures.
    `image_shape`, as (height, width), sets another shape, and `()` asks for the heat map. An
    RBMDensity's inputs are named by their column and their category or bin.
    """
    check_is_fitted(model)
    if hasattr(model, "rbm_"):
        variables, model = model._variables, model.rbm_
        if feature_names is None and (variables.labels or not variables.units.is_binary):
            feature_names = variables.unit_names()
    model = getattr(model, "estimator_", model)
    filters = model.layers_[0].weights.T if hasattr(model, "layers_") else model.components_
    n_features, side = filters.shape[1], round(filters.shape[1] ** 0.5)
    names = getattr(model, "feature_names_in_", []) if feature_names is None else feature_names
    if len(names) not in (0, n_features):
        raise ValueError(f"feature_names has {len(names)} names for {n_features} features")
    if image_shape is None:
        image_shape = (side, side) if side**2 == n_features >= 25 and not len(names) else ()
    if len(image_shape) and (len(image_shape) != 2 or np.prod(image_shape) != n_features):
        raise ValueError(f"image_shape {tuple(image_shape)} does not fit {n_features} features")
    with matplotlib.rc_context(style.RC):
        return draw_filters(filters[:n_filters], list(image_shape), list(map(str, names)))
