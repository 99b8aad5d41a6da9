"""Tables of judged parts, as readers see them."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from pandas import DataFrame

from csrbm.reporting.typeset import number
from csrbm.study.experiments.claims.parts import UNITS
from csrbm.study.experiments.claims.verdicts import WORDS
from csrbm.study.shared.trials import PREFIXES

CLAIM_KEYS = ["claim", "origin", "statement"]


def of_both_trials(judge: Callable[[str], DataFrame]) -> DataFrame:
    """`judge` takes the prefix of a trial's files."""
    trials = {setup: judge(prefix) for setup, prefix in PREFIXES.items()}
    return pd.concat(trials, names=["setup"]).reset_index("setup").reset_index(drop=True)


def in_readers_words(table: DataFrame) -> DataFrame:
    return table.map(lambda cell: WORDS.get(cell, cell))


def with_units(parts: DataFrame) -> DataFrame:
    """Each part has a unit of its own."""
    rows = []
    for part in parts.fillna({"unit": ""}).itertuples():
        form = UNITS[part.unit]
        mean = number(part.measured, part.measured_ci95, *form)
        ends = [number(end, np.nan, *form) for end in (part.adjusted_low, part.adjusted_high)]
        rows.append(
            {
                "measured": mean and f"{mean} {part.unit}",
                "widened_interval": " to ".join(filter(None, ends)),
                "margin": number(part.margin or np.nan, np.nan, *form),
            }
        )
    before = parts[["setup", *CLAIM_KEYS, "quantity", "seeds"]].reset_index(drop=True)
    after = parts[["criterion", "verdict", "reason"]].reset_index(drop=True)
    return in_readers_words(pd.concat([before, DataFrame(rows), after], axis=1))
