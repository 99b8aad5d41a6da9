"""A table's columns as the codes that a model works on, and back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.core.model.categories import Categorical
from csrbm.core.model.units import BERNOULLI, Discrete
from csrbm.core.training.basis import Basis
from csrbm.tables.density import fences, frames
from csrbm.tables.density.bins import SPIKE_ROWS, Bins
from csrbm.tables.relations.search import with_differences

MAX_CATEGORIES, MAX_CODES = 1000, 10


def are_codes(distinct: Array, n_rows: float) -> bool:
    """Numbers are categories if a few whole ones recur, and often if they are far apart."""
    if len(distinct) > MAX_CODES or any(distinct % 1):
        return False
    if np.ptp(distinct) <= MAX_CODES:
        return len(distinct) <= max(n_rows / 2, 2)
    return len(distinct) <= n_rows / SPIKE_ROWS


def _bins_for(column: pd.Series, counts: Array, people: Array) -> Bins | None:
    """Returns None for a column of categories. A person's repeats of a value count once."""
    if not (frames.holds_numbers(column) or frames.holds_times(column)):
        return None
    values = frames.as_numbers(column)
    is_known = ~np.isnan(values) & (counts > 0)
    is_known[is_known] = ~pd.DataFrame({0: values, 1: people})[is_known].duplicated()
    values, counts = values[is_known], counts[is_known]
    if not len(values):
        return None
    if frames.holds_numbers(column) and are_codes(np.unique(values), counts.sum()):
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
    category's code. Rows as `numbers` are the same, except that a category of whole numbers is its
    value. After the table's own columns come the `differences` of some pairs of them.
    """

    categories: list[list[Any]]
    dtypes: list[str]
    labels: list[Any] | None  # of a frame's columns. None if the data was an array.
    bins: dict[int, Bins]  # of the columns of numbers, by their place
    is_polars: bool
    differences: list[list[int]] = field(default_factory=list)  # the larger column comes first
    personal: list[int] = field(default_factory=list)  # the columns that identify people
    fences: dict[int, list[float]] = field(default_factory=dict)  # beyond which a number is far off
    powers: dict[int, float] = field(default_factory=dict)  # that sharpen the skewed columns

    @classmethod
    def of(
        cls,
        table: pd.DataFrame,
        counts: Array,
        people: Array,
        array_dtype: np.dtype | None,
        is_polars: bool,
    ) -> "Variables":
        columns = [column for _, column in table.items()]
        bins = {i: found for i, c in enumerate(columns) if (found := _bins_for(c, counts, people))}
        categories = _categories([c for i, c in enumerate(columns) if i not in bins])
        for i, found in bins.items():
            categories.insert(i, _intervals(found))
        for column, values in zip(columns, categories, strict=True):
            if not values or (bins and column.isna().all() and column.dtype != "category"):
                raise ValueError(f"Column {column.name!r} has no values. Drop it.")
        if array_dtype is not None:
            variables = cls(categories, [str(array_dtype)] * len(columns), None, bins, False)
        else:
            dtypes = list(map(frames.dtype_name, columns))
            variables = cls(categories, dtypes, table.columns.tolist(), bins, is_polars)
        for i in variables.quantities:
            if ends := fences.find(frames.as_numbers(columns[i])[counts > 0]):
                variables.fences[i] = ends
        return variables

    def with_difference(self, pair: list[int], values: Array, counts: Array) -> "Variables":
        bins = Bins.of(values[~np.isnan(values)], counts[~np.isnan(values)])
        return replace(
            self,
            categories=[*self.categories, _intervals(bins)],
            dtypes=[*self.dtypes, "float64"],
            bins=self.bins | {len(self.categories): bins},
            differences=[*self.differences, pair],
        )

    @property
    def n_columns(self) -> int:
        return len(self.categories) - len(self.differences)

    @cached_property
    def quantities(self) -> list[int]:
        """Lists the table's columns that hold numbers, whether as bins or as categories."""

        def are_whole(i: int) -> bool:
            is_declared = self.dtypes[i] in ("category", frames.ORDERED)
            return not is_declared and all(
                type(x) in (int, float) and abs(x) < 2**53 and x % 1 == 0
                for x in self.categories[i]
            )

        return [i for i in range(self.n_columns) if i in self.bins or are_whole(i)]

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
        """Names each visible unit by its column and its category."""
        names, labels = [], list(self.labels or (f"column {i}" for i in range(self.n_columns)))
        labels += [f"{labels[a]} - {labels[b]}" for a, b in self.differences]
        for i, (label, values) in enumerate(zip(labels, self.categories, strict=True)):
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
        fitted = self.labels or list(range(self.n_columns))
        is_shuffled = labels != fitted and set(labels) == set(fitted)
        are_others = labels != fitted and not any(isinstance(x, str) for x in labels + fitted)
        if is_shuffled or (are_others and self.labels):
            raise ValueError(
                f"X has the columns {str(labels)[:200]}, and must have those of the fit, in their "
                f"order: {str(fitted)[:200]}"
            )

    def fixed_entries(self, given: Mapping[Any, Any]) -> dict[int, Array]:
        """Turns {column's label: value} into {column's position: array of that one entry}."""
        labels, fixed = self.labels or list(range(self.n_columns)), {}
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

    def entries(self, i: int, column: pd.Series) -> Array:
        """Reads variable i. A missing entry is NaN among numbers, and -1 among codes."""
        if i in self.bins:
            return frames.as_numbers(column)
        places = {value: place for place, value in enumerate(self.categories[i])}
        found, values = pd.factorize(column)
        if unseen := [v for v in values.tolist() if v not in places]:
            raise ValueError(
                f"Column {column.name!r} has {unseen[0]!r}, which is not among the categories that "
                f"it was fitted with: {str(self.categories[i])[:200]}. To allow a category "
                "that training lacks, fit on a column whose pandas.CategoricalDtype has it."
            )
        return np.array([*(places[value] for value in values.tolist()), -1])[found]

    def codes(self, i: int, entries: Array) -> Array:
        return self.bins[i].codes(entries) if i in self.bins else entries

    def check_seen(self, table: pd.DataFrame) -> None:
        for i, (_, column) in enumerate(table.items()):
            self.entries(i, column)

    def encode(self, table: pd.DataFrame, has_differences: bool = True) -> Array:
        """Without the differences, the model gives the likelihood of the table's own columns."""
        codes = np.full((len(table), len(self.sizes)), -1, np.int16)
        for i, (_, column) in enumerate(table.items()):
            codes[:, i] = self.codes(i, self.entries(i, column))
        for i, pair in enumerate(self.differences if has_differences else [], self.n_columns):
            large, small = (frames.as_numbers(table.iloc[:, j]) for j in pair)
            codes[:, i] = self.bins[i].codes(large - small)
        return codes

    def as_numbers(self, table: pd.DataFrame) -> Array:
        """A category that training lacked gets a code above those of the known ones."""
        numbers = np.empty(table.shape)
        for i, (_, column) in enumerate(table.items()):
            if i in self.bins:
                numbers[:, i] = frames.as_numbers(column)
                continue
            places = {value: place for place, value in enumerate(self._with_unseen(i, column))}
            found, values = pd.factorize(column)
            if i in self.quantities:
                read = pd.to_numeric(pd.Series(values.tolist(), dtype=object), errors="coerce")
            else:
                read = [places[value] for value in values.tolist()]
            numbers[:, i] = np.array([*read, np.nan], float)[found]
        return with_differences(numbers, self.differences)

    def codes_of(self, numbers: Array) -> Array:
        """A category that training lacked counts as missing."""
        codes = np.empty((len(numbers), len(self.sizes)), np.int16)
        for i, size in enumerate(self.sizes):
            if i in self.bins:
                codes[:, i] = self.bins[i].codes(numbers[:, i])
            else:
                values = self.categories[i] if i in self.quantities else range(size)
                codes[:, i] = pd.Index(values, float).get_indexer(numbers[:, i])
        return codes

    def numbers_of(self, entries: list[Array]) -> Array:
        numbers = np.column_stack(entries).astype(float)
        for i in set(self.quantities) - self.bins.keys():
            numbers[:, i] = np.array(self.categories[i])[numbers[:, i].astype(int)]
        return numbers

    def binned(self, table: pd.DataFrame) -> Iterator[tuple[int, Bins, Array]]:
        """Yields the place, the bins and the values of each of the table's binned columns."""
        for i, bins in self.bins.items():
            if i < self.n_columns:
                yield i, bins, frames.as_numbers(table.iloc[:, i])

    def split(self, probabilities: Array) -> list[Array]:
        """Splits the columns for all values into a block for each variable."""
        return np.split(probabilities, np.cumsum(self.sizes)[:-1], axis=1)

    def _mean(self, i: int, probabilities: Array) -> Array:
        """Leaves out the bins that are far off, unless they are the likelier."""
        bins = self.bins[i]
        if i in self.fences:
            is_far = fences.sides(bins.means, self.fences[i]) != 0
            is_kept = is_far == (probabilities @ is_far > 0.5)[:, None]
            probabilities = probabilities * is_kept
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return bins.rounded(probabilities @ bins.means)

    def best_guesses(self, probabilities: Array) -> Array:
        """Returns numbers: the mean of a binned column, and the likeliest category."""
        guesses = [
            self._mean(i, block) if i in self.bins else block.argmax(1)
            for i, block in enumerate(self.split(probabilities))
        ]
        return self.numbers_of(guesses)

    def drawn_entries(self, codes: Array, rng: np.random.Generator) -> list[Array]:
        return [
            self.bins[i].draw(column, rng) if i in self.bins else column
            for i, column in enumerate(codes.T)
        ]

    def _with_unseen(self, i: int, column: pd.Series) -> list[Any]:
        return list(dict.fromkeys([*self.categories[i], *pd.factorize(column)[1].tolist()]))

    def _column(self, i: int, numbers: Array, categories: list[Any]) -> pd.Series:
        if i in self.quantities:
            are_whole = i not in self.bins or self.bins[i].decimals == 0
            return frames.from_numbers(numbers, self.dtypes[i], are_whole)
        codes = numbers.astype(int)
        if self.dtypes[i] in ("category", frames.ORDERED):
            is_ordered = self.dtypes[i] == frames.ORDERED
            return pd.Series(pd.Categorical.from_codes(codes, categories, is_ordered))
        values = np.fromiter(categories, object)[codes]
        return pd.Series(values, dtype=object).astype(self.dtypes[i])

    def decode(self, numbers: Array, is_missing: Array) -> Any:
        """Returns the rows in the form of the training data."""
        columns = map(self._column, range(self.n_columns), numbers.T, self.categories)
        table = pd.DataFrame(dict(enumerate(columns))).mask(is_missing)
        if self.labels is None:
            return table.to_numpy() if is_missing.any() else table.to_numpy().astype(self.dtypes[0])
        table = table.set_axis(pd.Index(self.labels), axis=1)
        return frames.to_polars(table) if self.is_polars else table

    def fill(self, table: pd.DataFrame, numbers: Array) -> pd.DataFrame:
        """Returns a copy that has the numbers where it was missing."""
        filled = table.copy()
        for i in np.flatnonzero(table.isna().any()).tolist():
            column, is_missing = table.iloc[:, i], table.iloc[:, i].isna().to_numpy()
            # A known cell may hold what the column's type in training cannot.
            values = np.where(is_missing, numbers[:, i], numbers[is_missing.argmax(), i])
            made = self._column(i, values, [] if i in self.bins else self._with_unseen(i, column))
            filled.isetitem(i, frames.filled_column(column, made))
        return filled

    def probabilities(self, probabilities: Array, table: pd.DataFrame) -> pd.DataFrame:
        """Makes a frame. Binary data has P(1) for each column, and other data P(each category)."""
        categories, sizes = self.categories[: self.n_columns], self.sizes[: self.n_columns]
        if all(values in ([0, 1], [-1, 1]) for values in categories):
            return pd.DataFrame(probabilities[:, 1::2], table.index, table.columns)
        values = pd.Index([x for values in categories for x in values], object, tupleize_cols=False)
        columns = pd.MultiIndex.from_arrays([table.columns.to_flat_index().repeat(sizes), values])
        return pd.DataFrame(probabilities[:, : sum(sizes)], table.index, columns)
