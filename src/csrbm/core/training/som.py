"""Kohonen's self-organising map, from which the paper borrows competition."""

import math

import numpy as np
from scipy.spatial.distance import cdist

from csrbm.core.arrays import Array


def _cancelled(difference: Array, term: Array) -> Array:
    """Where a subtraction has lost over half of its terms' digits, or left the dtype's range."""
    limits = np.finfo(difference.dtype)
    least = np.sqrt(limits.eps) * term + limits.tiny / limits.eps
    return ~(np.isfinite(difference) & (difference > least))


def distances(rows: Array, units: Array) -> Array:
    """Euclidean: (rows, units). By a matrix product, except for the rows where that cancels."""
    with np.errstate(over="ignore", invalid="ignore"):
        row_squares, unit_squares = np.square(rows).sum(axis=1), np.square(units).sum(axis=1)
        gaps = np.sqrt(np.maximum(row_squares[:, None] + unit_squares - 2 * rows @ units.T, 0))
        # Only a unit near the row can cancel, and it is about as long as the row.
        inexact = _cancelled(np.square(gaps.min(axis=1)), 2 * row_squares)
        inexact |= ~np.isfinite(2 * (row_squares + unit_squares.max()))
    if inexact.any():
        gaps[inexact] = cdist(rows[inexact], units)
    return gaps


def neighbourhood(n_units: int, progress: float) -> Array:
    """How strongly each winner pulls each unit of a square grid, as training goes from 0 to 1."""
    side = math.ceil(math.sqrt(n_units))
    places = np.column_stack(np.divmod(np.arange(n_units), side)).astype(np.float64)
    first, last = max(side / 2, 0.5), 0.3
    radius = first * (last / first) ** progress
    pull = np.exp(-0.5 * np.square(distances(places, places) / radius))
    return np.where(pull > 1e-6, pull, 0)


def update(units: Array, rows: Array, pull: Array, rate: float) -> float:
    """Each row moves its winner and the winner's neighbours by rate * pull * (row - unit).

    A batch's moves are compounded, so that they cannot overshoot. Returns the summed squared
    distance between the rows and their winners.
    """
    gaps = distances(rows, units)
    shares = rate * pull[gaps.argmin(axis=1)]
    total = shares.sum(axis=0)
    moved = total > 0
    targets = shares[:, moved].T @ rows / total[moved, None]
    units[moved] += (1 - np.prod(1 - shares[:, moved], axis=0))[:, None] * (targets - units[moved])
    return float(np.square(gaps.min(axis=1), dtype=np.float64).sum())


def features(rows: Array, units: Array) -> Array:
    """How much nearer than average each unit is, or 0 (Coates, Lee and Ng 2011)."""
    gaps = distances(rows, units)
    means = gaps.mean(axis=1)
    nearness = means[:, None] - gaps
    # To a row far outside the map, all units are nearly equally far.
    inexact = _cancelled(nearness.max(axis=1), means)
    if inexact.any():
        exact = cdist(rows[inexact], units)
        nearness[inexact] = exact.mean(axis=1, keepdims=True) - exact
    return np.maximum(nearness, 0)
