"""Multiple imputation whose copies also reflect the uncertainty of the model's weights.

Each copy has a model of its own: the fitted one, after a short refit on resampled rows.
"""

import copy
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler

from csrbm.core.arrays import Array
from csrbm.core.likelihood.completion import Completer
from csrbm.core.training.coded_rows import CodedRows, refill
from csrbm.core.training.distribution import ladder_of, train
from csrbm.core.training.settings import TrainingSettings
from csrbm.core.training.trainer import Trainer
from csrbm.tables.density.variables import Variables

_MAX_MODELS, _REFIT_UPDATES, _GIBBS_STEPS = 20, 125, 20
_REFIT_RATE = 0.06
_ROWS_PER_COEFFICIENT = 5
# An F statistic. It is far above the usual 4, since the model has seen the regression's rows.
_CLEAR_F = 25


def redraw(
    table: pd.DataFrame,
    draws: Array,
    variables: Variables,
    fitted: Trainer,
    rule: TrainingSettings,
    rng: np.random.Generator,
) -> list[list[Array]]:
    """Each copy's entries. `draws` has the fitted model's codes, (copies, rows, columns)."""
    codes, copies = variables.encode(table), []
    n_updates = min(_REFIT_UPDATES, fitted.n_updates)
    rule = replace(rule, last_update=n_updates)
    if rule.basis is None:  # which lengthens the steps
        rule = replace(rule, learning_rate=_REFIT_RATE)
    for group in np.array_split(draws, min(len(draws), _MAX_MODELS)):
        counts = rng.dirichlet(np.ones(len(codes))) * len(codes)  # Rubin's Bayesian bootstrap
        data = CodedRows(codes, counts, variables.units, variables.sizes)
        trainer = replace(copy.deepcopy(fitted), rng=rng, n_updates=0)
        train(trainer, data, rule, n_updates)
        completer = Completer(trainer.layer, ladder_of(trainer), 0.0, rng)
        for start in group:
            drawn = refill(trainer.layer, start, codes < 0, _GIBBS_STEPS, rng)
            entries = variables.drawn_entries(drawn, rng)
            for i, bins, values in variables.numbers(table):
                if np.isnan(values).any() and not bins.is_spike.any():  # which must not move
                    shifts = _shifts(i, values, counts, drawn, variables, completer)
                    entries[i] = bins.on_step(entries[i] + shifts)
            copies.append(entries)
    return copies


def _shifts(
    i: int, values: Array, counts: Array, codes: Array, variables: Variables, completer: Completer
) -> Array:
    """For each row, a regression's mean of column i less the model's.

    Hidden units saturate, so the model's mean levels off toward the ends of the other columns, and
    that shrinks slopes. The regression is linear in the other columns. It takes the model's mean
    as one more predictor if that clearly explains more.
    """
    bins, is_known = variables.bins[i], ~np.isnan(values)
    others = [variables.predictors(j, column) for j, column in enumerate(codes.T) if j != i]
    linear = np.column_stack([np.ones(len(codes)), *others])
    if is_known.sum() < _ROWS_PER_COEFFICIENT * (linear.shape[1] + 1):
        return np.zeros(len(values))
    chunks = completer.in_chunks(np.where(np.arange(codes.shape[1]) == i, -1, codes))
    means = np.concatenate(
        [variables.split(found.probabilities)[i] @ bins.means for _, found in chunks]
    )
    known, weights = np.clip(values[is_known], *bins.limits), counts[is_known]

    def regress(predictors: Array) -> tuple[Array, float]:
        scaled = StandardScaler().fit_transform(predictors)
        fitted = LinearRegression().fit(scaled[is_known], known, weights).predict(scaled)
        return fitted, np.average(np.square(fitted[is_known] - known), weights=weights)

    line, line_error = regress(linear)
    curve, curve_error = regress(np.column_stack([linear, means]))
    is_curved = len(known) * (line_error - curve_error) > _CLEAR_F * curve_error
    return (curve if is_curved else line) - means
