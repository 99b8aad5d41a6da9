"""How a claim is judged.

Every part of a claim says that some quantity, measured once per seed, lies above or below a
threshold. Its verdict comes from Student's interval, widened for the number of parts in the claim.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from csrbm.core.intervals import half_width
from csrbm.study.shared.statistics import INCONCLUSIVE, verdict

PAPER, ADDED = "paper", "added"
# What a share is multiplied by, and the decimals shown, for each unit.
UNITS = {"": (1, 3), "filters": (1, 1), "%": (100, 2), "points": (100, 2)}


@dataclass
class Part:
    quantity: str
    paper: str  # what the paper says of it
    values: pd.Series  # by seed
    unit: str = ""  # "%" and "points" are stored as shares
    threshold: float = 0.0
    above: bool = True
    test_error: float = math.nan


@dataclass
class Claim:
    """One statement that gets one verdict. Several can come from the same claim of the paper."""

    number: str
    origin: str  # PAPER if the paper asserts it, and ADDED for a test of our own
    test: str  # a short name, by which the report's sentences find it
    statement: str
    parts: list[Part]
    note: str = ""
    is_testable: bool = True
    hidden_units: int | None = None  # if each size gets a verdict


def _criterion(part: Part) -> str:
    if math.isnan(part.threshold):
        return "none for this data"
    unit = part.unit if part.unit in ("", "%") else f" {part.unit}"
    return f"{'above' if part.above else 'below'} {UNITS[part.unit][0] * part.threshold:.4g}{unit}"


def judged_parts(claim: Claim) -> Iterator[dict[str, object]]:
    for part in claim.parts:
        mean, sign = part.values.mean(skipna=False), 1 if part.above else -1
        wide = half_width(part.values, len(claim.parts))
        found = verdict(sign * mean - wide, sign * mean + wide, sign * part.threshold)
        yield {
            "claim": claim.number,
            "origin": claim.origin,
            "test": claim.test,
            "hidden_units": claim.hidden_units,
            "statement": claim.statement,
            "quantity": part.quantity,
            "paper": part.paper,
            "seeds": len(part.values),
            "unit": part.unit,
            "measured": mean,
            "measured_ci95": half_width(part.values),
            "adjusted_low": mean - wide,
            "adjusted_high": mean + wide,
            "by_seed": " ".join(f"{value:.6g}" for value in part.values),
            "test_error": part.test_error,
            "criterion": _criterion(part),
            "verdict": found if claim.is_testable else INCONCLUSIVE,
            "is_testable": claim.is_testable,
            "note": claim.note,
        }
