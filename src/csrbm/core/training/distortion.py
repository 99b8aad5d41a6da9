"""Random shifts, turns and elastic warps of square images, for fine-tuning."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.settings import Settings


@dataclass
class Distortion(Settings):
    """A fresh warp for each image, each time that it is seen.

    `shift` (pixels), `rotation` (degrees) and `zoom` (a fraction) bound uniform draws. The elastic
    part follows Simard, Steinkraus and Platt 2003: uniform noise, blurred over `smoothness`
    pixels, times `elastic`.
    """

    shift: float = 1.0
    rotation: float = 0.0
    zoom: float = 0.0
    elastic: float = 0.0
    smoothness: float = 4.0

    def validate(self) -> None:
        for name in ("shift", "rotation", "elastic"):
            self._require_range(name, 0)
        self._require_range("zoom", 0, 0.9)
        self._require_range("smoothness", 0.1)

    def __call__(self, rows: Array, rng: np.random.Generator) -> Array:
        n_images, side = len(rows), math.isqrt(rows.shape[1])
        if side * side != rows.shape[1]:
            raise ValueError(
                f"Distortion needs square images, and rows have {rows.shape[1]} values"
            )

        def draw(limit: float, *shape: int) -> Array:
            return limit * (2 * rng.random(shape, np.float32) - 1)

        blur = gaussian_filter1d(np.eye(side, dtype=np.float32), self.smoothness, mode="constant")
        field = blur @ draw(self.elastic, 2, n_images, side, side) @ blur
        centre = (side - 1) / 2
        field += centre + draw(self.shift, 2, n_images, 1, 1)
        angle = draw(math.radians(self.rotation), n_images, 1, 1)
        y, x = np.ogrid[:side, :side]
        y = (y - centre).astype(np.float32) * (1 + draw(self.zoom, n_images, 1, 1))
        x = (x - centre).astype(np.float32) * (1 + draw(self.zoom, n_images, 1, 1))
        field[0] += np.cos(angle) * y - np.sin(angle) * x
        field[1] += np.sin(angle) * y + np.cos(angle) * x
        images = rows.reshape(-1, side, side)
        return kernels.resample(images, field[0], field[1]).reshape(rows.shape)
