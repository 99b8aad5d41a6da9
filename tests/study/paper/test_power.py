"""Simulated studies get the right verdicts, at the rates that the docs state."""

import runpy

import numpy as np
import pandas as pd
import pytest
from projects import ROOT
from scipy import stats

from csrbm.study.paper.claims import leads, verdicts
from csrbm.study.paper.claims.parts import PAPER, Claim


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(ROOT / "scripts/power.py"))


def test_the_docs_and_the_config_have_the_calculations_counts(script):
    table = script["table"]()
    assert table in (ROOT / "docs/method.md").read_text("utf-8"), "Run scripts/power.py"
    rows = [line.strip("| ").split(" | ") for line in table.splitlines()[2:]]
    # The docs say why 500 units get fewer.
    assert {size for size, needed, run, *_ in rows if int(run) < int(needed)} == {"500"}


def test_one_parts_rates_are_those_of_the_noncentral_t(script):
    n, margin = 6, 0.8
    pilot = script["Pilot"](np.array([[-1, 0, 1]]), np.array([margin]), fold_spread=0)
    critical = stats.t.ppf(0.975, n - 1)
    none, twice = (pilot.rates(np.array([gain]), n) for gain in (0, 2 * margin))
    assert none["supported"] == pytest.approx(0.025, abs=0.008)
    assert none["contradicted"] == pytest.approx(
        stats.nct.sf(critical, n - 1, margin * n**0.5), abs=0.03
    )
    assert twice["supported"] == pytest.approx(
        stats.nct.sf(critical, n - 1, 2 * margin * n**0.5), abs=0.01
    )


def test_parts_that_sit_at_the_margin_are_seldom_refuted_however_many(rng):
    found = verdicts.verdict(1 + 3 * rng.standard_normal((4000, 8, 6)), 1, n_parts=8)
    assert 0.015 < np.mean((found == "contradicted").any(axis=1)) < 0.033


def test_an_interval_narrower_than_the_margin_always_decides(rng):
    gains = rng.uniform(-1, 2, (2000, 1)) + rng.standard_normal((2000, 6)) / 2
    width = 2 * stats.t.ppf(0.975, 5) * stats.sem(gains, axis=1)
    undecided = verdicts.verdict(gains, 1, n_parts=1) == "inconclusive"
    assert undecided.any() and (width[undecided] >= 1).all()


@pytest.mark.parametrize(("times_margin", "right"), [(0, "contradicted"), (2, "supported")])
def test_whole_studies_of_c1_end_as_the_calculation_says(script, rng, times_margin, right):
    """From per-seed tables of accuracies, as in a run: the tuned trial at 200 units."""
    pilot, n, n_studies = script["pilots"]()[200]["tuned"], 6, 120
    cells = [(k, m) for k in ("linear", "rbf") for m in ("squared_error", "cross_entropy")]
    found = []
    for _ in range(n_studies):
        gains = rng.multivariate_normal(times_margin * pilot.margins, np.cov(pilot.gains), n)
        gains += pilot.fold_spread * rng.standard_normal((n, 1))
        ours = 1 - pilot.margins.mean() / 0.05 + gains.mean()
        rows = [(k, "competitive", seed, ours) for k, _ in cells[::2] for seed in range(n)]
        rows += [(*cell, s, ours - gains[s, i]) for i, cell in enumerate(cells) for s in range(n)]
        runs = pd.DataFrame(rows, columns=["kernel", "method", "seed", "accuracy"])
        parts = leads.in_accuracy(runs, "competitive", ["squared_error", "cross_entropy"])
        found.append(verdicts.overall(Claim("C1", PAPER, "", "", parts).verdicts(6)))
    stated = pilot.rates(times_margin * pilot.margins, n)[right]
    assert found.count(right) / n_studies == pytest.approx(stated, abs=0.1)
    assert found.count(right) + found.count("inconclusive") >= 0.97 * n_studies
