"""The relations, and how they are imposed on the cells that a model makes.

Each cell has an interval of allowed values, which for a known cell is one point. Every relation
narrows the intervals of its columns. The made cells are settled one column after another, each at
the allowed value that is nearest to the model's.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array


@dataclass
class Intervals:
    low: Array
    high: Array
    is_open: Array  # the cells that are still to be settled

    def points(self, column: int) -> Array:
        """Returns the values of the cells that have only one, and NaN for the others."""
        return np.where(self.low[:, column] == self.high[:, column], self.low[:, column], np.nan)

    def narrow(self, column: int, low: Array, high: Array) -> None:
        """An interval that lies wholly outside the new one shrinks to the new one's nearest end."""
        rows = self.is_open[:, column]
        for ends in (self.low, self.high):
            ends[rows, column] = np.fmin(np.fmax(ends[rows, column], low[rows]), high[rows])


@dataclass
class Linear:
    """The sum of the columns, each times its sign, lies between `low` and `high`."""

    columns: list[int]
    signs: list[int]
    low: float
    high: float

    def narrow(self, cells: Intervals) -> None:
        signs = np.array(self.signs)
        for k, column in enumerate(self.columns):
            if not cells.is_open[:, column].any():
                continue
            ends = cells.low[:, self.columns] * signs, cells.high[:, self.columns] * signs
            least = np.delete(np.minimum(*ends), k, axis=1).sum(axis=1)
            most = np.delete(np.maximum(*ends), k, axis=1).sum(axis=1)
            allowed = signs[k] * np.array([self.low - most, self.high - least])
            cells.narrow(column, allowed.min(axis=0), allowed.max(axis=0))

    def sentence(self, names: Mapping[int, str]) -> str:
        terms = sorted(zip(self.columns, self.signs, strict=True))
        left, right = ([names[i] for i, sign in terms if sign == side] for side in (1, -1))
        if self.high > self.low:
            return f"{right[0]} never exceeds {left[0]}"
        constant = [f"{self.low:.10g}"] if self.low else []
        return f"{' + '.join(left)} = {' + '.join(right + constant)}".replace(" + -", " - ")


@dataclass
class Lookup:
    """Rows with the same value in the column `key` have the same value in `column`."""

    key: int
    column: int
    keys: list[float]  # those that training saw, with their `values`
    values: list[float]
    catch_all: float = np.nan  # the key "other", whose rows need not agree

    @property
    def columns(self) -> list[int]:
        return [self.key, self.column]

    def keys_of(self, cells: Intervals) -> Array:
        keys = cells.points(self.key)
        return np.where(keys == self.catch_all, np.nan, keys)

    def without(self, keys: Array) -> "Lookup":
        """Forgets training's values for these keys."""
        is_kept = ~np.isin(self.keys, keys)
        kept = np.array([self.keys, self.values])[:, is_kept].tolist()
        return replace(self, keys=kept[0], values=kept[1])

    def table(self, cells: Intervals) -> pd.DataFrame:
        """Gives each key its value in training, or else the interval that all its rows allow."""
        rows = pd.DataFrame({"low": cells.low[:, self.column], "high": cells.high[:, self.column]})
        found = rows.groupby(self.keys_of(cells)).agg({"low": "max", "high": "min"})
        trained = pd.DataFrame(dict.fromkeys(found, self.values), np.array(self.keys), dtype=float)
        found = pd.concat([trained, found])
        return found[~found.index.duplicated() & (found["low"] <= found["high"])]

    def narrow(self, cells: Intervals) -> None:
        if cells.is_open[:, self.column].any():
            cells.narrow(self.column, *self.table(cells).reindex(self.keys_of(cells)).to_numpy().T)


@dataclass
class Relations:
    linear: list[Linear] = field(default_factory=list)
    lookups: list[Lookup] = field(default_factory=list)
    # The next three describe only the columns of `linear`. The widest comes last, since the last
    # of a sum's columns takes up what the others leave.
    columns: list[int] = field(default_factory=list)
    decimals: list[int | None] = field(default_factory=list)
    limits: list[list[float]] = field(default_factory=list)

    def sentences(self, names: Mapping[int, str]) -> list[str]:
        """Describes the relations among the columns that have names."""
        found = [rule.sentence(names) for rule in self.linear if set(rule.columns) <= names.keys()]
        for key in dict.fromkeys(rule.key for rule in self.lookups):
            fixed = ", ".join(names[rule.column] for rule in self.lookups if rule.key == key)
            found.append(f"rows with the same {names[key]} have the same {fixed}")
        return found

    def deduced(self, numbers: Array, is_made: Array) -> Array:
        """Returns a copy in which the made cells that can have only one value have it."""
        if not (self.linear or self.lookups):
            return numbers
        cells = self._intervals(numbers, is_made, limited=False)
        found = np.column_stack([self._rounded(i, cells.points(i)) for i in range(len(numbers.T))])
        return np.where(is_made, found, numbers)

    def settled(self, numbers: Array, is_made: Array) -> Array:
        """Returns a copy in which the made cells have moved as far as the relations demand."""
        if not (self.linear or self.lookups):
            return numbers
        cells, numbers = self._intervals(numbers, is_made, limited=True), numbers.copy()
        keyed = [rule.key for rule in self.lookups], [rule.column for rule in self.lookups]
        for i in dict.fromkeys([*keyed[0], *keyed[1], *self.columns]):
            if not (rows := is_made[:, i]).any():
                continue
            wanted = pd.Series(self._suitable_keys(i, numbers[:, i], cells))
            for rule in self.lookups:
                # A key that has no value yet takes that of its first row.
                if rule.column == i and np.isnan(cells.points(i)[rows]).any():
                    keys = rule.keys_of(cells)
                    is_new = np.isin(keys, rule.table(cells).index)
                    wanted[is_new] = wanted[is_new].groupby(keys[is_new]).transform("first")
            allowed = np.clip(wanted.to_numpy(), cells.low[:, i], cells.high[:, i])
            numbers[rows, i] = self._rounded(i, allowed[rows])
            cells.low[rows, i] = cells.high[rows, i] = numbers[rows, i]
            cells.is_open[:, i] = False
            self._propagate(cells, {i})
        return numbers

    def _intervals(self, numbers: Array, is_made: Array, limited: bool) -> Intervals:
        is_free = is_made | np.isnan(numbers)
        low, high = np.where(is_free, -np.inf, numbers), np.where(is_free, np.inf, numbers)
        cells = Intervals(low, high, is_made.copy())
        for i, limits in zip(self.columns, self.limits, strict=True) if limited else ():
            cells.narrow(i, *np.repeat([limits], len(numbers), axis=0).T)
        self._propagate(cells, set(range(numbers.shape[1])))
        return cells

    def _propagate(self, cells: Intervals, changed: set[int]) -> None:
        rules: list[Lookup | Linear] = [*self.lookups, *self.linear]
        for _ in rules:  # a chain of relations needs at most one pass for each
            affected = [rule for rule in rules if not changed.isdisjoint(rule.columns)]
            columns = np.unique([i for rule in affected for i in rule.columns]).astype(int)
            before = cells.low[:, columns], cells.high[:, columns]
            for rule in affected:
                rule.narrow(cells)
            after = cells.low[:, columns], cells.high[:, columns]
            is_same = np.isclose(before, after, rtol=1e-13, atol=0).all(axis=(0, 1))
            if not (changed := set(columns[~is_same].tolist())):
                return

    def _rounded(self, column: int, values: Array) -> Array:
        decimals = dict(zip(self.columns, self.decimals, strict=True)).get(column)
        return values if decimals is None else values.round(decimals) + 0.0

    def _suitable_keys(self, column: int, keys: Array, cells: Intervals) -> Array:
        """Replaces a made key that contradicts its row, as a town may contradict the region."""
        rules = [rule for rule in self.lookups if rule.key == column]
        if not rules:
            return keys
        tables = pd.concat([rule.table(cells) for rule in rules], axis=1)
        fixed = [rule.column for rule in rules]

        def suits(table: pd.DataFrame, rows: int | slice) -> Array:
            low, high = table[["low"]].to_numpy(), table[["high"]].to_numpy()
            clash = (low > cells.high[rows, fixed]) | (high < cells.low[rows, fixed])
            return ~clash.any(axis=1)

        keys, known = keys.copy(), tables.index.to_numpy(float)
        is_wrong = cells.is_open[:, column] & ~suits(tables.reindex(keys), slice(None))
        for row in np.flatnonzero(is_wrong).tolist():
            if len(others := known[suits(tables, row)]):
                keys[row] = others[np.abs(others - keys[row]).argmin()]
        return keys
