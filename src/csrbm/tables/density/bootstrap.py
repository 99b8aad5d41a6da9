"""Multiple imputation whose copies also reflect the uncertainty of the model's weights.

Each copy has a model of its own: the fitted one, after a short refit on resampled rows.
"""

import copy
from dataclasses import replace

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.likelihood.completion import Completer
from csrbm.core.training.coded_rows import CodedRows, refill
from csrbm.core.training.distribution import ladder_of, train
from csrbm.core.training.settings import TrainingSettings
from csrbm.core.training.trainer import Trainer
from csrbm.tables.density.variables import Variables

_MAX_MODELS, _REFIT_UPDATES, _GIBBS_STEPS = 20, 125, 20
_REFIT_RATE = 0.06
_ROWS_PER_COEFFICIENT, _ROWS_FOR_SQUARES = 5, 20
# The F statistics that a curved term needs. The model's mean has seen the rows, and needs more.
_CLEAR_F, _CLEAR_F_OF_MODEL = 10, 25
_MAX_VARIANCE = 1.3  # of the draws, over that of the regression's residuals


def redraw(
    known: Array,
    draws: Array,
    variables: Variables,
    fitted: Trainer,
    rule: TrainingSettings,
    rng: np.random.Generator,
) -> list[Array]:
    """Returns each copy's numbers. `draws` has the model's codes, (copies, rows, columns)."""
    codes, copies = variables.codes_of(known), []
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
            made = variables.numbers_of(variables.drawn_entries(drawn, rng))
            rows = np.where(codes < 0, made, known[:, : len(variables.sizes)])
            drawn[:, variables.n_columns :] = -1
            for i, bins in variables.bins.items():
                is_known = codes[:, i] >= 0
                if i < variables.n_columns and not is_known.all() and not bins.is_spike.any():
                    weights = counts * is_known
                    made[:, i] = _recentred(i, rows, drawn, weights, variables, completer)
            copies.append(made)
    return copies


def _standardised(values: Array) -> Array:
    return (values - values.mean()) / (values.std() or 1)


def _terms(
    i: int, rows: Array, codes: Array, n_known: int, variables: Variables
) -> tuple[Array, list[Array]]:
    """Returns the first terms of a regression for column i, and the curved ones it may add."""
    linear, squares, curved = [np.ones(len(rows))], [], []
    for j in range(variables.n_columns):
        if j != i and j in variables.bins:
            values = variables.bins[j].without_strays(rows[:, j])
            linear.append(x := _standardised(variables.bins[j].straightened(values)))
            squares.append(x**2)
            curved += [x**2, x**3, _standardised(values)]
        elif j != i:
            linear.append(codes[:, j, None] == np.arange(1, variables.sizes[j]))
    # A curve that the known rows hardly show can still matter where the values are missing.
    generous = np.column_stack(linear + squares)
    has_room = n_known >= _ROWS_FOR_SQUARES * generous.shape[1]
    return generous if has_room else np.column_stack(linear), curved


def _recentred(
    i: int, rows: Array, codes: Array, weights: Array, variables: Variables, completer: Completer
) -> Array:
    """Moves the draws of column i from around the model's mean to around a regression's.

    Hidden units saturate, so the model's mean levels off toward the ends of the other columns, and
    that shrinks slopes. The regression is quadratic in the other columns, or linear if rows are
    few. It adds further curved terms, and the model's mean, while one clearly explains more.
    """
    bins, n_known = variables.bins[i], int(np.count_nonzero(weights))
    terms, curved = _terms(i, rows, codes, n_known, variables)
    if n_known < _ROWS_PER_COEFFICIENT * (terms.shape[1] + 1):
        return rows[:, i]
    chunks = completer.in_chunks(np.where(np.arange(codes.shape[1]) == i, -1, codes))
    probabilities = np.vstack([variables.split(part.probabilities)[i] for _, part in chunks])
    centres = bins.straightened(bins.means)
    means = probabilities @ centres
    variances = np.vecdot(probabilities, (centres - means[:, None]) ** 2)
    target = bins.straightened(bins.without_strays(rows[:, i]))
    offered = np.column_stack([*curved, _standardised(means)])
    needed = np.array([_CLEAR_F] * len(curved) + [_CLEAR_F_OF_MODEL])
    both, roots = np.column_stack([target, offered]), np.sqrt(weights)[:, None]
    while True:
        fitted = terms @ np.linalg.lstsq(roots * terms, roots * both)[0]
        residuals = roots * (both - fitted)
        y, x = residuals[:, 0], residuals[:, 1:]
        gains = (y @ x) ** 2 / np.maximum(np.sum(x**2, axis=0), 1e-9)
        merits = n_known * gains / needed - (y @ y - gains)
        if merits.max() <= 0 or n_known < _ROWS_PER_COEFFICIENT * (terms.shape[1] + 1):
            break
        terms = np.column_stack([terms, offered[:, merits.argmax()]])
    # What the regression explains must not come back as the model's noise.
    variance = y @ y / weights.sum() * n_known / (n_known - terms.shape[1])
    widest = _MAX_VARIANCE * variance
    scale = np.sqrt(widest / max(np.average(variances, weights=weights), widest, 1e-300))
    noise = bins.straightened(rows[:, i]) - means
    drawn = bins.unstraightened(fitted[:, 0] + scale * noise)
    # If the rows with the highest predictions are all missing, so is the top of the range.
    predicted = bins.unstraightened(fitted[:, 0])
    seen = predicted[weights > 0]
    beyond = predicted - np.clip(predicted, seen.min(), seen.max())
    return bins.on_step(drawn, beyond)
