"""How many replicates each size needs: python scripts/power.py

It simulates studies and their verdicts, with the variances of release 0.2.0's runs, which
results/reference/pilot/ keeps. It prints the table that docs/method.md shows.
"""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import yaml
from pandas import DataFrame

from csrbm.core.arrays import Array
from csrbm.reporting.typeset import markdown
from csrbm.study.paper.claims import leads, verdicts
from csrbm.study.paper.claims.parts import Part
from csrbm.study.shared import published
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.methods import SPARSE_BASELINES
from csrbm.study.shared.statistics import sampling_error

ROOT = Path(__file__).parents[1]
PILOT = ROOT / "results" / "reference" / "pilot"
_PILOT_PREFIXES = {"matched": "matched_", "tuned": ""}
POWER = 0.8
DEEP = "DBM"
N_FOLDS = 6
_N_STUDIES = 4000


@dataclass
class Pilot:
    """One claim's parts, as an earlier study on a single split measured them."""

    gains: Array  # (parts, seeds)
    margins: Array  # (parts,)
    fold_spread: float  # of the true gain from one test fold to the next, which a pilot cannot show

    def rates(self, effects: Array, n_replicates: int) -> dict[str, float]:
        """The share of studies that end in each verdict, if the parts' true gains are these."""
        rng = np.random.default_rng(0)
        n_folds = min(n_replicates, N_FOLDS)
        n_parts, n_seeds = self.gains.shape
        # Mixing the pilot's residuals gives normal noise with their covariance.
        residuals = (self.gains - self.gains.mean(axis=1, keepdims=True)) / np.sqrt(n_seeds - 1)
        noise = residuals @ rng.standard_normal((_N_STUDIES, n_seeds, n_replicates))
        folds = self.fold_spread * rng.standard_normal((_N_STUDIES, 1, N_FOLDS))
        by_fold = [noise[..., fold::N_FOLDS].mean(axis=-1) for fold in range(n_folds)]
        gains = effects[:, None] + np.stack(by_fold, axis=-1) + folds[..., :n_folds]
        found = [
            verdicts.overall(parts) for parts in verdicts.verdict(gains, self.margins, n_parts)
        ]
        return {verdict: found.count(verdict) / _N_STUDIES for verdict in verdicts.WORDS}

    def decides(self, n_replicates: int) -> float:
        """If the true gains are those that the pilot found."""
        return 1 - self.rates(self.gains.mean(axis=1), n_replicates)[verdicts.INCONCLUSIVE]


def _pilot(parts: list[Part], runs: DataFrame) -> Pilot:
    """Folds are taken to move a gain by half of one accuracy's standard error."""
    fold_spread = sampling_error(runs["accuracy"], runs["n_scored"]).mean() / 2
    gains = np.array([part.values - part.threshold for part in parts])
    return Pilot(gains, np.array([part.margin for part in parts]), fold_spread)


def _nearest_to_product(runs: DataFrame) -> str:
    """`cosine_log` where it ran, and else the reading that validation rows chose."""
    name = "competitive_cosine_log"
    return name if name in set(runs["method"]) else "competitive"


def pilots() -> dict[int | str, dict[str, Pilot]]:
    """Return the pilots of C1 at each size, and of C5, in each trial."""
    found: dict[int | str, dict[str, Pilot]] = {}
    for trial, prefix in _PILOT_PREFIXES.items():
        for size, runs in read_csv(PILOT / f"{prefix}reading_runs.csv").groupby("hidden_units"):
            parts = leads.in_accuracy(runs, _nearest_to_product(runs), SPARSE_BASELINES)
            rivals = runs[runs["method"].isin(SPARSE_BASELINES)]
            found.setdefault(size, {})[trial] = _pilot(parts, rivals)
        runs = read_csv(PILOT / f"{prefix}deep.csv").query("model == 'dbm'")
        figures, method = published.DBM_ACCURACY, _nearest_to_product(runs)
        parts = [
            Part(
                "",
                leads.lead(runs, method, rival, "accuracy"),
                threshold=figures["competitive"] - figures[rival],
            )
            for rival in ("squared_error", "plain")
        ]
        found.setdefault(DEEP, {})[trial] = _pilot(parts, runs)
    return found


def _rates(pilot: Pilot, n: int) -> list[float]:
    """The table's columns."""
    if not pilot.margins.any():  # the test is the paper's figure
        return [pilot.decides(n)]
    none, twice = (pilot.rates(times * pilot.margins, n) for times in (0, 2))
    return [
        pilot.decides(n),
        twice[verdicts.SUPPORTED],
        none[verdicts.CONTRADICTED],
        none[verdicts.SUPPORTED],
    ]


def needed(size: int | str, trials: dict[str, Pilot]) -> int:
    """The least even number with which both trials decide, and confirm twice the margin."""
    least = verdicts.LEAST_REPLICATES + 1 if size == DEEP else N_FOLDS
    return next(
        n for n in count(least, 2) if all(min(_rates(p, n)[:2]) >= POWER for p in trials.values())
    )


def table() -> str:
    counts = yaml.safe_load((ROOT / "config.yaml").read_bytes())["replicates"]
    rows = [
        [
            "Hidden units",
            "Replicates needed",
            "Replicates run",
            "Trial",
            "The pilot's gains: any verdict",
            "Twice the margin: reproduced",
            "No gain: not reproduced",
            "No gain: reproduced",
        ]
    ]
    for size, trials in pilots().items():
        n = counts["deep"] if size == DEEP else counts["by_size"].get(size, counts["other_sizes"])
        known = [str(size), str(needed(size, trials)), str(n)]
        for trial, pilot in trials.items():
            rates = [f"{rate:.0%}" for rate in _rates(pilot, n)]
            rows.append([*known, trial, *rates, *[""] * (4 - len(rates))])
    return markdown(rows)


if __name__ == "__main__":
    print(table(), end="")
