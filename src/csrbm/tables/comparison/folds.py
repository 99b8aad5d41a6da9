"""The rows of a comparison, and how they are dealt into folds."""

from typing import NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.data.raw import DataError, RawData, shortened

N_FOLDS = 5
_FEW_ROWS, _MIN_CLASS_ROWS, _MIN_ROWS = 1000, 3, 10
_UNEVEN = 1.5  # the largest class over the smallest


class Rows(NamedTuple):
    values: Array  # not yet imputed or scaled, since each fold does that for itself
    y: Array  # indices into the sorted classes
    groups: Array  # rows with one code stay in one fold


def check(data: RawData) -> None:
    classes, counts = np.unique(data.labels, return_counts=True)
    has_classes = (counts >= _MIN_CLASS_ROWS).sum() >= 2 and np.median(counts) >= 2
    if len(data.labels) < _MIN_ROWS or not has_classes:
        raise DataError(
            f"The {len(data.labels):,} labelled rows fall into {len(counts):,} classes: "
            f"{shortened(list(map(str, classes)))}. A ranking needs {_MIN_ROWS} rows, two classes "
            f"of at least {_MIN_CLASS_ROWS}, and a label that names classes, and not a measurement."
        )
    if not data.values[0].size:
        raise DataError("The rows have no features")
    if np.isinf(data.values).any():
        raise DataError(f"X{np.argwhere(np.isinf(data.values))[0].tolist()} is infinite")


def is_uneven(counts: Array) -> bool:
    return bool(counts.max() > _UNEVEN * counts.min())


def n_repeats(n_rows: int) -> int:
    return 2 if n_rows < _FEW_ROWS else 1


def deal(y: Array, groups: Array, rng: np.random.Generator) -> Array:
    """Gives each row a fold. In random order, each group joins the one with least of its classes.

    `StratifiedGroupKFold` is far slower, and refuses a table whose classes all have under 5 rows.
    """
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    counts, folds = np.bincount(y), np.empty(len(y), int)
    held, sizes = np.zeros((len(counts), N_FOLDS)), np.zeros(N_FOLDS)
    for rows in (members[i] for i in rng.permutation(len(members))):
        crowding = (held[y[rows]] / counts[y[rows], None]).sum(axis=0)
        folds[rows] = fold = np.lexsort((sizes, crowding))[0]
        np.add.at(held[:, fold], y[rows], 1)
        sizes[fold] += len(rows)
    return folds


def split(rows: Rows, repeat: int, fold: int, seed: int) -> tuple[Array, Array, Array]:
    """Returns the rows to fit, to validate and to test on."""
    is_test = deal(rows.y, rows.groups, np.random.default_rng([seed, repeat])) == fold
    rng = np.random.default_rng([seed, repeat, fold + 1])
    training = rng.permutation(np.flatnonzero(~is_test))
    is_validation = deal(rows.y[training], rows.groups[training], rng) == 0
    return training[~is_validation], training[is_validation], np.flatnonzero(is_test)
