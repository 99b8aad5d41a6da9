"""A data set scaled to [0, 1] and split into validation rows and test folds."""

import hashlib
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from csrbm.atomic import atomic_write
from csrbm.core.arrays import Array, map_rows
from csrbm.data.raw import DataError, RawData

Labelled = tuple[Array, Array]


@dataclass
class Dataset:
    """Rows stand in the order: fitting, validation, test.

    The test rows are fold 0. Further folds are cut from the fitting rows, so validation rows are
    never test rows.
    """

    X: Array  # float32
    y: Array  # indices into classes
    classes: Array
    is_official_test: Array
    borders: Array  # where the validation rows start, and where the test rows do
    image_shape: Array  # empty unless the rows are images
    n_folds: int = 1

    def for_tuning(self) -> tuple[Labelled, Labelled]:
        """The fitting rows, and the validation rows."""
        start, stop = self.borders
        return (self.X[:start], self.y[:start]), (self.X[start:stop], self.y[start:stop])

    def fold_of(self, seed: int) -> int:
        return seed % int(self.n_folds)

    def for_replicate(self, seed: int) -> tuple[Labelled, Labelled]:
        """All rows outside that replicate's test fold, and the fold."""
        n_fit, n_train = self.borders
        if not (fold := self.fold_of(seed)):
            return (self.X[:n_train], self.y[:n_train]), (self.X[n_train:], self.y[n_train:])
        test = np.array_split(np.arange(n_fit), self.n_folds - 1)[fold - 1]
        start, stop = test[0], test[-1] + 1
        X, y = (np.concatenate([rows[:start], rows[stop:]]) for rows in (self.X, self.y))
        return (X, y), (self.X[start:stop], self.y[start:stop])

    def checksum(self) -> str:
        digest = hashlib.sha256()
        for array in (self.X, self.y, self.borders):
            digest.update(array.data)
        return digest.hexdigest()

    def save(self, path: str | Path) -> None:
        with atomic_write(path) as file:
            np.savez(file, **vars(self))

    @classmethod
    def load(cls, path: str | Path) -> "Dataset":
        with np.load(path) as arrays:
            return cls(**arrays)


def count(size: float, total: int) -> int:
    """A size below 1 is a proportion of the total."""
    return round(size * total) if size < 1 else int(size)


def choose_rows(
    raw: RawData, official: bool, subset: int | None, test_size: float, seed: int
) -> tuple[Array, int]:
    """A shuffled order of the rows, and how many of its last are test rows."""
    n_rows = len(raw.labels)
    order = np.random.default_rng(seed).permutation(n_rows)[:subset]
    if not official:
        return order, count(test_size, len(order))
    if not raw.n_official_test:
        raise DataError("This data has no official test set: set data.split to random")
    is_test = order >= n_rows - raw.n_official_test
    return np.concatenate([order[~is_test], order[is_test]]), int(is_test.sum())


def imputed(values: Array, n_train: int) -> Array:
    """NaN becomes the column's median among the training rows, or 0 if they have none."""
    incomplete = np.flatnonzero(np.isnan(values).any(axis=0))
    values = values.copy() if len(incomplete) else values
    for j in incomplete:
        column = values[:, j]
        known = column[:n_train][~np.isnan(column[:n_train])]
        column[np.isnan(column)] = np.median(known) if len(known) else 0
    return values


def scale_to_unit(values: Array, n_train: int, scale: str) -> Array:
    """Ranges are fitted on the training rows, and the test rows are clipped to them."""
    if scale in ("none", "pixels"):
        low = 0.0
        high = 1.0 if scale == "none" else 255.0
        if values.min() < low or values.max() > high:
            raise DataError(
                f"data.scale {scale} needs values from 0 to {high:g}, and these range from "
                f"{values.min():g} to {values.max():g}. Use columns or global."
            )
    else:
        axis = 0 if scale == "columns" else None
        low = values[:n_train].min(axis=axis).astype(np.float64)
        high = values[:n_train].max(axis=axis).astype(np.float64)
    span = np.where(high > low, high - low, np.inf)  # a constant column becomes 0
    return map_rows(lambda rows: ((rows - low) / span).clip(0, 1).astype(np.float32), values)


def prepare(
    raw: RawData,
    order: Array,
    n_test: int,
    n_validation: int,
    scale: str,
    image_shape: tuple[int, int] | None = None,
    impute: bool = False,
) -> Dataset:
    """The rows in `order`, of which the last are test rows, and those before them validate."""
    n_train = len(order) - n_test
    n_fit = n_train - n_validation
    values = raw.values.reshape(len(raw.values), -1)
    if not values.shape[1]:
        raise DataError("The rows have no features")
    is_refused = np.isinf(values) if impute else ~np.isfinite(values)
    if is_refused.any():
        row, column = np.unravel_index(is_refused.argmax(), is_refused.shape)
        raise DataError(
            f"X[{row}, {column}] is {values[row, column]}. Drop or impute such values: "
            "data.encode: true imputes NaN."
        )
    shape = image_shape or (raw.values.shape[1:] if raw.values.ndim == 3 else ())
    if shape and math.prod(shape) != values.shape[1]:
        raise DataError(
            f"data.image_shape is {list(shape)}, and rows have {values.shape[1]} values"
        )
    classes, y = np.unique(raw.labels[order], return_inverse=True)
    if len(np.unique(y[:n_fit])) < 2:
        raise DataError(f"The training rows have only one class, {str(classes[y[0]])!r}")
    return Dataset(
        X=scale_to_unit(imputed(values[order], n_fit), n_train, scale),
        y=y,
        classes=classes.astype(str),
        is_official_test=order >= len(values) - raw.n_official_test,
        borders=np.array([n_fit, n_train]),
        image_shape=np.array(shape, int),
    )
