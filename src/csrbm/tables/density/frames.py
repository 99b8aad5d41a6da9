"""The forms in which people hold a table. Within the model, each is a pandas frame."""

import sys
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

# In place of a dtype's name.
ORDERED, DATE = "ordered category", "date"
_DAY, _NUMBERS = pd.Timedelta(days=1), ("integer", "floating", "mixed-integer-float", "decimal")


def is_polars(X: Any) -> bool:
    """It does not import polars, which is optional."""
    return "polars" in sys.modules and isinstance(X, sys.modules["polars"].DataFrame)


def from_polars(frame: Any) -> pd.DataFrame:
    """Converts column by column, since polars's own `to_pandas` needs pyarrow."""
    import polars as pl

    def converted(column: Any) -> Any:
        if column.dtype == pl.Enum:
            return pd.Categorical(column.to_list(), column.dtype.categories.to_list(), ordered=True)
        if column.dtype == pl.Categorical:
            return pd.Categorical(column.to_list())
        if column.dtype.is_integer():  # whose names are those of pandas's nullable ones
            return pd.array(column.to_list(), str(column.dtype))
        return column.to_numpy() if column.dtype.is_float() else pd.Series(column.to_list())

    return pd.DataFrame({column.name: converted(column) for column in frame.get_columns()})


def to_polars(table: pd.DataFrame) -> Any:
    import polars as pl

    def converted(column: pd.Series) -> Any:
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
            return pl.Series(column.to_numpy(), nan_to_null=True)
        cells = pl.Series(column.to_numpy(object, na_value=None).tolist(), strict=False)
        if isinstance(column.dtype, pd.CategoricalDtype):
            categories = column.cat.categories.tolist()
            return cells.cast(pl.Enum(categories) if column.cat.ordered else pl.Categorical)
        return cells.cast(getattr(pl, str(column.dtype))) if column.dtype.kind in "iu" else cells

    return pl.DataFrame({name: converted(column) for name, column in table.items()})


def like(X: Any, table: pd.DataFrame) -> Any:
    """Returns a table of answers as the kind of thing that X is."""
    if is_polars(X):
        return to_polars(table)
    return table if isinstance(X, pd.DataFrame) else table.to_numpy()


def filled_like(X: Any, table: pd.DataFrame, array_dtype: np.dtype | None) -> Any:
    """Returns the filled table as the kind of thing that X is, with X's own dtypes."""
    if is_polars(X):
        filled = to_polars(table)
        kept = {name: kind for name, kind in X.schema.items() if _may_keep(X[name], filled[name])}
        return filled.cast(kept)
    return table if array_dtype is None else table.to_numpy().astype(array_dtype)


def filled_column(column: pd.Series, values: pd.Series) -> pd.Series:
    """Fills a copy from `values`. It keeps its dtype if that can hold them."""
    is_missing, values = column.isna().to_numpy(), values.set_axis(column.index)
    if isinstance(column.dtype, pd.SparseDtype):  # which cannot be assigned to
        return filled_column(column.astype(object), values).astype(column.dtype)
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = values.astype(object)
        if lacking := [v for v in values[is_missing].unique() if v not in column.cat.categories]:
            column = column.cat.add_categories(lacking)
    elif is_missing.all():  # an empty column's dtype says nothing
        return values
    elif column.dtype.kind in "iu" and values.dtype.kind == "f" and (values % 1).any():
        column = column.astype("Float64")
    cells = column.array.copy()
    cells[is_missing] = values[is_missing].astype(column.dtype).array
    return pd.Series(cells, column.index, column.dtype)


def _may_keep(column: Any, filled: Any) -> bool:
    """A column keeps its dtype unless it was empty, or gained fractions or categories."""
    has_gained = filled.dtype == sys.modules["polars"].Enum or (
        column.dtype.is_integer() and filled.dtype.is_float()
    )
    return column.null_count() < len(column) and not has_gained


def dtype_name(column: pd.Series) -> str:
    if getattr(column.dtype, "ordered", False):
        return ORDERED
    if infer_dtype(column) == "date":
        return DATE
    try:
        pd.api.types.pandas_dtype(str(column.dtype))
    except (TypeError, NotImplementedError):  # pandas cannot read back some sparse and Arrow names
        return str(pd.Series(column.tolist()).dtype)
    return str(column.dtype)


def holds_times(column: pd.Series) -> bool:
    return infer_dtype(column) in ("datetime64", "datetime", "date", "timedelta64", "timedelta")


def holds_numbers(column: pd.Series) -> bool:
    return infer_dtype(column) in _NUMBERS


def as_numbers(column: pd.Series) -> np.ndarray:
    """A missing value becomes NaN. Times count days, from the start of 1970 in UTC."""
    if holds_times(column):
        if not infer_dtype(column).startswith("timedelta"):
            column = pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")
        column = pd.to_timedelta(column) / _DAY
    elif infer_dtype(column) == "decimal":  # to_numeric drops the missing ones of Arrow's
        column = column.astype(object)
    try:
        values = pd.to_numeric(column).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} must hold numbers: {error}") from None
    if np.isinf(values).any():
        raise ValueError(f"Column {column.name!r} contains infinity")
    return values


def from_numbers(values: np.ndarray, dtype: str, are_whole: bool) -> pd.Series:
    """Reverses `as_numbers`, if none is missing."""
    if dtype != DATE and not dtype.startswith(("datetime64", "timedelta64")):
        is_integer = are_whole and dtype == "object"
        return pd.Series(values.astype(np.int64) if is_integer else values).astype(dtype)
    spans = pd.Series(pd.to_timedelta(np.round(values * _DAY.total_seconds()), "s"))
    if dtype.startswith("timedelta64"):
        return spans.astype(dtype)
    times = pd.Timestamp(0, tz="UTC") + spans
    if dtype == DATE:
        return times.dt.date
    return (times if "," in dtype else times.dt.tz_localize(None)).astype(dtype)
