"""Compiled look-up between the pixels of square images."""

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels.jit import kernel


def resample(images: Array, rows: Array, columns: Array) -> Array:
    """Bilinear look-up at (rows, columns), with zeros outside the image."""
    result, side = np.empty_like(images), images.shape[1]
    _resample(result, images, rows, columns, np.zeros((side + 3, side + 3), images.dtype))
    return result


@kernel
def _resample(result: Array, images: Array, rows: Array, columns: Array, padded: Array) -> None:
    n_images, side, _ = images.shape
    for n in range(n_images):
        for i in range(side):
            for j in range(side):
                padded[i + 1, j + 1] = images[n, i, j]
        for i in range(side):
            for j in range(side):
                y = min(max(rows[n, i, j] + 1, 0), side + 1)
                x = min(max(columns[n, i, j] + 1, 0), side + 1)
                top, left = int(y), int(x)
                down, right = y - top, x - left
                upper = (1 - right) * padded[top, left] + right * padded[top, left + 1]
                lower = (1 - right) * padded[top + 1, left] + right * padded[top + 1, left + 1]
                result[n, i, j] = (1 - down) * upper + down * lower
