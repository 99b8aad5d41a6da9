"""The paper's claims C1 to C8, and the tests that we add, as criteria on per-seed results."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from csrbm.core.measures import NEAR_DUPLICATE_ABOVE
from csrbm.reporting.typeset import listed
from csrbm.study.paper.claims import curves, leads, verdicts
from csrbm.study.paper.claims.leads import NAMES, by_seed, lead
from csrbm.study.paper.claims.parts import ADDED, PAPER, Claim, Part, judged
from csrbm.study.shared import published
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
_DEEP_BASELINES = ("squared_error", "plain")
# Near-duplicates come in pairs, so a mean of 1 is a pair in half the seeds. Fewer count as none.
_LEAST_SYMPTOM = 1
_ANY_GAIN = "The paper's figures are for MNIST, so here any gain counts."


@dataclass
class Evidence:
    """The formula on trial, and the per-seed tables."""

    method: str
    is_mnist: bool
    filter_units: int
    n_folds: int
    coefficients: list[str]  # of the rule's penalty
    # The column `is_plain_model` of these two marks a method that chose lambda = 0.
    sweep: pd.DataFrame
    deep: pd.DataFrame
    epochs: pd.DataFrame
    inhibition: pd.DataFrame
    # Of the baselines that chose lambda = 0, at the lambda that is as accurate as `competitive`.
    stand_ins: pd.DataFrame
    deep_stand_ins: pd.DataFrame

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


def _sparser(runs: pd.DataFrame, method: str, rival: str, measure: str = "hoyer") -> Part:
    found = lead(runs, method, rival, measure)
    return Part(
        f"Hoyer sparseness minus {NAMES[rival]}'s", found, margin=verdicts.HOYER, rival=rival
    )


def _with_stand_ins(runs: pd.DataFrame, stand_ins: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([runs[~runs["method"].isin(stand_ins["method"])], stand_ins])


def _sparseness(e: Evidence) -> Iterator[Claim]:
    for size in e.sizes:
        stand_ins = e.stand_ins[e.stand_ins["hidden_units"] == size]
        parts = [_sparser(e.at(size), e.method, rival) for rival in SPARSE_BASELINES]
        statement = f"Units are sparser than both sparse baselines', at {size} units"
        note = _note_on_lambda_zero(e.at(size))
        yield Claim("C3", PAPER, "sparseness", statement, parts, note, hidden_units=size)
        if len(stand_ins) and e.method == "competitive":  # whose accuracy the stand-ins match
            runs = _with_stand_ins(e.at(size), stand_ins)
            parts = [_sparser(runs, e.method, rival) for rival in SPARSE_BASELINES]
            statement += ", at equal accuracy"
            yield Claim("C3", ADDED, "sparseness_stand_in", statement, parts, hidden_units=size)


def _deep_accuracy(e: Evidence, runs: pd.DataFrame) -> Iterator[Claim]:
    figures = published.DBM_ACCURACY

    def reaches(method: str, name: str, origin: str, test: str) -> Claim:
        goal = figures[name] if e.is_mnist else math.nan
        found = by_seed(runs, method, "accuracy")
        part = Part(f"Accuracy of the {name} DBM", found, "%", threshold=goal)
        statement = f"The {name} DBM reaches the paper's accuracy"
        note = "" if e.is_mnist else "The paper's figure is for MNIST."
        return Claim("C4", origin, test, statement, [part], note, e.is_mnist)

    yield reaches(e.method, "competitive", PAPER, "dbm")
    yield reaches("plain", "plain", ADDED, "plain_dbm")

    parts = []
    for rival in _DEEP_BASELINES:
        found = lead(runs, e.method, rival, "accuracy")
        parts.append(Part(f"DBM accuracy minus {NAMES[rival]}'s", found, "points", rival=rival))
        if e.is_mnist:
            parts[-1].threshold = figures["competitive"] - figures[rival]
        else:
            parts[-1].margin = verdicts.accuracy_margin(by_seed(runs, rival, "accuracy").mean())
    statement = "It beats the squared-error and the plain DBM, by as much as the paper says"
    note = f"{_note_on_lambda_zero(runs)} {'' if e.is_mnist else _ANY_GAIN}".strip()
    yield Claim("C5", PAPER, "dbm_lead", statement, parts, note)


def _sparser_dbm(
    e: Evidence, runs: pd.DataFrame, measure: str, origin: str, test: str, condition: str
) -> Claim:
    parts, flagged = [], []
    for rival in _DEEP_BASELINES:
        part = _sparser(runs, e.method, rival, measure)
        whole, live = part.values.mean(), lead(runs, e.method, rival, f"live_{measure}")
        if whole > 0 and not live.mean() > whole / 2:
            flagged.append(NAMES[rival])
        if e.is_mnist:  # relative, which asks less than absolute, since sparseness is below 1
            gain = part.values / by_seed(runs, rival, measure)[part.values.index]
            quantity = f"Relative gain in sparseness over {NAMES[rival]}"
            part = Part(
                quantity, gain, "%", threshold=published.SPARSENESS_GAIN[rival], rival=rival
            )
        parts.append(part)
    notes = [_note_on_lambda_zero(runs)] if origin == PAPER else []
    if not e.is_mnist:
        notes.append(_ANY_GAIN)
    if flagged:
        notes.append(f"Most of the gain over {listed(flagged)} comes from dead units.")
    statement = f"It is sparser than those two, by as much as the paper says, {condition}"
    return Claim("C6", origin, test, statement, parts, " ".join(notes).strip())


def _deep_sparseness(e: Evidence, runs: pd.DataFrame) -> Iterator[Claim]:
    after = "hoyer_fine_tuned"
    yield _sparser_dbm(e, runs, after, PAPER, "dbm_sparseness_fine_tuned", "after fine-tuning")
    yield _sparser_dbm(e, runs, "hoyer", ADDED, "dbm_sparseness", "before fine-tuning")
    if len(e.deep_stand_ins) and e.method == "competitive":
        runs = _with_stand_ins(runs, e.deep_stand_ins)
        yield _sparser_dbm(e, runs, after, ADDED, "dbm_stand_in", "at equal accuracy")


def _adaptation(e: Evidence) -> Iterator[Claim]:
    part = _sparser(e.at(e.epochs["hidden_units"].iloc[0]), e.method, "plain")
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
            parts = [_sparser(runs, e.method, BUILT_IN_RULE)]
            yield Claim("C3", ADDED, "built_in", statement, parts, hidden_units=size)


def judge(e: Evidence) -> pd.DataFrame:
    """Return a row for each part of each claim. A run with no deep models leaves out C4 to C6."""
    claims = [*_accuracy(e), *_filters(e), *_sparseness(e)]
    if len(e.deep):
        deep = e.deep[(e.deep["model"] == "dbm") & (e.deep["recipe"] == "standard")]
        claims += [*_deep_accuracy(e, deep), *_deep_sparseness(e, deep)]
    claims += [*_adaptation(e), *_efficiency(e), *_against_built_in_rule(e)]
    table = judged(claims, e.n_folds)
    table.insert(1, "section", table["claim"].map(SECTIONS))
    return table
