"""A table's columns as the codes that a model works on, and back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.core.model.categories import Categorical
from csrbm.core.model.units import BERNOULLI, Discrete
from csrbm.core.training.basis import Basis
from csrbm.tables.density import frames
from csrbm.tables.density.bins import SPIKE_ROWS, Bins

MAX_CATEGORIES, MAX_CODES = 1000, 10


def _are_codes(distinct: Array, n_rows: float) -> bool:
    """Whether numbers are categories: a few whole ones that recur, and often if far apart."""
    if len(distinct) > MAX_CODES or any(distinct % 1):
        return False
    if np.ptp(distinct) <= MAX_CODES:
        return len(distinct) <= max(n_rows / 2, 2)
    return len(distinct) <= n_rows / SPIKE_ROWS


def _bins_for(column: pd.Series, counts: Array) -> Bins | None:
    """None for a column of categories."""
    if not (frames.holds_numbers(column) or frames.holds_times(column)):
        return None
    values = frames.as_numbers(column)
    is_known = ~np.isnan(values) & (counts > 0)
    values, counts = values[is_known], counts[is_known]
    if not len(values):
        return None
    if frames.holds_numbers(column) and _are_codes(np.unique(values), counts.sum()):
        return None
    return Bins.of(values, counts)


def _is_storable(value: Any) -> bool:
    if isinstance(value, pd.Interval):
        return _is_storable(value.left)
    if isinstance(value, tuple):
        return all(map(_is_storable, value))
    return isinstance(value, str | int | float | np.number | np.bool_)


def _seen_values(column: pd.Series) -> list[Any]:
    if isinstance(column.dtype, pd.CategoricalDtype):
        values = column.cat.categories.tolist()
    else:
        values = pd.factorize(column, sort=True)[1].tolist()
    if odd := [value for value in values if not _is_storable(value)]:
        raise ValueError(
            f"Column {column.name!r} has {odd[0]!r}, and a category must be text, a number, a "
            "boolean or an interval of numbers. Convert the column, as with astype(str)."
        )
    if len(values) > MAX_CATEGORIES:
        raise ValueError(
            f"Column {column.name!r} has {len(values):,} categories, and the limit is "
            f"{MAX_CATEGORIES:,}. Drop it if it names the rows, or merge rare values."
        )
    return values


def _categories(columns: list[pd.Series]) -> list[list[Any]]:
    """A column of 0/1 or ±1 data has both values, even if these rows show only one."""
    categories = list(map(_seen_values, columns))
    are_spins = [-1, 1] in categories and not any(0 in values for values in categories)
    pair = [-1, 1] if are_spins else [0, 1]
    is_all_binary = all(set(values) <= set(pair) for values in categories)
    for i, (column, values) in enumerate(zip(columns, categories, strict=True)):
        if not isinstance(column.dtype, pd.CategoricalDtype):
            if values and all(isinstance(value, bool) for value in values):
                categories[i] = [False, True]
            elif set(values) <= set(pair) and (values or is_all_binary):
                categories[i] = list(pair)
    return categories


def _intervals(bins: Bins) -> list[pd.Interval]:
    return [pd.Interval(*ends) for ends in pairwise([-np.inf, *bins.edges.tolist(), np.inf])]


@dataclass
class Variables:
    """A code is a value's place among its column's `categories`, or -1 if it is missing.

    The categories of a column of numbers are its bins. An entry is a number itself, or a
    category's code.
    """

    categories: list[list[Any]]
    dtypes: list[str]
    labels: list[Any] | None  # of a frame's columns. None if the data was an array.
    bins: dict[int, Bins]  # of the columns of numbers, by their place
    is_polars: bool

    @classmethod
    def of(
        cls, table: pd.DataFrame, counts: Array, array_dtype: np.dtype | None, is_polars: bool
    ) -> "Variables":
        columns = [column for _, column in table.items()]
        bins = {i: found for i, c in enumerate(columns) if (found := _bins_for(c, counts))}
        categories = _categories([c for i, c in enumerate(columns) if i not in bins])
        for i, found in bins.items():
            categories.insert(i, _intervals(found))
        for column, values in zip(columns, categories, strict=True):
            if not values or (bins and column.isna().all() and column.dtype != "category"):
                raise ValueError(f"Column {column.name!r} has no values. Drop it.")
        if array_dtype is not None:
            return cls(categories, [str(array_dtype)] * len(columns), None, bins, False)
        dtypes = list(map(frames.dtype_name, columns))
        return cls(categories, dtypes, table.columns.tolist(), bins, is_polars)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.categories))

    @property
    def units(self) -> Discrete:
        return BERNOULLI if set(self.sizes) == {2} else Categorical(self.sizes)

    @cached_property
    def basis(self) -> Basis | None:
        if not self.bins or self.units.is_binary:
            return None
        covariances = []
        for i, size in enumerate(self.sizes):
            # A rule such as "each town lies in one region" needs large weights. Among many
            # columns, or for a column of few categories, those would fit noise.
            variance = np.clip(min(1000 / len(self.sizes) ** 2, 8 * size), 1, 40)
            covariances.append(
                self.bins[i].covariance() if i in self.bins else variance * np.eye(size)
            )
        return Basis(covariances)

    def unit_names(self) -> list[str]:
        """For each visible unit, its column and its category."""
        names = []
        for i, values in enumerate(self.categories):
            label = f"column {i}" if self.labels is None else self.labels[i]
            for value in values[self.units.is_binary :]:
                names.append(f"{label} {self._range(i, value) if i in self.bins else f'= {value}'}")
        return names

    def _holds_dates(self, i: int) -> bool:
        return self.dtypes[i].startswith(frames.DATE)

    def _range(self, i: int, interval: pd.Interval) -> str:
        def shown(end: float) -> str:
            if self._holds_dates(i):
                return str(frames.from_numbers(np.ceil([end]), frames.DATE, True)[0])
            return f"{end:.6g}"

        if np.isinf(interval.left):
            return f"< {shown(interval.right)}"
        if np.isinf(interval.right):
            return f"> {shown(interval.left)}"
        return f"{shown(interval.left)} to {shown(interval.right)}"

    def check_labels(self, labels: list[Any]) -> None:
        """scikit-learn checks only labels that are text. An array's columns are numbered."""
        fitted = self.labels or list(range(len(self.categories)))
        is_shuffled = labels != fitted and set(labels) == set(fitted)
        are_others = labels != fitted and not any(isinstance(x, str) for x in labels + fitted)
        if is_shuffled or (are_others and self.labels):
            raise ValueError(
                f"X has the columns {str(labels)[:200]}, and must have those of the fit, in their "
                f"order: {str(fitted)[:200]}"
            )

    def fixed_entries(self, given: Mapping[Any, Any]) -> dict[int, Array]:
        """Turns {column's label: value} into {column's position: array of that one entry}."""
        labels, fixed = self.labels or list(range(len(self.categories))), {}
        for label, value in given.items():
            if label not in labels:
                raise ValueError(f"given names {label!r}, and the columns are {str(labels)[:200]}")
            i, column = labels.index(label), pd.Series([value], name=label)
            if pd.api.types.is_list_like(value) or column.isna().any():
                raise ValueError(f"given needs one value for {label!r}, and has {value!r}")
            if i in self.bins and isinstance(value, str) and self._holds_dates(i):
                column = pd.to_datetime(column)
            fixed[i] = self.entries(i, column)
            if i in self.bins and "int" in self.dtypes[i].lower() and fixed[i] % 1:
                raise ValueError(f"Column {label!r} holds whole numbers, and is given {value!r}")
        return fixed

    def entries(self, i: int, column: pd.Series, skips_unseen: bool = False) -> Array:
        """Of variable i. A missing one is NaN among numbers, and -1 among codes."""
        if i in self.bins:
            return frames.as_numbers(column)
        places = {value: place for place, value in enumerate(self.categories[i])}
        found, values = pd.factorize(column)
        if not skips_unseen and (unseen := [v for v in values.tolist() if v not in places]):
            raise ValueError(
                f"Column {column.name!r} has {unseen[0]!r}, which is not among the categories that "
                f"it was fitted with: {str(self.categories[i])[:200]}. To allow a category "
                "that training lacks, fit on a column whose pandas.CategoricalDtype has it."
            )
        return np.array([*(places.get(value, -1) for value in values.tolist()), -1])[found]

    def codes(self, i: int, entries: Array) -> Array:
        return self.bins[i].codes(entries) if i in self.bins else entries

    def encode(self, table: pd.DataFrame, skips_unseen: bool = False) -> Array:
        codes = np.empty(table.shape, np.int16)
        for i, (_, column) in enumerate(table.items()):
            codes[:, i] = self.codes(i, self.entries(i, column, skips_unseen))
        return codes

    def numbers(self, table: pd.DataFrame) -> Iterator[tuple[int, Bins, Array]]:
        """The place, the bins and the values of each column of numbers."""
        for i, bins in self.bins.items():
            yield i, bins, frames.as_numbers(table.iloc[:, i])

    def predictors(self, i: int, codes: Array) -> Array:
        """Column i for a regression: its bins' means, or a dummy for each category but one."""
        if i in self.bins:
            return self.bins[i].means[codes]
        return codes[:, None] == np.arange(1, self.sizes[i])

    def split(self, probabilities: Array) -> list[Array]:
        """Columns for all values, as a block for each variable."""
        return np.split(probabilities, np.cumsum(self.sizes)[:-1], axis=1)

    def best_guesses(self, probabilities: Array) -> Array:
        """Entries: the mean of a number, and the likeliest category."""
        guesses = [
            self.bins[i].rounded(block @ self.bins[i].means) if i in self.bins else block.argmax(1)
            for i, block in enumerate(self.split(probabilities))
        ]
        return np.column_stack(guesses)

    def drawn_entries(self, codes: Array, rng: np.random.Generator) -> list[Array]:
        return [
            self.bins[i].draw(column, rng) if i in self.bins else column
            for i, column in enumerate(codes.T)
        ]

    def _column(self, i: int, entries: Array) -> pd.Series:
        if i in self.bins:
            return frames.from_numbers(entries, self.dtypes[i], self.bins[i].decimals == 0)
        codes = entries.astype(int)
        if self.dtypes[i] in ("category", frames.ORDERED):
            is_ordered = self.dtypes[i] == frames.ORDERED
            return pd.Series(pd.Categorical.from_codes(codes, self.categories[i], is_ordered))
        values = np.fromiter(self.categories[i], object)[codes]
        return pd.Series(values, dtype=object).astype(self.dtypes[i])

    def decode(self, entries: list[Array], is_missing: Array) -> Any:
        """From each column's entries, in the form of the training data."""
        table = pd.DataFrame({i: self._column(i, column) for i, column in enumerate(entries)})
        table = table.mask(is_missing)
        if self.labels is None:
            return table.to_numpy() if is_missing.any() else table.to_numpy().astype(self.dtypes[0])
        table = table.set_axis(pd.Index(self.labels), axis=1)
        return frames.to_polars(table) if self.is_polars else table

    def fill(self, table: pd.DataFrame, entries: list[Array]) -> pd.DataFrame:
        """A copy with the entries where it was missing."""
        filled = table.copy()
        for i in np.flatnonzero(table.isna().any()).tolist():
            filled.isetitem(i, frames.filled_column(table.iloc[:, i], self._column(i, entries[i])))
        return filled

    def probabilities(self, probabilities: Array, table: pd.DataFrame) -> pd.DataFrame:
        """As a frame. Binary data has P(1) for each column, and other data P(each category)."""
        if all(values in ([0, 1], [-1, 1]) for values in self.categories):
            return pd.DataFrame(probabilities[:, 1::2], table.index, table.columns)
        values = pd.Index(
            [value for values in self.categories for value in values], object, tupleize_cols=False
        )
        labels = table.columns.to_flat_index().repeat(self.sizes)
        return pd.DataFrame(probabilities, table.index, pd.MultiIndex.from_arrays([labels, values]))
