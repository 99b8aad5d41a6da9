"""The claims about the deep models, C4 to C6, as criteria on per-seed results."""

import math
from collections.abc import Iterator
from dataclasses import replace

from pandas import DataFrame

from csrbm.reporting.typeset import listed
from csrbm.study.paper.claims import leads
from csrbm.study.paper.claims.leads import NAMES, by_seed, lead
from csrbm.study.paper.claims.parts import ADDED, PAPER, Claim, Part
from csrbm.study.shared import published

_BASELINES = ("squared_error", "plain")
_ANY_GAIN = "The paper's figures are for MNIST, so here any gain counts."


def _reaches(runs: DataFrame, method: str, is_mnist: bool) -> Claim:
    name, origin, test = "competitive", PAPER, "dbm"
    if method == "plain":
        name, origin, test = "plain", ADDED, "plain_dbm"
    goal = published.DBM_ACCURACY[name] if is_mnist else math.nan
    found = by_seed(runs, method, "accuracy")
    part = Part(f"Accuracy of the {name} DBM", found, "%", threshold=goal)
    statement = f"The {name} DBM reaches the paper's accuracy"
    note = "" if is_mnist else "The paper's figure is for MNIST."
    return Claim("C4", origin, test, statement, [part], note, is_mnist)


def _more_accurate(runs: DataFrame, method: str, is_mnist: bool) -> Claim:
    figures, parts = published.DBM_ACCURACY, []
    for rival in _BASELINES:
        part = leads.accuracy_part(runs, method, rival, f"DBM accuracy minus {NAMES[rival]}'s")
        if is_mnist:
            part.margin, part.threshold = 0, figures["competitive"] - figures[rival]
        parts.append(part)
    statement = "It beats the squared-error and the plain DBM, by as much as the paper says"
    return Claim("C5", PAPER, "dbm_lead", statement, parts, "" if is_mnist else _ANY_GAIN)


def _pretraining_gains(runs: DataFrame) -> Claim:
    """If pretraining gains nothing under a recipe, that recipe can hardly compare penalties."""
    by_model = runs[runs["method"] == "plain"].eval("method = model")
    part = leads.accuracy_part(by_model, "dbm", "unpretrained", "Accuracy minus no pretraining's")
    return Claim("C5", ADDED, "pretraining", "The plain DBM beats no pretraining", [part])


def _sparser(runs: DataFrame, method: str, is_mnist: bool, is_fine_tuned: bool) -> Claim:
    measure = "hoyer_fine_tuned" if is_fine_tuned else "hoyer"
    parts, flagged = [], []
    for rival in _BASELINES:
        part = leads.in_sparseness(runs, method, rival, measure)
        whole, live = part.values.mean(), lead(runs, method, rival, f"live_{measure}")
        if whole > 0 and not live.mean() > whole / 2:
            flagged.append(NAMES[rival])
        if is_mnist:  # relative, which asks less than absolute, since sparseness is below 1
            gain = part.values / by_seed(runs, rival, measure)[part.values.index]
            quantity = f"Relative gain in sparseness over {NAMES[rival]}"
            goal = published.SPARSENESS_GAIN[rival]
            part = Part(quantity, gain, "%", threshold=goal, rival=rival)
        parts.append(part)
    notes = [] if is_mnist else [_ANY_GAIN]
    if flagged:
        notes.append(f"Most of the gain over {listed(flagged)} comes from dead units.")
    origin, test, when = ADDED, "dbm_sparseness", "before"
    if is_fine_tuned:
        origin, test, when = PAPER, "dbm_sparseness_fine_tuned", "after"
    statement = f"It is sparser than those two, by as much as the paper says, {when} fine-tuning"
    return Claim("C6", origin, test, statement, parts, " ".join(notes))


def _under(recipe: str, claim: Claim) -> Claim:
    return replace(claim, recipe=recipe, statement=f"{claim.statement} (recipe {recipe})")


def claims(deep: DataFrame, method: str, is_mnist: bool) -> Iterator[Claim]:
    """C4 is judged under the recipe `standard`. C5 and C6 get a verdict under each recipe."""
    dbms = deep[deep["model"] == "dbm"]
    recipes = dict.fromkeys(["standard", *dbms["recipe"][dbms["method"] == method]])
    runs = {recipe: dbms[dbms["recipe"] == recipe] for recipe in recipes}
    yield _reaches(runs["standard"], method, is_mnist)
    yield _reaches(runs["standard"], "plain", is_mnist)
    for recipe in recipes:
        yield _under(recipe, _more_accurate(runs[recipe], method, is_mnist))
    for recipe in deep["recipe"][deep["model"] == "unpretrained"].unique():
        yield _under(recipe, _pretraining_gains(deep[deep["recipe"] == recipe]))
    for recipe in recipes:
        yield _under(recipe, _sparser(runs[recipe], method, is_mnist, is_fine_tuned=True))
    yield _sparser(runs["standard"], method, is_mnist, is_fine_tuned=False)
