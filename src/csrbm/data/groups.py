"""Rows that must stay on one side of every split: one subject's, and equal ones."""

import hashlib
import operator
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from csrbm.core.arrays import Array
from csrbm.data.raw import DataError, OptionNames, RawData

_MIN_GROUPS, _MIN_PER_CLASS = 5, 3


class Groups(NamedTuple):
    codes: Array  # for each row, from 0 up
    account: str  # in sentences


def linked(first: Array, second: Array) -> Array:
    """Rows are in one group if a chain of shared codes, of either kind, links them."""
    second = pd.factorize(second)[0] + first.max() + 1
    size = second.max() + 1
    links = sparse.coo_array((np.ones(len(first)), (first, second)), (size, size))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def _can_be_split(codes: Array, y: Array) -> bool:
    """Whether there are groups for five folds, and for two classes if two folds are held out."""
    per_class = np.bincount(np.unique(np.stack([y, codes]), axis=1)[0])
    return codes.max() + 1 >= _MIN_GROUPS and (per_class >= _MIN_PER_CLASS).sum() >= 2


def _counts_of_values(rows: Array) -> Iterator[int]:
    """How many values each variable takes. Adjacent one-hot columns count as one variable."""
    category = np.zeros(len(rows), int)  # which of those columns has the row's 1, or 0 for none
    for number, column in enumerate(rows.T, start=1):
        if not np.isin(column, (0, 1)).all():
            yield len(np.unique(category)) * len(np.unique(column))
            category[:] = 0
        elif category[column == 1].any():
            yield len(np.unique(category))
            category = np.where(column == 1, number, 0)
        else:
            category[column == 1] = number
    yield len(np.unique(category))


def _must_repeat(rows: Array) -> bool:
    """Whether the columns' values allow fewer different rows than there are."""
    return all(n < len(rows) for n in accumulate(_counts_of_values(rows), operator.mul))


def _equal_rows(rows: Array) -> Array:
    # Adding zero makes -0.0 into 0.0.
    digests = [hashlib.blake2b((row + 0).tobytes(), digest_size=16).digest() for row in rows]
    return pd.factorize(np.array(digests, object))[0]


def find(data: RawData, names: OptionNames) -> Groups:
    codes, y = np.arange(len(data.labels)), pd.factorize(data.labels)[0]
    if data.identifiers is None:
        return Groups(codes, "No rows were grouped, as asked.")
    used, sentences = [], []
    # Patients and visit numbers together would link all rows. So a person's identifier goes first,
    # then the one with most values, and one that would leave too few groups is passed over.
    for found in sorted(data.identifiers, key=lambda i: (not i.is_certain, -len(set(i.codes)))):
        if (n_values := len(set(found.codes))) == len(codes):
            continue
        joined = linked(codes, found.codes)
        is_lopsided = not found.is_certain and 2 * np.bincount(joined).max() > len(codes)
        if _can_be_split(joined, y) and not is_lopsided:
            codes = joined
            used.append(repr(found.column))
        elif found.is_certain and not used:
            raise DataError(
                f"The rows that share a value of {found.column!r} must stay in one fold, but its "
                f"{n_values:,} values are too few: that takes {_MIN_GROUPS}, and {_MIN_PER_CLASS} "
                f"in each of two classes. Name another column in {names.of('groups')}. If new "
                f"rows will come from these same subjects, use {names.off('groups')}."
            )
        else:
            sentences.append(
                f"{found.column!r} repeats, but would leave too few groups, so rows that share it "
                "can be in different folds."
            )
    if used:
        sentences.insert(0, f"Rows with the same {' or '.join(used)} stay in one fold.")
    rows = data.values.reshape(len(codes), -1)
    equal = _equal_rows(rows)
    if n_copies := len(codes) - equal.max() - 1:
        if _must_repeat(rows) or not _can_be_split(joined := linked(codes, equal), y):
            sentences.append(
                "Equal rows were not grouped: so few can differ that they must repeat."
            )
        else:
            codes = joined
            sentences.append(f"Equal rows stay in one fold (repeats: {n_copies:,}).")
    if codes.max() + 1 < len(codes):
        sentences.append(f"The {len(codes):,} rows make {codes.max() + 1:,} groups.")
    return Groups(
        codes, " ".join(sentences) or "No rows were grouped: no row or identifier repeats."
    )


def hold_out(order: Array, n_last: int, codes: Array) -> tuple[Array, int]:
    """Reorders the rows by group, and moves `n_last` to the nearest border between groups."""
    own = codes[order]
    if not 0 < n_last < len(order):
        return order, n_last
    if len(np.unique(own)) == 1:
        raise DataError("The rows that are left to split are all of one group: use more of them")
    # A group takes the place of its lowest row, so that its size has no say in where it stands.
    lowest = pd.Series(order).groupby(own).transform("idxmin").to_numpy()
    order = order[np.argsort(lowest, kind="stable")]
    counts = len(order) - 1 - np.flatnonzero(np.diff(codes[order]))
    return order, int(counts[np.abs(counts - n_last).argmin()])
