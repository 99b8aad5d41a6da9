"""Finds the relations that every known row obeys, where chance cannot explain that."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from csrbm.core.arrays import Array
from csrbm.tables.relations import sums
from csrbm.tables.relations.rules import Linear, Lookup, Relations

# The probability that a table of unrelated columns is given a relation of one kind.
_LOG_FALSE_ALARM = np.log(1e-4)
_MAX_NUMBER_COLUMNS, _FEW_VALUES = 100, 10
_CLOSE = 1 / 3  # the spread of a difference, over that of its columns


def _log_collision(values: Array) -> float:
    """Computes the log of the probability that two of the values are equal."""
    return float(np.log(np.sum((np.unique(values, return_counts=True)[1] / len(values)) ** 2)))


def _independent_rows(numbers: Array, columns: list[int], lookups: Sequence[Lookup]) -> Array:
    """Marks the rows that know the columns. Of rows whose key fixes all of them, one counts."""
    is_kept: Any = ~np.isnan(numbers[:, columns]).any(axis=1)
    for key in {rule.key for rule in lookups}:
        if {rule.column for rule in lookups if rule.key == key} >= set(columns) - {key}:
            keys = pd.Series(numbers[is_kept, key])
            is_kept[is_kept] = ~keys.duplicated() | keys.isna()
    return is_kept


def _log_chance_of_agreeing(keys: Array, values: Array) -> float:
    """Computes how likely unrelated values are to agree among all the rows of each key."""
    if not len(keys):
        return 0.0
    frequencies = np.unique(values, return_counts=True)[1] / len(values)
    sizes, n_keys = np.unique(np.unique(keys, return_counts=True)[1], return_counts=True)
    return float(n_keys @ np.logaddexp.reduce(np.outer(sizes, np.log(frequencies)), axis=1))


def lookups(
    numbers: Array,
    keys: Sequence[int],
    columns: Sequence[int],
    named: Collection[int] = (),
    catch_all: Mapping[int, float] | None = None,
) -> list[Lookup]:
    """Finds which of the columns each key fixes.

    The `named` keys are names or codes, and the others are measurements, which can single out a
    person by accident. `catch_all` has, for some keys, a value whose rows need not agree.
    """
    table, found = pd.DataFrame(numbers), list[Lookup]()
    threshold = _LOG_FALSE_ALARM - np.log(max(len(keys) * len(columns), 1))
    # The finest key goes first, so that a patient's visits count once as evidence for other keys.
    sizes = table.nunique()
    for key in sorted(keys, key=lambda i: (-sizes[i], i in columns and i not in named)):
        exempt = (catch_all or {}).get(key, np.nan)
        labels = table[key].mask(table[key] == exempt)
        finer = [rule for rule in found if sizes[rule.key] > sizes[key] or key not in named]
        if labels.nunique() > 0.9 * labels.count():  # its few repeats may be copies of whole rows
            continue
        groups = table[[i for i in columns if i != key]].groupby(labels)
        low = groups.min()
        for column in low.columns[~(low < groups.max()).any()].tolist():
            rows = _independent_rows(numbers, [key, column], finer) & labels.notna().to_numpy()
            if _log_chance_of_agreeing(numbers[rows, key], numbers[rows, column]) < threshold:
                pairs = low[column].dropna()
                found.append(Lookup(key, column, pairs.index.tolist(), pairs.tolist(), exempt))
    return found


def _log_chance_of_order(small: Array, large: Array) -> float:
    """Computes the proportion of all pairings in which no `small` exceeds its `large`."""
    taken = np.arange(len(small))
    choices = np.searchsorted(np.sort(small), np.sort(large), side="right") - taken
    return float(np.log(choices / (len(small) - taken)).sum())


def _orders(
    numbers: Array, columns: list[int], found: list[Lookup], decimals: Mapping[int, int | None]
) -> Iterator[Linear]:
    for small, large in permutations(columns, 2):
        if (numbers[:, small] > numbers[:, large]).any():
            continue
        pairs = numbers[_independent_rows(numbers, [small, large], found)][:, [small, large]]
        if _log_chance_of_order(*pairs.T) < _LOG_FALSE_ALARM - 2 * np.log(len(columns)):
            places = [decimals[small], decimals[large]]
            steps = [10.0**-n for n in places if n is not None]
            is_strict = len(steps) == 2 and not (numbers[:, small] == numbers[:, large]).any()
            yield Linear([large, small], [1, -1], min(steps) if is_strict else 0.0, np.inf)


def _follows_from(order: Linear, total: Linear, numbers: Array) -> bool:
    """Tells whether the order only says that a total is no less than one of its parts."""
    sign = dict(zip(total.columns, total.signs, strict=True))
    large, small = order.columns
    if large not in sign or sign.get(small) != -sign[large]:
        return False
    others = [i for i in sign if i not in order.columns]
    return all(sign[i] == sign[small] and np.nanmin(numbers[:, i]) >= 0 for i in others)


def _direct(orders: list[Linear]) -> list[Linear]:
    """Drops a ≤ c if there are a ≤ b and b ≤ c."""
    below: dict[int, set[int]] = {}
    for large, small in (order.columns for order in orders):
        below.setdefault(large, set()).add(small)
    return [
        order
        for order in orders
        if not any(order.columns[1] in below.get(i, ()) for i in below[order.columns[0]])
    ]


def _close_pairs(numbers: Array, orders: list[Linear], totals: list[Linear]) -> list[list[int]]:
    """Picks the ordered columns that differ by little. No pair follows from those before it."""
    is_linked, pairs = np.zeros((numbers.shape[1],) * 2, bool), []
    for total in totals:
        is_linked[total.columns[0], total.columns] = True

    def closeness(pair: list[int]) -> float:
        spreads = np.nanstd(numbers[:, pair], axis=0)
        return np.nanstd(numbers[:, pair[0]] - numbers[:, pair[1]]) / spreads.min()

    for large, small in sorted((order.columns for order in orders), key=closeness):
        parts = connected_components(is_linked, directed=False)[1]
        if closeness([large, small]) < _CLOSE and parts[large] != parts[small]:
            is_linked[large, small] = True
            pairs.append([large, small])
    return pairs


def _limits(values: Array) -> list[float]:
    """A rating keeps its range. Other numbers keep only their sign, since a sum can be a record."""
    known = np.unique(values[~np.isnan(values)])
    if len(known) <= _FEW_VALUES:
        return [float(known[0]), float(known[-1])]
    return [0.0 if known[0] >= 0 else -np.inf, np.inf]


def with_differences(numbers: Array, pairs: list[list[int]]) -> Array:
    return np.column_stack([numbers, *(numbers[:, a] - numbers[:, b] for a, b in pairs)])


def linear(
    numbers: Array, found: list[Lookup], decimals: Mapping[int, int | None], n_columns: int
) -> tuple[Relations, list[list[int]]]:
    """Finds the sums and orders among the columns that have `decimals`.

    It also returns the close pairs, such as admission and discharge. Bins are too coarse to show
    their difference, so that becomes a further column, after the first `n_columns`.
    """
    numbers = pd.DataFrame(numbers).drop_duplicates().to_numpy()
    varied = [i for i in decimals if pd.Series(numbers[:, i]).nunique() > 2]
    if not varied or len(decimals) > _MAX_NUMBER_COLUMNS:
        return Relations(), []
    totals = []
    for total in sums.candidates(numbers, varied, decimals):
        rows = numbers[_independent_rows(numbers, total.columns, found)]
        # Two of its columns at least would have to match by chance, in all rows but a few.
        collision = sorted(_log_collision(rows[:, i]) for i in total.columns)[1]
        n_terms = len(total.columns)
        if (len(rows) - n_terms) * collision < _LOG_FALSE_ALARM - n_terms * np.log(len(decimals)):
            totals.append(total)
    orders = [
        order
        for order in _orders(numbers, varied, found, decimals)
        if not any(_follows_from(order, total, numbers) for total in totals)
    ]
    orders, places = _direct(orders), dict(decimals)
    pairs = _close_pairs(numbers, orders, totals)
    for i, (large, small) in enumerate(pairs, start=n_columns):
        totals.append(Linear([large, small, i], [1, -1, -1], 0.0, 0.0))
        both = [n for n in (places[large], places[small]) if n is not None]
        places[i] = max(both) if len(both) == 2 else None
    numbers = with_differences(numbers[:, :n_columns], pairs)
    used = {i for rule in totals + orders for i in rule.columns}
    columns = sorted(used, key=lambda i: np.nanstd(numbers[:, i]))
    limits = [_limits(numbers[:, i]) for i in columns]
    return Relations(totals + orders, [], columns, [places[i] for i in columns], limits), pairs
