"""A claim as parts. Each says that some quantity, measured once a replicate, passes a threshold."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from csrbm.core.intervals import half_width
from csrbm.study.paper.claims import verdicts
from csrbm.study.shared.statistics import fold_means

PAPER, ADDED = "paper", "added"
# What a share is multiplied by, and the decimals shown, for each unit.
UNITS = {"": (1, 3), "filters": (1, 1), "%": (100, 2), "points": (100, 2)}
# Why a part is not reproduced.
LOSS, NO_GAIN, SHORT = "a loss", "no gain of note", "short of the paper's figure"


@dataclass
class Part:
    quantity: str
    values: pd.Series  # by seed
    unit: str = ""  # "%" and "points" are stored as shares
    margin: float = 0.0  # a paper's figure is a threshold, and has none
    threshold: float = 0.0
    above: bool = True
    rival: str = ""
    kernel: str = ""

    def by_fold(self, n_folds: int) -> pd.Series:
        return fold_means(self.values, self.values.index % n_folds)


@dataclass
class Claim:
    """One statement that gets one verdict. Several can come from the same claim of the paper."""

    number: str
    origin: str  # PAPER if the paper asserts it, and ADDED for a test of our own
    test: str  # a short name, by which scripts find it
    statement: str
    parts: list[Part]
    note: str = ""
    is_testable: bool = True
    hidden_units: int | None = None  # if each size gets a verdict
    recipe: str = ""  # if each recipe gets a verdict

    def verdicts(self, n_folds: int) -> list[str]:
        """Return the verdict on each part."""
        found = []
        for part in self.parts:
            gains = (part.by_fold(n_folds) - part.threshold) * (1 if part.above else -1)
            verdict = verdicts.verdict(gains.to_numpy(float), part.margin, len(self.parts))
            found.append(str(verdict) if self.is_testable else verdicts.UNTESTED)
        return found


def _criterion(part: Part) -> str:
    def amount(value: float) -> str:
        unit = part.unit if part.unit in ("", "%") else f" {part.unit}"
        return f"{UNITS[part.unit][0] * value:.4g}{unit}"

    if math.isnan(part.threshold):
        return "none for this data"
    return f"{'above' if part.above else 'below'} {amount(part.threshold)}"


def _rows(claim: Claim, n_folds: int) -> Iterator[dict[str, object]]:
    for part, verdict in zip(claim.parts, claim.verdicts(n_folds), strict=True):
        values = part.by_fold(n_folds)
        mean, wide = values.mean(skipna=False), half_width(values, len(claim.parts))
        gain = (mean - part.threshold) * (1 if part.above else -1)
        reason = LOSS if gain + wide < 0 else NO_GAIN
        if part.threshold:
            reason = SHORT if claim.number.startswith("C") else "short of the criterion"
        yield {
            "claim": claim.number,
            "origin": claim.origin,
            "test": claim.test,
            "hidden_units": claim.hidden_units,
            "recipe": claim.recipe,
            "statement": claim.statement,
            "quantity": part.quantity,
            "rival": part.rival,
            "kernel": part.kernel,
            "seeds": len(part.values),
            "unit": part.unit,
            "measured": mean,
            "measured_ci95": half_width(values),
            "adjusted_low": mean - wide,
            "adjusted_high": mean + wide,
            "by_seed": " ".join(f"{value:.6g}" for value in part.values),
            "criterion": _criterion(part),
            "gain": gain,
            "margin": part.margin,
            "verdict": verdict,
            "reason": reason if verdict == verdicts.CONTRADICTED else "",
            "note": claim.note,
        }


def judged(claims: Iterable[Claim], n_folds: int) -> pd.DataFrame:
    """Return a row for each part of each claim."""
    table = pd.DataFrame([row for claim in claims for row in _rows(claim, n_folds)])
    return table.astype({"hidden_units": "Int64"})
