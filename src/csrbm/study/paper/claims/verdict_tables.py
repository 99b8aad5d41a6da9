"""Tables of judged parts, as readers see them."""

from typing import Any

import numpy as np
from pandas import DataFrame

from csrbm.reporting.typeset import number
from csrbm.study.paper.claims.parts import UNITS
from csrbm.study.paper.claims.verdicts import SUPPORTED, WORDS


def _measured(part: Any) -> str:
    scale, digits = UNITS[part.unit]
    # A verdict must not seem to rest on 0.000.
    while part.verdict == SUPPORTED and 0 < scale * abs(part.measured) < 10**-digits:
        digits += 1
    mean = number(part.measured, part.measured_ci95, scale, digits)
    unit = part.unit if part.unit in ("", "%") else f" {part.unit}"
    return mean + unit if mean else ""


def in_readers_words(table: DataFrame) -> DataFrame:
    """Give each row's measurement in its own unit, and its verdict in words."""
    measured = [_measured(row) for row in table.itertuples()]
    shown = table.assign(measured=measured, verdict=table["verdict"].map(WORDS))
    return shown.drop(columns=["unit", "measured_ci95"])


def with_margins(parts: DataFrame) -> DataFrame:
    intervals, margins = [], []
    for part in parts.itertuples():
        form = UNITS[part.unit]
        ends = [number(end, np.nan, *form) for end in (part.adjusted_low, part.adjusted_high)]
        intervals.append(" to ".join(filter(None, ends)))
        margins.append(number(part.margin or np.nan, np.nan, *form))
    shown = in_readers_words(parts).assign(widened_interval=intervals, margin=margins)
    measurement = ["quantity", "seeds", "measured", "widened_interval", "margin"]
    return shown[["claim", "origin", "statement", *measurement, "criterion", "verdict", "reason"]]
