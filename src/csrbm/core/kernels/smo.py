"""Sequential minimal optimisation on a dense kernel block, with LIBSVM's second-order choice.

A row's `coefficient` is its label times its dual variable, and its `score` is its label minus its
decision value without the intercept. At the optimum, no row whose coefficient can rise scores
higher than a row whose coefficient can fall.
"""

from typing import Any

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels.jit import inlined, kernel

MAX_BLOCK = 4096
_MAX_NEW_ROWS = 384  # of all the sets that join in one block


@inlined
def _tagged(value: Any, index: int) -> Any:
    """An integer that sorts as `value` does, with `index` in place of its last digits.

    Integer maxima vectorise, and argmax does not.
    """
    bits = np.float32(value).view(np.int32)
    return np.int32(((bits ^ ((bits >> 31) & 0x7FFFFFFF)) & -MAX_BLOCK) | index)


@kernel
def optimise(
    block: Array,
    scores: Array,
    coefficients: Array,
    low: Array,
    high: Array,
    tol: float,
    max_steps: int,
    buffers: Array,
) -> int:
    """Move `coefficients`, within their bounds, until no pair violates by more than `tol`.

    Returns the number of steps taken. `buffers` are three rows like those of `block`.
    """
    real = block.dtype.type
    n, zero, barred = len(scores), real(0), real(-1e30)
    diagonal, can_rise, can_fall = buffers[0], buffers[1], buffers[2]
    largest = level = real(-np.inf)
    for k in range(n):
        diagonal[k] = block[k, k]
        can_rise[k] = zero if coefficients[k] < high[k] else barred
        can_fall[k] = zero if coefficients[k] > low[k] else barred
        largest = max(largest, diagonal[k])
        # Measuring from near the top leaves the tags their precision.
        level = max(level, scores[k] + can_rise[k])
    # Less curvature than this is rounding noise, on which two nearly equal rows would cycle.
    flattest = real(1e-12 + 8 * np.finfo(block.dtype).eps * largest)
    threshold = real(tol)
    i = j = 0
    step = zero
    for n_steps in range(max_steps):
        best = np.int32(-(2**31))
        for k in range(n):
            scores[k] -= step * (block[i, k] - block[j, k])
            best = max(best, _tagged(scores[k] - level + can_rise[k], k))
        i = int(best) & (MAX_BLOCK - 1)
        level = scores[i]

        best = np.int32(0)
        own = diagonal[i]
        for k in range(n):
            gap = level - scores[k] + can_fall[k]
            gap = gap if gap > threshold else zero
            curvature = own + diagonal[k] - block[i, k] - block[i, k]
            curvature = curvature if curvature > flattest else flattest
            best = max(best, _tagged(gap * gap / curvature, k))
        j = int(best) & (MAX_BLOCK - 1)
        if best < MAX_BLOCK or can_rise[i] < 0:  # no gain is left
            return n_steps

        curvature = max(own + diagonal[j] - block[i, j] - block[i, j], flattest)
        room_i, room_j = high[i] - coefficients[i], coefficients[j] - low[j]
        move = min((level - scores[j]) / curvature, room_i, room_j)
        coefficients[i] = high[i] if move == room_i else coefficients[i] + move
        coefficients[j] = low[j] if move == room_j else coefficients[j] - move
        for k in (i, j):
            can_rise[k] = zero if coefficients[k] < high[k] else barred
            can_fall[k] = zero if coefficients[k] > low[k] else barred
        step = real(move)
    return max_steps


@inlined
def _offer(values: Array, rows: Array, value: float, row: int) -> None:
    """Put a row in the place of the smallest value of a heap."""
    at = 0
    while 2 * at + 1 < len(values):
        child = 2 * at + 1
        child += child + 1 < len(values) and values[child + 1] < values[child]
        if values[child] >= value:
            break
        values[at], rows[at], at = values[child], rows[child], child
    values[at], rows[at] = value, row


def next_working_set(
    scores: Array, coefficients: Array, low: Array, high: Array, n_new: int
) -> tuple[Array, float]:
    """The rows to optimise next, and the largest violation: not finite if a score is not.

    Free rows sit on the margin, so they stay. Then come the worst offenders on each side.
    """
    is_chosen = np.zeros(len(scores), np.bool_)
    heaps = np.empty((2, n_new // 2)), np.empty((2, n_new // 2), np.intp)
    violation = _choose(is_chosen, scores, coefficients, low, high, *heaps)
    return is_chosen.nonzero()[0], violation


@kernel
def _choose(
    is_chosen: Array,
    scores: Array,
    coefficients: Array,
    low: Array,
    high: Array,
    values: Array,
    rows: Array,
) -> float:
    values[:], rows[:], n_kept = -np.inf, -1, 0
    rising, falling, rising_rows, falling_rows = values[0], values[1], rows[0], rows[1]
    top, bottom, check = -np.inf, np.inf, 0.0
    for i, score in enumerate(scores):
        can_rise, can_fall = coefficients[i] < high[i], coefficients[i] > low[i]
        up, down = score if can_rise else -np.inf, score if can_fall else np.inf
        top, bottom, check = max(top, up), min(bottom, down), check + (score - score)
        if can_rise & can_fall and n_kept < MAX_BLOCK - _MAX_NEW_ROWS:
            is_chosen[i], n_kept = True, n_kept + 1
            continue
        if up > rising[0]:
            _offer(rising, rising_rows, up, i)
        if -down > falling[0]:
            _offer(falling, falling_rows, -down, i)
    for row in rows.flat:
        if row >= 0:
            is_chosen[row] = True
    return top - bottom + check
