"""The methods that are compared, and which settings each may choose from."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.preprocessing import FunctionTransformer

from csrbm.core.arrays import Array
from csrbm.core.training.penalties import (
    Competitive,
    CrossEntropy,
    Penalty,
    SparseGroup,
    SquaredError,
)
from csrbm.estimators.rbm import RBM
from csrbm.tables.comparison.stages import RowwiseNMF

_PENALTIES = {
    "plain": None,
    "squared_error": SquaredError(0.1),
    "cross_entropy": CrossEntropy(0.01),
    "sparse_group": SparseGroup(0.02),
    "competitive": Competitive(),
}
YARDSTICKS = ("majority", "raw")
BUILT_IN = ("raw", "pca", "nmf", *_PENALTIES)
_READINGS = ["product", "cosine", "linear", "log", "absolute"]
_MAX_UNITS, _STRENGTH_FACTOR, _ROWS_PER_UPDATE = 100, 5, 100

# For each parameter, the values to try. The first is where the search starts.
Grid = dict[str, list[Any]]


@dataclass
class Candidate:
    transformer: Any  # None for the majority guess
    grid: Grid


@dataclass(frozen=True)
class Sizes:
    """What the data's size decides for every method."""

    n_rows: int
    n_features: int
    hidden_units: int
    updates: int  # fewer than an RBM would choose, since a comparison fits hundreds

    @classmethod
    def of(cls, values: Array, hidden_units: int | None, updates: int | None) -> "Sizes":
        n_rows, n_features = len(values), values[0].size
        units = hidden_units or min(_MAX_UNITS, max(16, 2 * n_features))
        updates = updates or min(10_000, max(500, n_rows // 10))
        return cls(n_rows, n_features, units, updates)


def _for_rbm(rbm: RBM, sizes: Sizes) -> Candidate:
    """A parameter that the user has moved from its default stays as it is."""
    defaults = RBM().get_params()
    free = {name for name in defaults if getattr(rbm, name) == defaults[name]}
    fixed = {"n_components": sizes.hidden_units, "batch_size": _ROWS_PER_UPDATE}
    if {"n_iter", "max_updates"} <= free:
        fixed |= {"n_iter": sizes.updates, "max_updates": sizes.updates}
    searched: Grid = {"centered": [True, False], "learning_rate": ["auto", 0.02, 0.5]}
    grid = {name: values for name, values in searched.items() if name in free}
    if isinstance(strength := getattr(rbm.penalty, "strength", None), Real) and strength:
        steps = 1, 1 / _STRENGTH_FACTOR, _STRENGTH_FACTOR
        grid["penalty__strength"] = [float(f"{strength * step:.6g}") for step in steps]
    return Candidate(clone(rbm).set_params(**{k: v for k, v in fixed.items() if k in free}), grid)


def from_method(name: str, method: Any, sizes: Sizes) -> Candidate:
    """From a transformer or a penalty, or a pair of one and a grid."""
    method, grid = method if isinstance(method, tuple) else (method, {})
    if isinstance(method, Penalty):
        method, grid = RBM(penalty=method), {f"penalty__{key}": grid[key] for key in grid}
    if isinstance(method, type) or not (hasattr(method, "fit") and hasattr(method, "transform")):
        raise TypeError(
            f"The method {name!r} must be an instance of a transformer or a penalty, not {method!r}"
        )
    candidate = _for_rbm(method, sizes) if isinstance(method, RBM) else Candidate(clone(method), {})
    candidate.grid |= {key: list(values) for key, values in grid.items()}
    for key, values in candidate.grid.items():
        if not values:
            raise ValueError(f"The method {name!r} has no values for {key}")
        clone(candidate.transformer).set_params(**{key: values[0]})  # names a misspelt key now
    if isinstance(method, RBM):
        candidate.transformer.check_parameters()
    return candidate


def built_in(name: str, sizes: Sizes) -> Candidate:
    most = min(sizes.hidden_units, sizes.n_features, sizes.n_rows // 2)
    n_components = list(dict.fromkeys(math.ceil(most / divisor) for divisor in (1, 2, 4)))
    if name == "majority":
        return Candidate(None, {})
    if name == "raw":
        return Candidate(FunctionTransformer(), {})
    if name == "pca":
        return Candidate(PCA(), {"n_components": n_components})
    if name == "nmf":
        return Candidate(RowwiseNMF(tol=0.01, max_iter=100), {"n_components": n_components})
    grid = {"penalty__reading": _READINGS} if name == "competitive" else {}
    return from_method(name, (RBM(penalty=_PENALTIES[name]), grid), sizes)
