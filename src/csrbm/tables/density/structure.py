"""What a fit finds out about a table before it trains: its people, variables and relations."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.data import columns
from csrbm.tables import people
from csrbm.tables.density import frames
from csrbm.tables.density.variables import Variables
from csrbm.tables.relations import search
from csrbm.tables.relations.rules import Relations

CATCH_ALL = "other"


def _personal_columns(table: pd.DataFrame) -> list[int]:
    """A column that the user has made categorical is one to model, whatever it holds."""
    return [
        i
        for i, (_, column) in enumerate(table.items())
        if column.dtype != "category"
        and not frames.holds_times(column)
        and not (frames.holds_numbers(column) and (frames.as_numbers(column) % 1 > 0).any())
        and people.is_personal(column)
    ]


def _given_people(groups: Any, n_rows: int) -> Array:
    if np.shape(groups) != (n_rows,):
        raise ValueError(f"groups needs a value for each of the {n_rows:,} rows of X")
    return people.codes(pd.Series(np.asarray(groups)))


def find(
    table: pd.DataFrame, counts: Array, groups: Any, array_dtype: np.dtype | None, is_polars: bool
) -> tuple[Variables, Relations]:
    personal, person = _personal_columns(table), np.arange(len(table))
    if groups is not None:
        person = _given_people(groups, len(table))
    elif personal:
        person = people.codes(max((table.iloc[:, i] for i in personal), key=people.priority))
    variables = Variables.of(table, counts, person, array_dtype, is_polars)
    width, bins = table.shape[1], variables.bins
    numbers = variables.as_numbers(table)[counts > 0]
    if groups is not None:
        numbers = np.column_stack([numbers, person[counts > 0]])

    keys = [i for i in range(numbers.shape[1]) if i not in bins or bins[i].decimals == 0]
    named = [
        i
        for i in range(width)
        if i not in variables.quantities or columns.is_identifier(table.iloc[:, i])
    ]
    catch_all = {
        i: values.index(CATCH_ALL)
        for i, values in enumerate(variables.categories)
        if CATCH_ALL in values
    }
    lookups = search.lookups(numbers, keys, range(width), named, catch_all)
    decimals = {i: bins[i].decimals if i in bins else 0 for i in variables.quantities}
    relations, pairs = search.linear(numbers, lookups, decimals, width)
    relations.lookups = [rule for rule in lookups if rule.key < width]

    # A text that is one to one with the people, as a telephone number is, identifies them too.
    for rule in relations.lookups:
        is_twin = len(set(rule.values)) == len(rule.keys) > people.MANY_VALUES
        is_text = rule.column not in variables.quantities
        if rule.key in personal and is_twin and is_text and rule.column not in personal:
            personal.append(rule.column)
    places = dict(zip(relations.columns, relations.decimals, strict=True))
    for pair in pairs:
        values = numbers[:, pair[0]] - numbers[:, pair[1]]
        digits = places[len(variables.categories)]
        values = values if digits is None else values.round(digits)
        variables = variables.with_difference(pair, values, counts[counts > 0])
    return replace(variables, personal=personal), relations


def for_new_rows(relations: Relations, variables: Variables, given: Collection[int]) -> Relations:
    """Drops what would copy a real person into a sample: their values, or one number by another."""
    lookups, withheld = [], set(variables.personal) - set(given)
    for rule in relations.lookups:
        if withheld.isdisjoint((rule.key, rule.column)):
            is_copy = {rule.key, rule.column} <= variables.bins.keys() and rule.key not in given
            lookups.append(replace(rule, keys=[], values=[]) if is_copy else rule)
    return replace(relations, lookups=lookups)


def withhold_people(
    numbers: Array, is_missing: Array, variables: Variables, given: Collection[int]
) -> None:
    """Gives made rows serial numbers in place of real ones, and no names. It works in place."""
    withheld = [i for i in variables.personal if i not in given]
    for i in withheld:
        if i in variables.bins:
            numbers[:, i] = np.ceil(2 * abs(variables.bins[i].limits[1])) + np.arange(len(numbers))
        else:
            is_missing[:, i] = True
    if withheld and variables.labels:
        names = ", ".join(repr(variables.labels[i]) for i in withheld)
        warnings.warn(
            f"Samples withhold the values of {names}, which identify people. To keep a column's "
            'values, fit with it as astype("category").',
            stacklevel=3,
        )
