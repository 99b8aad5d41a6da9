"""A table's missing values: first what relations deduce, then what the model or a series gives."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.data import columns
from csrbm.tables import series
from csrbm.tables.density import frames
from csrbm.tables.density.variables import Variables
from csrbm.tables.relations import search
from csrbm.tables.relations.rules import Relations

_TESTED_CELLS = 200
_CLEAR_T = 3  # standard errors by which interpolation must beat the model
_TIME_NAME = re.compile(
    r"(.*[_ .-])?(t|time|timestamp|date|year|month|week|day|hour|minute|second|step|visit)s?",
    re.IGNORECASE,
)


class Filling:
    """Fills `table`. `guess` gives the model's best numbers for rows of codes.

    `context` has columns that the model lacks, which say whose row it is or when. Its categories
    are identifiers, and its other columns are times.
    """

    def __init__(
        self,
        table: pd.DataFrame,
        context: pd.DataFrame,
        variables: Variables,
        relations: Relations,
        guess: Callable[[Array], Array],
    ) -> None:
        self._table, self._variables, self._guess = table, variables, guess
        labels = variables.labels or range(table.shape[1])
        self._names = dict(enumerate(map(repr, labels)))
        numbers = variables.as_numbers(table)
        self._width, self._modelled = numbers.shape[1], range(table.shape[1])
        self._identifiers = [i for i in self._modelled if columns.is_identifier(table.iloc[:, i])]
        self._times = {
            self._names[i]: numbers[:, i]
            for i, (label, column) in enumerate(table.items())
            if frames.holds_times(column) or _TIME_NAME.fullmatch(str(label))
        }
        for label, column in context.items():
            if column.dtype == "category":
                self._names[numbers.shape[1]] = repr(label)
                numbers = np.column_stack([numbers, column.cat.codes.replace(-1, np.nan)])
            else:
                self._times[repr(label)] = frames.as_numbers(column)
        keys = range(self._width, numbers.shape[1])
        found = search.lookups(numbers, keys, self._modelled, named=keys)
        for rule in relations.lookups:
            # Another table may give its people the same numbers, so their own rows decide.
            if rule.key in self._identifiers:
                rule = rule.without(numbers[~np.isnan(numbers[:, rule.column]), rule.key])
            found.append(rule)
        self.relations = replace(relations, lookups=found)
        self.known = self.relations.deduced(numbers, self._is_open(numbers))
        self.codes = variables.codes_of(self.known)

    def _is_open(self, numbers: Array) -> Array:
        return np.isnan(numbers) & (np.arange(numbers.shape[1]) < self._width)

    def _settled(self, known: Array, made: Array) -> Array:
        is_open, numbers = self._is_open(known), known.copy()
        numbers[is_open] = made[is_open[:, : self._width]]
        return self.relations.settled(numbers, is_open)

    def _beats_the_model(self, i: int, found: series.Interpolation) -> bool:
        """Tests both on known cells. The rest of a row is as incomplete as where i is missing."""
        rng = np.random.default_rng(0)
        rows = rng.permutation(np.flatnonzero(np.isfinite(found.errors)))[:_TESTED_CELLS]
        patterns = self._is_open(self.known[np.isnan(self.known[:, i])])
        hidden = np.where(rng.choice(patterns, len(rows)), np.nan, self.known[rows])
        guesses = self._settled(hidden, self._guess(self._variables.codes_of(hidden)))
        gains = np.abs(guesses[:, i] - self.known[rows, i]) - np.abs(found.errors[rows])
        return gains.mean() > _CLEAR_T * gains.std() / np.sqrt(len(rows))

    @cached_property
    def series(self) -> dict[int, series.Interpolation]:
        """Finds the columns whose neighbouring rows say more than the model does."""
        keys, bins = {rule.key for rule in self.relations.lookups}, self._variables.bins
        groups = {
            name: self.known[:, i]
            for i, name in self._names.items()
            if i not in bins or i in keys or i in self._identifiers
        }
        found, categories = {}, [self._names[i] for i in self._modelled if i not in bins]
        for i in self._modelled:
            if i in bins and (is_missing := np.isnan(self.known[:, i])).any():
                best = series.best(self.known[:, i], self._times, groups, categories)
                reaches = best is not None and np.isfinite(best.estimates[is_missing]).any()
                if best and reaches and self._beats_the_model(i, best):
                    found[i] = best
        return found

    def sentences(self) -> list[str]:
        """Says which relations and series the fillings follow."""
        return self.relations.sentences(self._names) + [
            f"{self._names[i]} is a series, and is interpolated {found.description}"
            for i, found in self.series.items()
        ]

    def filled(self, made: Array, rng: np.random.Generator | None = None) -> pd.DataFrame:
        """Fills a copy of the table from the model's numbers. With `rng`, series get noise too."""
        made = made.copy()
        for i, found in self.series.items():
            bins = self._variables.bins[i]
            values = bins.on_step(found.drawn(rng)) if rng else bins.rounded(found.estimates)
            made[:, i] = np.where(np.isnan(values), made[:, i], values)
        return self._variables.fill(self._table, self._settled(self.known, made))

    def best(self) -> pd.DataFrame:
        return self.filled(self._guess(self.codes))
