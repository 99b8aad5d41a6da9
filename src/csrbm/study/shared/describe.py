"""What the study measures of a model's hidden units, apart from accuracy."""

from typing import Any

import numpy as np
import pandas as pd

from csrbm.core import measures
from csrbm.core.arrays import Array, map_rows
from csrbm.study.shared.records import Row


def activity(hidden: Array) -> Row:
    """Rows of all zeros have no Hoyer sparseness, so its mean leaves them out."""
    return {
        "hoyer": float(pd.Series(map_rows(measures.hoyer_sparseness, hidden)).mean()),
        "mean_activation": float(hidden.mean(dtype=np.float64)),
        "dead_units": measures.count_dead_units(hidden),
    }


def filters(components: Array, image_shape: Array) -> Row:
    is_image = len(image_shape) and min(image_shape) > 1
    images = components.reshape(-1, *image_shape) if is_image else None
    return {
        "homogeneity": measures.homogeneity(components),
        "near_duplicates": measures.count_near_duplicates(components),
        "noise_like": float("nan") if images is None else measures.count_noise_like(images),
    }


def live_hoyer(hidden: Array) -> float:
    """Leave out the dead units. One that is always off makes every row sparser, to no use."""
    live = hidden[:, np.ptp(hidden, axis=0) >= measures.DEAD_BELOW]
    return activity(live)["hoyer"] if live.shape[1] > 1 else float("nan")


def penalty(model: Any) -> Row:
    """Return the competitive rule's formula, or another penalty's lambda."""
    found = getattr(model, "penalty", None)
    return {name: getattr(found, name, None) for name in ("reading", "strength")}
