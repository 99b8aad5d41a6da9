"""Columns of categories, as the numbers that a model works on and back."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.core.model.categories import Categorical
from csrbm.core.model.units import BERNOULLI, Discrete

MAX_CATEGORIES = 1000
_MANY_MEASUREMENTS = 50  # fewer fractions could be a scale, such as ratings in half stars
ORDERED = "ordered category"  # in place of a dtype's name


def _seen_values(column: pd.Series) -> list[Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories.tolist()
    values = pd.factorize(column, sort=True)[1].tolist()
    if np.inf in values or -np.inf in values:
        raise ValueError(f"Column {column.name!r} contains infinity")
    if fractions := [v for v in values if isinstance(v, Real) and not float(v).is_integer()]:
        message = (
            f"Column {column.name!r} has {len(values)} values, such as {fractions[0]:g}, and "
            "RBMDensity takes each for a category of its own. Cut measurements into bins "
            "(pandas.qcut). If they are categories, give the column the dtype 'category'."
        )
        if len(values) >= _MANY_MEASUREMENTS:
            raise ValueError(message)
        warnings.warn(message, stacklevel=2)
    return values


def _dtype_name(column: pd.Series) -> str:
    return ORDERED if getattr(column.dtype, "ordered", False) else str(column.dtype)


@dataclass
class Variables:
    """A code is a value's place among its column's `categories`, and -1 stands for a gap."""

    categories: list[list[Any]]
    dtypes: list[str]
    labels: list[Any] | None  # of a frame's columns. None if the data was an array.

    @classmethod
    def of(cls, table: pd.DataFrame, array_dtype: np.dtype | None) -> "Variables":
        columns = [column for _, column in table.items()]
        categories = list(map(_seen_values, columns))
        # A column of 0/1 or ±1 data has both values, even if these rows show only one.
        has_spins = any(values in ([-1], [-1, 1]) for values in categories)
        pair = [-1, 1] if has_spins else [0, 1]
        is_all_binary = all(set(values) <= set(pair) for values in categories)
        for i, (column, values) in enumerate(zip(columns, categories, strict=True)):
            if not isinstance(column.dtype, pd.CategoricalDtype):
                if values and all(isinstance(value, bool) for value in values):
                    categories[i] = [False, True]
                elif set(values) <= set(pair) and (values or is_all_binary):
                    categories[i] = list(pair)
            if not categories[i]:
                raise ValueError(f"Column {column.name!r} has no values. Drop it.")
            if len(values) > MAX_CATEGORIES:
                raise ValueError(
                    f"Column {column.name!r} has {len(values):,} categories, and the limit is "
                    f"{MAX_CATEGORIES:,}. Drop it if it names the rows, or merge rare values."
                )
        if array_dtype is not None:
            return cls(categories, [str(array_dtype)] * len(columns), None)
        return cls(categories, list(map(_dtype_name, columns)), table.columns.tolist())

    def as_plain_values(self) -> dict[str, Any]:
        """For a model file. The bins that `pandas.cut` makes become their ends."""

        def plain(value: Any) -> Any:
            if isinstance(value, pd.Interval):
                return {"left": value.left, "right": value.right, "closed": value.closed}
            return value

        categories = [list(map(plain, values)) for values in self.categories]
        return {"categories": categories, "dtypes": self.dtypes, "labels": self.labels}

    @classmethod
    def from_plain_values(
        cls, categories: list[list[Any]], dtypes: list[str], labels: list[Any] | None
    ) -> "Variables":
        for name in set(dtypes) - {ORDERED}:
            pd.api.types.pandas_dtype(name)  # raises if there is none such
        if {len(dtypes), len(dtypes if labels is None else labels)} != {len(categories)}:
            raise ValueError("each variable needs a dtype, and in a frame a label")
        restored = [
            [pd.Interval(**v) if isinstance(v, dict) else v for v in vs] for vs in categories
        ]
        return cls(restored, dtypes, labels)

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.categories))

    @property
    def units(self) -> Discrete:
        return BERNOULLI if set(self.sizes) == {2} else Categorical(self.sizes)

    @cached_property
    def _values(self) -> list[Array]:
        return [np.fromiter(values, object) for values in self.categories]

    def encode(self, table: pd.DataFrame) -> Array:
        codes = np.empty(table.shape, np.int16)
        for i, (label, column) in enumerate(table.items()):
            places = {value: place for place, value in enumerate(self.categories[i])}
            found, values = pd.factorize(column)
            if unseen := [value for value in values.tolist() if value not in places]:
                raise ValueError(
                    f"Column {label!r} has {unseen[0]!r}, which is not among the categories that "
                    f"it was fitted with: {str(self.categories[i])[:200]}. To allow a category "
                    "that training lacks, fit on a column whose pandas.CategoricalDtype has it."
                )
            codes[:, i] = np.array([*(places[value] for value in values.tolist()), -1])[found]
        return codes

    def _column(self, i: int, codes: Array) -> pd.Series:
        if self.dtypes[i] in ("category", ORDERED):
            is_ordered = self.dtypes[i] == ORDERED
            return pd.Series(pd.Categorical.from_codes(codes, self.categories[i], is_ordered))
        return pd.Series(self._values[i][codes], dtype=object).astype(self.dtypes[i])

    def decode(self, codes: Array) -> pd.DataFrame | Array:
        """In the form of the training data."""
        if self.labels is None:
            columns = [values[column] for values, column in zip(self._values, codes.T, strict=True)]
            return np.column_stack(columns).astype(self.dtypes[0])
        table = pd.DataFrame({i: self._column(i, column) for i, column in enumerate(codes.T)})
        return table.set_axis(pd.Index(self.labels), axis=1)

    def fill(self, table: pd.DataFrame, codes: Array) -> pd.DataFrame:
        """A copy with the values of `codes` in its gaps. Each column keeps its dtype."""
        filled = table.copy()
        for i in np.flatnonzero(table.isna().any()).tolist():
            column, complete = table.iloc[:, i], self._column(i, codes[:, i])
            if isinstance(column.dtype, pd.CategoricalDtype):
                lacking = [v for v in complete.unique() if v not in column.cat.categories]
                complete = complete.astype(object).astype(column.cat.add_categories(lacking).dtype)
            elif column.notna().any():  # an empty column's dtype says nothing
                complete = complete.astype(column.dtype)
            filled.isetitem(i, complete.set_axis(table.index))
        return filled

    def chances(self, means: Array, table: pd.DataFrame) -> pd.DataFrame:
        """From the units' means: of a 1 for each column, or else of each column's each category."""
        if all(values in ([0, 1], [-1, 1]) for values in self.categories):
            return pd.DataFrame(means, table.index, table.columns)
        if self.units == BERNOULLI:
            means = np.stack([1 - means, means], axis=2).reshape(len(means), -1)
        values = pd.Index(np.concatenate(self._values), dtype=object)
        labels = table.columns.to_flat_index().repeat(self.sizes)
        return pd.DataFrame(means, table.index, pd.MultiIndex.from_arrays([labels, values]))
