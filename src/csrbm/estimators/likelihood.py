"""Partition functions and likelihoods of fitted models."""

from typing import Any

import numpy as np
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from csrbm.core.arrays import Array, dense_rows, drawn_rows
from csrbm.core.likelihood.partition import (
    annealed_log_partition,
    exact_log_partition,
    reverse_log_partition,
)
from csrbm.estimators import threads
from csrbm.estimators.deep import DBM
from csrbm.estimators.rbm import RBM


def _check_model(model: Any) -> None:
    if not isinstance(model, RBM | DBM):
        raise TypeError(f"Likelihoods need an RBM or a DBM, not a {type(model).__name__}")
    check_is_fitted(model)
    if isinstance(model, DBM) and not model._fitted_units.is_binary:
        raise ValueError("A DBM's likelihood needs Bernoulli visible units")


def log_partition(
    model: RBM | DBM,
    method: str = "exact",
    *,
    n_runs: int = 100,
    n_temperatures: int = 14_500,
    random_state: Any = None,
    n_jobs: int | None = None,
    start: Any = None,
) -> tuple[float, float]:
    """log Z and its standard error, which is 0 for `method="exact"`.

    "exact" enumerates the smaller layer (of a DBM: the odd layers or the even ones), up to 25
    units. "ais" anneals from the training data's base rates; its error can be too small, and its
    value too low, when the runs miss a mode. "reverse_ais", for an RBM, anneals back from rows of
    data in `start`, and tends to be too high, so the two bracket the value. `random_state` and
    `n_jobs` default to the model's.
    """
    _check_model(model)
    layer = model.layer_ if isinstance(model, RBM) else model.stack_.as_layer()
    if n_jobs is not None and (not isinstance(n_jobs, int | np.integer) or n_jobs == 0):
        raise ValueError(f"n_jobs must be None or an integer other than 0, not {n_jobs!r}")
    in_threads = threads.in_kernels(n_jobs or model.n_jobs)
    if method == "exact":
        with in_threads:
            return exact_log_partition(layer), 0.0
    if method not in ("ais", "reverse_ais"):
        raise ValueError(f'method must be "exact", "ais" or "reverse_ais", not {method!r}')
    if method == "reverse_ais" and (start is None or not isinstance(model, RBM)):
        raise ValueError("Reverse AIS needs an RBM, and rows of data in start")
    check_scalar(n_runs, "n_runs", (int, np.integer), min_val=2)
    check_scalar(n_temperatures, "n_temperatures", (int, np.integer), min_val=1)
    base_bias = layer.visible_bias.copy()
    base_bias[: model.n_features_in_] = layer.units.bias_for(model.data_mean_)
    rng = model._generator_for(random_state)
    with in_threads:
        if method == "reverse_ais":
            X = model._check_input(start)
            rows = dense_rows(X, drawn_rows(np.ones(X.shape[0]), n_runs, rng))
            return reverse_log_partition(layer, base_bias, rows, n_temperatures, rng)
        return annealed_log_partition(layer, base_bias, n_runs, n_temperatures, rng)


def log_likelihood(
    model: RBM | DBM, X: Any, method: str = "exact", *, log_z: float | None = None, **options: Any
) -> Array:
    """log p(v) for each row of X, in nats. For a DBM, its variational lower bound.

    `method` and `options` go to `log_partition`, unless `log_z` supplies its value.
    """
    _check_model(model)
    X = model._check_input(X)

    def unnormalised(rows: Array) -> Array:
        model._fitted_units.check_states(rows)
        if isinstance(model, RBM):
            return -model.layer_.free_energy(rows)
        return model.stack_.unnormalised_bound(rows, model.mean_field_steps)

    scores = model._map_rows(unnormalised, X)
    if method == "reverse_ais":
        options.setdefault("start", X)
    return scores - (log_partition(model, method, **options)[0] if log_z is None else log_z)
