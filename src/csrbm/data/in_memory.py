"""A user's data as Python holds it: a pandas or polars frame, or an array."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from csrbm.core.arrays import Array
from csrbm.data import features, pictures, spelling
from csrbm.data.columns import is_identifier
from csrbm.data.raw import DataError, Options, RawData, check_size


def _from_polars(column: Any) -> pd.Series:
    """Through NumPy, since polars's own `to_pandas` needs pyarrow."""
    is_declared = str(column.dtype).startswith(("Categorical", "Enum"))
    return pd.Series(column.to_numpy(), dtype="category" if is_declared else None)


def is_frame(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) or hasattr(type(X), "get_columns")


def rows(X: Any) -> pd.DataFrame | Array:
    """A frame of cells if X has two dimensions, and an array of pictures if it has more."""
    if sparse.issparse(X):
        check_size(X.shape, "X")
        X = X.toarray()
    if not is_frame(X):
        X = np.asarray(X)
    elif not isinstance(X, pd.DataFrame):
        X = pd.DataFrame({column.name: _from_polars(column) for column in X.get_columns()})
    if X.ndim < 2:
        raise DataError(f"X must be rows, and has the shape {X.shape}")
    check_size(X.shape, "X")
    if X.ndim > 2:
        return pictures.side_by_side(X.astype(np.float32))
    cells = pd.DataFrame(X).infer_objects().set_axis(pd.RangeIndex(len(X), name="X, row"))
    cells = cells.set_axis(spelling.distinct_names(cells.columns), axis=1)
    for name in cells.columns[cells.dtypes == np.dtype(object)]:  # a list in a cell is text too
        cells[name] = cells[name].map(str, na_action="ignore")
    return cells


def _with_subjects(X: Any, options: Options) -> Any:
    """Copies an index such as `patient_id` into a column, so that it can group the rows."""
    for name in X.index.names if isinstance(X, pd.DataFrame) else ():
        if isinstance(name, str) and name not in X:
            level = X.index.get_level_values(name)
            if name == options.groups or (
                level.has_duplicates and is_identifier(level.to_series())
            ):
                X = X.assign(**{name: level})
    return X


def _name_of(y: Any) -> str:
    name = next(iter(y.columns)) if is_frame(y) else getattr(y, "name", None)
    return spelling.tidy(name) if name and isinstance(name, str) else "(the label)"


def read(X: Any, y: Any, options: Options) -> RawData:
    cells = rows(_with_subjects(X, options))
    if np.ndim(y) == 0 and is_frame(X):
        if y is None:
            raise DataError("y must hold the labels, or name their column")
        return features.read(cells, replace(options, label=str(y)), "X")
    values = np.asarray(y.to_list() if hasattr(y, "to_list") else y, object)
    if values.shape not in ((len(cells),), (len(cells), 1)):
        raise DataError(
            f"X must be rows with a label each in y. Their shapes are {cells.shape} and "
            f"{values.shape}."
        )
    places = pd.RangeIndex(len(cells), name="X, row")
    labels = pd.Series(values.ravel(), places, object, _name_of(y))
    if isinstance(cells, pd.DataFrame):
        return features.read(cells, options, "X", labels)
    options.refuse_columns("X")
    data, is_kept = features.labelled(labels, options)
    return replace(data, values=cells[is_kept], identifiers=None if options.groups is False else [])
