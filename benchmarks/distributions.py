"""The data of benchmarks/density.py. docs/density.md says where its files come from."""

import gzip
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from harness import mnist_bytes
from scipy.special import expit

from csrbm.core.arrays import Array

SIDE, TEMPERATURE = 8, 2.27
AMINO_ACIDS = pd.CategoricalDtype(list("-ACDEFGHIKLMNPQRSTVWY"))


class Parts(NamedTuple):
    train: Any
    valid: Any
    test: Any


def binary(folder: Path, name: str) -> Parts:
    paths = (folder / f"{name}.{part}.csv.gz" for part in Parts._fields)
    return Parts(*(np.loadtxt(path, np.float32, delimiter=",") for path in paths))


def ww(folder: Path) -> Parts:
    """A fifth of the distinct sequences is for testing, and a tenth for validation."""
    lines = gzip.decompress((folder / "ww.fasta.gz").read_bytes()).decode().split()
    sequences = sorted({line for line in lines if not line.startswith(">")})
    table = pd.DataFrame(map(list, sequences)).astype(AMINO_ACIDS).sample(frac=1, random_state=0)
    tenth = len(table) // 10
    return Parts(table[3 * tenth :], table[2 * tenth : 3 * tenth], table[: 2 * tenth])


def sampled_mnist() -> Parts:
    """Each pixel is drawn once from its grey level. The test rows are the official ones."""
    grey = mnist_bytes()[0] / 255
    rows = (np.random.default_rng(0).random(grey.shape) < grey).astype(np.float32)
    return Parts(rows[:55_000], rows[55_000:60_000], rows[60_000:])


def six_modes(seed: int, gaps: float) -> tuple[Array, Array, Array]:
    """400 rows of 60 bits with 1% of them flipped, their six patterns, and each one's share."""
    rng = np.random.default_rng(seed)
    patterns = rng.integers(2, size=(6, 60))
    chosen = rng.choice(6, 400, p=[0.5, 0.22, 0.12, 0.09, 0.05, 0.02])
    rows = patterns[chosen] ^ (rng.random((400, 60)) < 0.01)
    rows = np.where(rng.random(rows.shape) < gaps, np.nan, rows)
    return rows, patterns, np.bincount(chosen, minlength=6) / 400


def ising(n_rows: int, seed: int) -> Array:
    """±1 spins on a torus, by heat-bath sweeps. Exactly half of the rows are magnetised up."""
    rng = np.random.default_rng(seed)
    spins = np.ones((n_rows, SIDE, SIDE), np.int8)
    colours = np.indices((SIDE, SIDE)).sum(axis=0) % 2
    for sweep in range(1000):
        field = sum(np.roll(spins, shift, axis) for shift in (1, -1) for axis in (1, 2))
        is_up = rng.random(spins.shape) < expit(2 * field / TEMPERATURE)
        spins = np.where(colours == sweep % 2, 2 * is_up.astype(np.int8) - 1, spins)
    rows = spins.reshape(n_rows, -1)
    signs = np.where(rows.sum(axis=1) < 0, -1, 1) * np.resize([1, -1], n_rows)
    return rows * signs[:, None]


def energy_per_spin(rows: Array) -> float:
    spins = rows.reshape(-1, SIDE, SIDE)
    return -float((spins * (np.roll(spins, 1, 1) + np.roll(spins, 1, 2))).mean())


def share_up(rows: Array) -> float:
    """A row with no magnetisation counts half."""
    return float((np.sign(rows.sum(axis=1)).mean() + 1) / 2)
