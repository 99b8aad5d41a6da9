"""The few sentences with which the report opens. The verdicts choose them."""

from csrbm.reporting.typeset import listed
from csrbm.study.experiments.claims.leads import NAMES
from csrbm.study.experiments.claims.outcome import Outcome, at_sizes, span, value
from csrbm.study.experiments.claims.parts import LOSS
from csrbm.study.experiments.claims.verdicts import (
    CONTRADICTED,
    INCONCLUSIVE,
    LEAST_REPLICATES,
    SUPPORTED,
    UNTESTED,
    overall,
)
from csrbm.study.shared import published
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.methods import CONTROLS

_OVER_PLAIN = "accuracy_over_plain"
_REPRODUCES = {
    SUPPORTED: "reproduces",
    INCONCLUSIVE: "is neither confirmed nor ruled out",
    CONTRADICTED: "does not reproduce",
}
_CAUSE = {
    SUPPORTED: "Competition adds to the gain",
    CONTRADICTED: "Competition is not the cause of the gain",
    INCONCLUSIVE: "It is unsettled whether competition causes the gain",
}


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
        return "gains nothing of note"
    if not (is_behind or is_ahead):
        return "shows no consistent effect"
    side = "behind" if is_behind else "ahead"
    return f"comes out {side}" if _is_preview(o) else f"comes out {side}, within the noise,"


def _against_plain(o: Outcome, length: str, momentum: float) -> str:
    training = f"for {length} {'with' if momentum else 'without'} momentum"
    effects = o.sizes_by(_OVER_PLAIN, lambda size: _effect(o, size))
    clauses = (
        f"{effect} {at_sizes(sizes)} ({span(o.rows(_OVER_PLAIN, sizes))})"
        for effect, sizes in effects.items()
    )
    return (
        f"Against a plain RBM trained {training} (the {o.name} trial), the rule "
        f"{'; '.join(clauses)}."
    )


def _leads_over_controls(o: Outcome, size: int) -> str:
    rows = o.rows("cause", [size])
    return listed(f"{span(rows[rows['rival'] == name])} over {NAMES[name]}" for name in CONTROLS)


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


def _advice(tuned: Outcome) -> str:
    def standing(size: int) -> str:
        """The rule must beat both the older penalties and the plain RBM."""
        return overall(tuned.verdict(test, [size]) for test in ("accuracy", _OVER_PLAIN))

    sizes = tuned.sizes_by("accuracy", standing)
    if SUPPORTED in sizes:
        said = "where it beats a well-trained plain RBM and both older penalties"
        return f"The rule is worth using {at_sizes(sizes[SUPPORTED])}, {said}."
    found = "has no edge in accuracy" if [*sizes] == [CONTRADICTED] else "shows no clear edge"
    return (
        f"Once the RBM is trained well the rule {found} at any size, so use a plain RBM, "
        "and add an older penalty only if validation rows favour it."
    )


def _is_preview(o: Outcome) -> bool:
    return bool(o.parts["seeds"].max() < LEAST_REPLICATES)


def paragraphs(context: Context, matched: Outcome, tuned: Outcome, updates: int) -> list[str]:
    """`updates` is the matched trial's budget."""
    config = context.config
    training, setup = (
        config["training"],
        config["setups"]["definitions"][config["matched"]["setup"]],
    )
    effects = [
        _against_plain(matched, f"{updates:,} updates", setup["momentum"]),
        _against_plain(tuned, f"{training['epochs']:,} epochs", training["momentum"]),
    ]
    reconstruction = (
        "The rule is our reconstruction, since our copy of the paper lacks its equations."
    )
    if _is_preview(matched):
        size = config["comparison"]["filter_units"]
        return [
            "This preview is too small to judge: it gives no verdict, and says only what was seen.",
            *effects,
            f"In the matched trial {at_sizes([size])}, its lead over the controls without "
            f"competition is {_leads_over_controls(matched, size)}.",
            reconstruction,
        ]
    is_papers_data = context.data["is_mnist"] and not config["data"]["subset"]
    return [
        *([_headline(matched, tuned)] if is_papers_data and tuned.has("dbm") else []),
        *effects,
        _cause([matched, tuned]),
        f"{_advice(tuned)} {reconstruction}",
    ]
