"""An RBM trained to hold a few binary pictures."""

import math

import numpy as np
from scipy.special import ndtri

from csrbm.core.arrays import Array
from csrbm.estimators.rbm import RBM

_ROWS_PER_EPOCH = 1000


def memorise(
    pictures: Array,
    hidden_units: int = 200,
    epochs: int = 100,
    corruption: float = 0.25,
    seed: int = 0,
) -> RBM:
    """Store rows of 0s and 1s.

    Plain CD shapes the energy only next to the pictures. Chains that start from damaged copies
    also remove the false memories that lie further out.
    """
    rows = np.tile(pictures.astype(np.float32), (math.ceil(_ROWS_PER_EPOCH / len(pictures)), 1))
    return RBM(
        hidden_units,
        # Each unit's input grows with the picture, so a larger one needs smaller steps.
        learning_rate=min(0.01, 4 / rows.shape[1]),
        batch_size=100,
        n_iter=epochs,
        sample_visible=True,
        centered=True,
        corruption=corruption,
        random_state=seed,
    ).fit(rows)


def is_nearer_than_chance(cue: Array, picture: Array, known: Array, n_stored: int) -> bool:
    """Whether a binary picture, the nearest of `n_stored`, resembles the cue's known pixels.

    Chance is the picture moved to every other place, wrapping round. That keeps its share of ink
    and the size of its patches, which decide how near an unrelated picture can come.
    """
    signs = np.where(cue, -1.0, 1.0) * known
    overlaps = np.fft.ifft2(np.fft.fft2(signs) * np.fft.fft2(picture).conj()).real
    distances = np.rint(overlaps) + (cue & known).sum()
    gain, spread = distances.mean() - distances[0, 0], distances.std()
    # Large plain shapes spread so widely that even a copy would not stand out.
    return bool(gain >= distances.mean() / 2 or gain > spread * ndtri(1 - 0.01 / n_stored))
