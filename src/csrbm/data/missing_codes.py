"""Codes such as -999, which stand for a missing value."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from csrbm.core.arrays import Array
from csrbm.data import columns, spelling
from csrbm.data.raw import DataError, Options

_NINES = [round(10**digits - step, 1) for digits in range(2, 10) for step in (1, 0.1)]
_USUAL_CODES = [-1, -9, *_NINES, *np.negative(_NINES)]


def of(argument: Any) -> list[str] | None:
    """From one code, a list of them, False for none, or None."""
    if argument is None:
        return None
    return [] if argument is False else [str(code) for code in np.ravel(argument)]


def is_far(values: Any, low: Any, high: Any) -> Any:
    """Outside the range by more than half its width."""
    return abs(values - (low + high) / 2) > high - low


def blanked(cells: pd.DataFrame, options: Options) -> pd.DataFrame:
    """With NaN for each code. The code -999 also matches -999.0 and "-999 kg"."""
    if not options.missing:
        return cells
    decimal = columns.decimal_mark(cells, options, usual="point")
    numbers = spelling.numbers(pd.Series(options.missing).str.replace(",", "."), "point")[0]

    def is_code(column: pd.Series) -> pd.Series:
        values = column.drop_duplicates().astype(object)
        texts = values.map(spelling.tidy)
        is_number = np.isin(spelling.numbers(texts, decimal)[0], numbers)
        return column.isin(values[texts.isin(options.missing) | is_number])

    return cells.mask(cells.apply(is_code))


def ask(names: Iterable[str], numbers: Array, options: Options, ranges: Any = None) -> None:
    """Raise if a code like -999 lies far outside `ranges`, or else its column's other values."""
    if options.missing is not None:  # the user has answered already
        return
    suspects = []
    for i, (name, values) in enumerate(zip(names, numbers.T, strict=True)):
        is_code = np.isin(values, _USUAL_CODES)
        others = pd.Series(values[~is_code])
        low, high = (others.min(), others.max()) if ranges is None else ranges[i]
        for code, count in zip(*np.unique(values[is_code], return_counts=True), strict=True):
            is_only_negative = code < 0 <= low and high - code > 10  # -1 among ages, not ratings
            is_chance = low == high or (0 < code < 100 and count == 1)
            if (is_far(code, low, high) or is_only_negative) and not is_chance:
                suspects.append(f"{name!r} has {code:.10g} in {count:,} of the rows")
    if suspects:
        raise DataError(
            f"{', and '.join(suspects)}, far from the other values. Declare each code for a "
            f"missing value in {options.names.of('missing')}. If these are real values, say so "
            f"with {options.names.off('missing')}."
        )
