"""One trial's verdicts and measurements, in the words from which sentences are made."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from csrbm.reporting.typeset import listed, number
from csrbm.study.experiments.claims import verdicts
from csrbm.study.experiments.claims.parts import LOSS, UNITS

# The columns that bound a part over the faithful readings.
OVER_READINGS = ("least", "greatest")


def _with_unit(text: str, unit: str) -> str:
    return text + (unit if unit in ("", "%") else f" {unit}")


def at_sizes(sizes: Iterable[int]) -> str:
    return f"at {listed(sizes)} units"


def value(part: Any) -> str:
    """One row's mean and interval. A difference has its sign."""
    scale, digits = UNITS[part["unit"]]
    # A verdict must not seem to rest on +0.000.
    while part["verdict"] == verdicts.SUPPORTED and 0 < scale * abs(part["measured"]) < 10**-digits:
        digits += 1
    text = number(part["measured"], part["measured_ci95"], scale, digits)
    sign = "+" if part["rival"] and not text.startswith("-") else ""
    return _with_unit(sign + text, part["unit"]) if text else "not measured"


def span(parts: pd.DataFrame, columns: Iterable[str] = ("measured",)) -> str:
    """From the least to the greatest of these rows' means, with their signs."""
    unit = parts["unit"].iloc[0]
    scale, digits = UNITS[unit]
    means = pd.concat(parts[column] for column in columns)
    ends = (f"{scale * end:+z.{digits}f}" for end in means.agg(["min", "max"]).dropna())
    return _with_unit(text, unit) if (text := " to ".join(dict.fromkeys(ends))) else "not measured"


@dataclass
class Outcome:
    name: str
    parts: pd.DataFrame  # this trial's rows of the tables `claims` and `cause`

    def rows(self, test: str, sizes: Iterable[int] = ()) -> pd.DataFrame:
        texts = dict.fromkeys(("unit", "note", "rival", "reason"), "")
        rows = self.parts[self.parts["test"] == test].fillna(texts)
        return rows[rows["hidden_units"].isin(sizes)] if sizes else rows

    def has(self, test: str) -> bool:
        return bool(self.rows(test)["seeds"].any())

    def verdict(self, test: str, sizes: Iterable[int] = ()) -> str:
        return verdicts.overall(self.rows(test, sizes)["verdict"])

    def deciding_part(self, test: str, sizes: Iterable[int] = ()) -> Any:
        """Of those whose verdict is the claim's, a loss if there is one, and else the weakest."""
        rows = self.rows(test, sizes)
        rows = rows[rows["verdict"] == self.verdict(test, sizes)]
        if (is_loss := rows["reason"] == LOSS).any():
            rows = rows[is_loss]
        return rows.sort_values("gain").iloc[0]

    def sizes_by(self, test: str, word: Callable[[int], str]) -> dict[str, list[int]]:
        """The sizes at which a test ran, gathered under what is to be said of each."""
        found: dict[str, list[int]] = {}
        for size in map(int, self.rows(test)["hidden_units"].unique()):
            found.setdefault(word(size), []).append(size)
        return found
