"""The paper's claims, and the tests that we add, as criteria on per-seed results."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from csrbm.core.measures import NEAR_DUPLICATE_ABOVE
from csrbm.reporting.typeset import listed
from csrbm.study.paper.claims import curves, deep_criteria, leads, verdicts
from csrbm.study.paper.claims.leads import NAMES, by_seed, lead
from csrbm.study.paper.claims.parts import ADDED, PAPER, Claim, Part, judged
from csrbm.study.shared.methods import BUILT_IN_RULE, SPARSE_BASELINES
from csrbm.study.shared.records import GAMMA_SCALE

# Where the paper makes each claim.
SECTIONS = {
    "C1": "3.1.1, 3.1.2",
    "C2": "3.1.2",
    "C3": "3.1.2",
    "C4": "3.2",
    "C5": "3.2",
    "C6": "3.2",
    "C7": "3.1.2, 4",
    "C8": "0, 4",
}
# Near-duplicates come in pairs, so a mean of 1 is a pair in half the seeds. Fewer count as none.
_LEAST_SYMPTOM = 1


@dataclass
class Evidence:
    """The formula on trial, and the per-seed tables."""

    method: str
    is_mnist: bool
    filter_units: int
    n_folds: int
    coefficients: list[str]  # of the rule's penalty
    # In `sweep`, the column `is_plain_model` marks a method that chose lambda = 0.
    sweep: pd.DataFrame
    deep: pd.DataFrame
    epochs: pd.DataFrame
    inhibition: pd.DataFrame
    # Of the baselines that chose lambda = 0, at the lambda that is as accurate as `competitive`.
    stand_ins: pd.DataFrame

    @property
    def sizes(self) -> list[int]:
        return sorted(set(self.sweep["hidden_units"][self.sweep["method"] == self.method]))

    def at(self, size: int) -> pd.DataFrame:
        return self.sweep[self.sweep["hidden_units"] == size]


def _note_on_lambda_zero(runs: pd.DataFrame) -> str:
    switched_off = set(runs["method"][runs["is_plain_model"]])
    names = [NAMES[name] for name in (*SPARSE_BASELINES, "competitive") if name in switched_off]
    if not names:
        return ""
    return f"Validation chose lambda = 0 for {listed(names)}, which is then the plain model."


def _accuracy(e: Evidence) -> Iterator[Claim]:
    for size in e.sizes:
        statement = f"Features classify better than both sparse baselines', at {size} units"
        parts = leads.in_accuracy(e.at(size), e.method, SPARSE_BASELINES)
        note = _note_on_lambda_zero(e.at(size))
        yield Claim("C1", PAPER, "accuracy", statement, parts, note, hidden_units=size)
    for size in e.sizes:
        statement = f"Features classify better than the plain RBM's, at {size} units"
        parts = leads.in_accuracy(e.at(size), e.method, ["plain"])
        yield Claim("C1", ADDED, "accuracy_over_plain", statement, parts, hidden_units=size)
    if GAMMA_SCALE not in e.sweep:
        return
    for size in e.sizes:
        statement = f'Features beat all three under the RBF SVM with gamma="scale", at {size} units'
        runs = e.at(size).query("kernel == 'rbf'").eval(f"accuracy = {GAMMA_SCALE}")
        parts = leads.in_accuracy(runs, e.method, ["plain", *SPARSE_BASELINES])
        yield Claim("C1", ADDED, "gamma_scale", statement, parts, hidden_units=size)


def _filters(e: Evidence) -> Iterator[Claim]:
    runs = e.at(e.filter_units)
    ours, plain = (by_seed(runs, method, "near_duplicates") for method in (e.method, "plain"))
    fewer = lead(runs, e.method, "plain", "near_duplicates")
    parts = [
        Part("Near-duplicates left", ours, "filters", threshold=_LEAST_SYMPTOM, above=False),
        Part("Near-duplicates minus plain's", fewer, "filters", verdicts.FILTERS, above=False),
    ]
    statement = "The rule removes the plain RBM's near-duplicate filters"
    note = f"The plain RBM has {plain.mean():.1f} near-duplicates."
    is_testable = bool(plain.mean() >= _LEAST_SYMPTOM)
    yield Claim("C2", PAPER, "duplicates", statement, parts, note, is_testable)

    parts = [
        Part(
            f"Homogeneity minus {NAMES[rival]}'s",
            lead(runs, e.method, rival, "homogeneity"),
            margin=verdicts.HOMOGENEITY,
            above=False,
            rival=rival,
        )
        for rival in ("plain", *SPARSE_BASELINES)
    ]
    compared = runs[runs["method"].isin([e.method, "plain", *SPARSE_BASELINES])]
    any_differ = compared.groupby("method")["homogeneity"].mean().min() <= NEAR_DUPLICATE_ABOVE
    note = _note_on_lambda_zero(runs)
    if not any_differ:
        note = "Under every method, the filters are near-duplicates."
    yield Claim("C2", PAPER, "homogeneity", "Its filters differ most", parts, note, any_differ)


def _sparseness(e: Evidence) -> Iterator[Claim]:
    for size in e.sizes:
        stand_ins = e.stand_ins[e.stand_ins["hidden_units"] == size]
        parts = [leads.in_sparseness(e.at(size), e.method, rival) for rival in SPARSE_BASELINES]
        statement = f"Units are sparser than both sparse baselines', at {size} units"
        note = _note_on_lambda_zero(e.at(size))
        yield Claim("C3", PAPER, "sparseness", statement, parts, note, hidden_units=size)
        if len(stand_ins) and e.method == "competitive":  # whose accuracy the stand-ins match
            others = e.at(size)[~e.at(size)["method"].isin(stand_ins["method"])]
            runs = pd.concat([others, stand_ins])
            parts = [leads.in_sparseness(runs, e.method, rival) for rival in SPARSE_BASELINES]
            statement += ", at equal accuracy"
            yield Claim("C3", ADDED, "sparseness_stand_in", statement, parts, hidden_units=size)


def _adaptation(e: Evidence) -> Iterator[Claim]:
    part = leads.in_sparseness(e.at(e.epochs["hidden_units"].iloc[0]), e.method, "plain")
    statement = "Units become sparser with no coefficient to set"
    note = f"The rule has a coefficient: {listed(e.coefficients)}." if e.coefficients else ""
    yield Claim("C7", PAPER, "no_coefficient", statement, [part], note, is_testable=not note)

    runs = e.inhibition[e.inhibition["method"] == e.method]
    found = {seed: curves.correlation_with_fit(points) for seed, points in runs.groupby("seed")}
    quantity = "Rank correlation of inhibition with fit"
    part = Part(quantity, pd.Series(found), margin=verdicts.CORRELATION)
    statement = "Inhibition grows by itself as the model fits"
    note = "" if runs["inhibition"].notna().any() else "The rule has no inhibition to measure."
    yield Claim("C7", PAPER, "inhibition", statement, [part], note, is_testable=not note)


def _efficiency(e: Evidence) -> Iterator[Claim]:
    epochs = dict(list(e.epochs.sort_values("epoch").groupby(["method", "seed"])))
    seeds = sorted(seed for method, seed in epochs if method == e.method)
    parts = []
    for rival in SPARSE_BASELINES:
        found = [
            curves.accuracies_at_equal_work(epochs[e.method, s], epochs[rival, s]) for s in seeds
        ]
        means = pd.DataFrame(found, index=seeds, columns=["ours", "theirs"])
        quantity = f"Accuracy at equal arithmetic minus {NAMES[rival]}'s, over training"
        margin = verdicts.accuracy_margin(means["theirs"].mean())
        parts.append(Part(quantity, means["ours"] - means["theirs"], "points", margin, rival=rival))
    fits = e.epochs.groupby("method")["tuning_fits"].max()
    searches = listed(f"{fits[rival]:g}" for rival in SPARSE_BASELINES)
    note = f"The rule is spared the baselines' search for lambda, of {searches} fits."
    if fits[e.method]:
        note = f"The rule's own search took {fits[e.method]:g} fits, and the baselines' {searches}."
    is_counted = e.epochs["relative_cost"][e.epochs["method"] == e.method].notna().all()
    if not is_counted:
        note = f"We cannot count this rule's arithmetic. {note}"
    note = f"{note} {_note_on_lambda_zero(e.at(e.epochs['hidden_units'].iloc[0]))}".strip()
    statement = "A single fit learns more for its arithmetic than both sparse baselines'"
    yield Claim("C8", PAPER, "work", statement, parts, note, is_counted)


def _against_built_in_rule(e: Evidence) -> Iterator[Claim]:
    for size in e.sizes:
        runs = e.at(size)
        if BUILT_IN_RULE in set(runs["method"]):
            statement = f"Features classify better than under our formula, at {size} units"
            parts = leads.in_accuracy(runs, e.method, [BUILT_IN_RULE])
            yield Claim("C1", ADDED, "built_in", statement, parts, hidden_units=size)
            statement = f"Units are sparser than under our formula, at {size} units"
            parts = [leads.in_sparseness(runs, e.method, BUILT_IN_RULE)]
            yield Claim("C3", ADDED, "built_in", statement, parts, hidden_units=size)


def judge(e: Evidence) -> pd.DataFrame:
    """Return a row for each part of each claim. A run with no deep models leaves out C4 to C6."""
    claims = [*_accuracy(e), *_filters(e), *_sparseness(e)]
    if len(e.deep):
        claims += deep_criteria.claims(e.deep, e.method, e.is_mnist)
    claims += [*_adaptation(e), *_efficiency(e), *_against_built_in_rule(e)]
    table = judged(claims, e.n_folds)
    table.insert(1, "section", table["claim"].map(SECTIONS))
    return table
