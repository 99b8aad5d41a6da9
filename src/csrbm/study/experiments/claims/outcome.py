"""One trial's verdicts and measurements, in the words from which sentences are made."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from csrbm.reporting.typeset import listed, number
from csrbm.study.experiments.claims.parts import UNITS
from csrbm.study.shared.statistics import CONTRADICTED, INCONCLUSIVE, SUPPORTED, overall

WORDS = {SUPPORTED: "reproduced", CONTRADICTED: "not reproduced", INCONCLUSIVE: "inconclusive"}


def _with_unit(text: str, unit: str) -> str:
    return text + {"%": "%", "points": " points"}.get(unit, "")


def at_sizes(sizes: Iterable[int]) -> str:
    return f"at {listed(sizes)} units"


@dataclass
class Outcome:
    name: str
    parts: pd.DataFrame  # this trial's rows of the table `claims`

    def rows(self, test: str, size: int | None = None) -> pd.DataFrame:
        rows = self.parts[self.parts["test"] == test].fillna({"unit": "", "note": ""})
        return rows if size is None else rows[rows["hidden_units"] == size]

    def has(self, test: str) -> bool:
        return bool(self.rows(test)["seeds"].any())

    def verdict(self, test: str, size: int | None = None) -> str:
        return overall(self.rows(test, size)["verdict"])

    def word(self, test: str) -> str:
        return WORDS[self.verdict(test)]

    def sizes(self, test: str, verdict: str | None = None) -> list[int]:
        """Those at which a test ran, or had that verdict."""
        sizes = map(int, self.rows(test)["hidden_units"].unique())
        return [size for size in sizes if verdict in (None, self.verdict(test, size))]

    def by_size(self, test: str, words: dict[str, str] = WORDS) -> str:
        found = {word: self.sizes(test, verdict) for verdict, word in words.items()}
        return ", and ".join(f"{word} {at_sizes(sizes)}" for word, sizes in found.items() if sizes)

    def value(self, test: str, quantity: str = "") -> str:
        """The mean and interval of the first part whose quantity holds these words."""
        rows = self.rows(test)
        part = rows[rows["quantity"].str.contains(quantity, regex=False)].iloc[0]
        text = number(part["measured"], part["measured_ci95"], *UNITS[part["unit"]])
        return _with_unit(text, part["unit"]) if text else "an unmeasured amount"

    def span(self, test: str, size: int | None = None) -> str:
        """From the least to the greatest of the parts' means, with their signs."""
        rows = self.rows(test, size)
        unit = rows["unit"].iloc[0]
        scale, digits = UNITS[unit]
        ends = (f"{scale * end:+z.{digits}f}" for end in rows["measured"].agg(["min", "max"]))
        return _with_unit(" to ".join(dict.fromkeys(ends)), unit)
