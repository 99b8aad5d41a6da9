"""The competitive rule, but for its one matrix product. NumPy would need many passes for it."""

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import simd
from csrbm.core.kernels.jit import kernel
from csrbm.core.kernels.panels import STRIP, WORDS, load_strip

# The flags that make up a reading. The force grows with q_w, and with the winner's cosine with the
# sample. The cost is d_j q_j, and not -d_j log(1 - q_j). Similarities are absolute, or sum to 1.
BY_ACTIVATION, BY_COSINE, LINEAR, ABSOLUTE, SHARED = 1, 2, 4, 8, 16
_BAND = 8  # so few rows at a time stream from memory


@kernel
def find_winners(winners: Array, inverse_norms: Array, weights: Array, drive: Array) -> None:
    """(drive * inverse_norms).argmax(axis=1). `inverse_norms` is zeros, and a strip too long."""
    n_visible, n_hidden = weights.shape
    for top in range(0, n_visible, _BAND):
        for j in range(0, n_hidden, WORDS):
            total = simd.load(inverse_norms, j, STRIP)
            for i in range(top, min(top + _BAND, n_visible)):
                strip = load_strip(weights, i, j)
                total = total + strip * strip
            simd.store(inverse_norms, j, total)
    for j in range(n_hidden):
        inverse_norms[j] = 1 / max(np.sqrt(inverse_norms[j]), 1e-15)
    for i in range(len(drive)):
        winners[i], best = 0, drive[i, 0] * inverse_norms[0]
        for first in range(0, n_hidden, WORDS):
            scaled = load_strip(drive, i, first) * simd.load(inverse_norms, first, STRIP)
            if simd.any_above(scaled, best):
                for j in range(first, min(first + WORDS, n_hidden)):
                    if drive[i, j] * inverse_norms[j] > best:
                        winners[i], best = j, drive[i, j] * inverse_norms[j]


@kernel
def distinct_columns(columns: Array, row_of: Array, weights: Array, chosen: Array) -> int:
    """Put each chosen column once in a row of `columns`, and return their number.

    `row_of` gets, for each hidden unit that was chosen, the number of its row.
    """
    count = 0
    for j in range(len(row_of)):
        row_of[j] = -1
    for unit in chosen:
        if not 0 <= unit < len(row_of):
            raise ValueError("A winner is not among the hidden units")
        if row_of[unit] < 0:
            for i in range(len(weights)):
                columns[count, i] = weights[i, unit]
            row_of[unit], count = count, count + 1
    return count


@kernel
def inhibit(
    result: Array,
    dots: Array,
    row_of: Array,
    spared: Array,
    winners: Array,
    inverse_norms: Array,
    drive: Array,
    hidden: Array,
    visible: Array,
    reading: int,
) -> None:
    """d_j. `dots` is the product of the distinct `spared` columns with the weights."""
    zero = dots.dtype.type(0)
    for i in range(len(result)):
        winner, row = winners[i], dots[row_of[spared[i]]]
        force = hidden[i, winner] if reading & BY_ACTIVATION else dots.dtype.type(1)
        if reading & BY_COSINE:
            square, along = zero, drive[i, winner] * inverse_norms[winner]
            for j in range(visible.shape[1]):
                square += visible[i, j] * visible[i, j]
            force *= along / np.sqrt(square) if along > 0 and square > 0 else zero
        factor = force * inverse_norms[spared[i]]
        for j in range(len(row)):
            dot = abs(row[j]) if reading & ABSOLUTE else (zero if row[j] < 0 else row[j])
            result[i, j] = factor * inverse_norms[j] * dot
        result[i, spared[i]] = 0
        if reading & SHARED:
            total = zero
            for j in range(len(row)):
                total += result[i, j]
            for j in range(len(row) if total > 0 else 0):
                result[i, j] = force * (result[i, j] / total)
