"""The few sentences with which the report opens. The verdicts choose them."""

import pandas as pd

from csrbm import own_rules
from csrbm.reporting.typeset import listed
from csrbm.study.experiments.claims.leads import NAMES
from csrbm.study.experiments.claims.outcome import OVER_READINGS, Outcome, at_sizes, span, value
from csrbm.study.experiments.claims.parts import LOSS, PAPER
from csrbm.study.experiments.claims.verdicts import (
    CONTRADICTED,
    INCONCLUSIVE,
    LEAST_REPLICATES,
    SUPPORTED,
    UNTESTED,
)
from csrbm.study.shared import published
from csrbm.study.shared.artefacts import Context, schedule_in_words
from csrbm.study.shared.records import Spec
from csrbm.study.shared.rule_on_trial import NO_RANDOM_WINNER

_OVER_PLAIN = "accuracy_over_plain"
_REPRODUCES = {
    SUPPORTED: "reproduces",
    INCONCLUSIVE: "is neither confirmed nor ruled out",
    CONTRADICTED: "does not reproduce",
}
_CAUSE = {
    SUPPORTED: "Competition adds to the gain",
    CONTRADICTED: "A control without competition comes within the margin of the gain",
    INCONCLUSIVE: "It is unsettled whether competition adds to the gain",
}
# A model has learnt something if it removes this share of the errors of always guessing one class.
_LEAST_LEARNT = 0.1


def _headline(matched: Outcome, tuned: Outcome) -> str:
    verdicts = {matched.verdict("dbm"), tuned.verdict("dbm")}
    verdict = next(words for found, words in _REPRODUCES.items() if found in verdicts)
    best = max(tuned, matched, key=lambda o: o.rows("dbm")["measured"].iloc[0])
    ours, plain = (value(best.rows(test).iloc[0]) for test in ("dbm", "plain_dbm"))
    return (
        f"The paper's {published.DBM_ACCURACY['competitive']:.2%} {verdict}: in the better of our "
        f"two trials its deep model scores {ours}, and the same model without the rule {plain}."
    )


def _effect(o: Outcome, size: int) -> str:
    """An unsettled difference is still described by its sign."""
    rows, verdict = o.rows(_OVER_PLAIN, [size]), o.verdict(_OVER_PLAIN, [size])
    is_behind, is_ahead = (rows["gain"] < 0).all(), (rows["gain"] > 0).all()
    if verdict == SUPPORTED:
        return "gains"
    if (is_loss := rows["reason"] == LOSS).any():
        return "loses" if is_loss.all() else "loses under one SVM"
    if (rows["verdict"] == SUPPORTED).any():
        return "gains under one SVM only"
    if verdict == CONTRADICTED:
        is_ruled_out = (rows["verdict"] == CONTRADICTED).all()
        return "gains nothing of note" if is_ruled_out else "has no clear gain"
    if not (is_behind or is_ahead):
        return "shows no consistent effect"
    side = "behind" if is_behind else "ahead"
    return f"comes out {side}" if _is_preview(o) else f"comes out {side}, within the noise,"


def _against_plain(o: Outcome, training: Spec) -> str:
    effects = o.sizes_by(_OVER_PLAIN, lambda size: _effect(o, size))
    clauses = (
        f"{effect} {at_sizes(sizes)} ({span(o.rows(_OVER_PLAIN, sizes))})"
        for effect, sizes in effects.items()
    )
    return (
        f"Against a plain RBM trained for {schedule_in_words(training)} (the {o.name} trial), "
        f"the rule {'; '.join(clauses)}."
    )


def _leads_over_controls(o: Outcome, size: int) -> str:
    rows = o.rows("cause", [size])
    return listed(f"{span(own)} over {NAMES[name]}" for name, own in rows.groupby("rival"))


def _cause(outcomes: list[Outcome]) -> str:
    sentences = [
        f"{_CAUSE[verdict]} {at_sizes([size])} in the {o.name} trial: the rule's lead is "
        f"{_leads_over_controls(o, size)}."
        for o in outcomes
        for size in map(int, o.rows("cause")["hidden_units"].unique())
        if (verdict := o.verdict("cause", [size])) != UNTESTED
    ]
    if sentences:
        return " ".join(sentences)
    return "Where the controls ran, the rule has no clear gain that competition could have caused."


def _scale_of_features(outcomes: list[Outcome]) -> list[str]:
    """The RBF SVM's losses to the plain RBM, and the same leads under the other gamma."""
    sentences = []
    for o in outcomes:
        losses = o.rows(_OVER_PLAIN).query(f"kernel == 'rbf' and reason == '{LOSS}'")
        if (sizes := list(losses["hidden_units"].astype(int))) and o.has("gamma_scale"):
            scaled = o.rows("gamma_scale", sizes).query("rival == 'plain'")
            sentences.append(
                f"In the {o.name} trial the rule's lead under the paper's RBF SVM is "
                f'{span(losses)} {at_sizes(sizes)}, and with gamma="scale" {span(scaled)}.'
            )
    return sentences


def _other_readings(outcomes: list[Outcome], size: int) -> list[str]:
    leads = {o.name: o.rows(_OVER_PLAIN, [size]) for o in outcomes}
    if (count := leads["tuned"]["readings"].max()) < 2:
        return []
    ranges = (f"{span(rows, OVER_READINGS)} ({name})" for name, rows in leads.items())
    text = (
        f"Over the {count:.0f} readings that follow the paper's words, the lead over the plain RBM "
        f"{at_sizes([size])} is {listed(ranges)}."
    )
    parts = pd.concat(o.parts for o in outcomes)
    turning = parts["claim"][(parts["origin"] == PAPER) & parts["depends_on_formula"].eq(True)]
    if len(turning):
        text += f" In {listed(sorted(set(turning)))}, a verdict turns on our choice of formula."
    return [text]


def _advice(context: Context, tuned: Outcome, plain_accuracy: float) -> str:
    counts = context.data["rows_per_class"].values()
    guessing = max(counts) / sum(counts)
    if plain_accuracy < guessing + _LEAST_LEARNT * (1 - guessing):
        return (
            f"In the tuned trial the plain RBM scores at most {plain_accuracy:.1%}, and guessing "
            f"{guessing:.1%}. It has learnt too little for this run to give advice."
        )
    over_plain = tuned.sizes_by(_OVER_PLAIN, lambda size: tuned.verdict(_OVER_PLAIN, [size]))
    gains = over_plain.get(SUPPORTED, [])
    if best := [size for size in gains if tuned.verdict("accuracy", [size]) == SUPPORTED]:
        said = "where in the tuned trial it beats the plain RBM and both older penalties"
        return f"The rule is worth using {at_sizes(best)}, {said}."
    if gains:
        said = "but is not shown to beat both older penalties, so try those too"
        return f"In the tuned trial the rule beats the plain RBM {at_sizes(gains)}, {said}."
    return (
        "In the tuned trial there is no size at which every SVM shows a gain, so start from a "
        "plain RBM, and add a penalty only if validation rows favour it."
    )


def _which_rule(config: Spec) -> str:
    rule = config["methods"]["competitive"]
    if own_rules.is_users_own(rule["penalty"]):
        return f"The rule on trial is {rule['penalty']}."
    text = "The rule is our reconstruction, since our copy of the paper lacks its equations."
    reading = rule["options"].get("reading")
    return f"{text} This run tries the reading {reading}." if reading else text


def _is_preview(o: Outcome) -> bool:
    return bool(o.parts["seeds"].max() < LEAST_REPLICATES)


def paragraphs(
    context: Context, matched: Outcome, tuned: Outcome, updates: int, plain_accuracy: float
) -> list[str]:
    """`updates` is the matched trial's budget, and `plain_accuracy` the tuned trial's best."""
    config, outcomes = context.config, [matched, tuned]
    size = config["comparison"]["filter_units"]
    setup = config["setups"]["definitions"][config["matched"]["setup"]]
    effects = [
        _against_plain(matched, setup | {"updates": updates}),
        _against_plain(tuned, config["training"]),
    ]
    left_out = ""
    if "random_winner" not in config["methods"]:
        left_out = (
            f"{NO_RANDOM_WINNER} So the random winner is left out, and the cause is untested."
        )
    if _is_preview(matched):
        return [
            "This preview is too small to judge: it gives no verdict, and says only what was seen.",
            *effects,
            f"In the matched trial {at_sizes([size])}, its lead is "
            f"{_leads_over_controls(matched, size)}. {left_out}".strip(),
            _which_rule(config),
        ]
    is_papers_data = context.data["is_mnist"] and not config["data"]["subset"]
    return [
        *([_headline(matched, tuned)] if is_papers_data and tuned.has("dbm") else []),
        *effects,
        *_scale_of_features(outcomes),
        *_other_readings(outcomes, size),
        left_out or _cause(outcomes),
        f"{_advice(context, tuned, plain_accuracy)} {_which_rule(config)}",
    ]
