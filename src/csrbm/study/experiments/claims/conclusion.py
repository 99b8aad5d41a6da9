"""The few sentences with which the report opens. The verdicts choose them."""

from typing import Any

from csrbm.study.experiments.claims.outcome import Outcome, at_sizes
from csrbm.study.shared import published
from csrbm.study.shared.artefacts import Context
from csrbm.study.shared.statistics import CONTRADICTED, INCONCLUSIVE, SUPPORTED

_REPRODUCES = {
    SUPPORTED: "reproduces",
    CONTRADICTED: "does not reproduce",
    INCONCLUSIVE: "is neither confirmed nor ruled out",
}
_GAIN = {
    SUPPORTED: "helps",
    CONTRADICTED: "does harm under at least one SVM",
    INCONCLUSIVE: "gives no gain that stands out from seed noise",
}
_BASELINES = {
    SUPPORTED: "It also beats both of the older sparsity penalties there.",
    CONTRADICTED: "At least one of the two older sparsity penalties does better there.",
    INCONCLUSIVE: "Whether it beats both of the older sparsity penalties there is unsettled.",
}


def _headline(matched: Outcome, tuned: Outcome) -> str:
    verdicts = {matched.verdict("dbm"), tuned.verdict("dbm")}
    verdict = next(v for v in (SUPPORTED, INCONCLUSIVE, CONTRADICTED) if v in verdicts)
    best = max(tuned, matched, key=lambda o: o.rows("dbm")["measured"].iloc[0])
    return (
        f"The paper's {published.DBM_ACCURACY['competitive']:.2%} {_REPRODUCES[verdict]}: in the "
        f"better of our two trials its deep model scores {best.value('dbm')}, and the same model "
        f"without competition {best.value('plain_dbm')}."
    )


def _small_rbms(matched: Outcome, size: int, conditions: str) -> str:
    verdict = matched.verdict("accuracy_over_plain", size)
    text = (
        f"In an RBM of {size} hidden units {conditions}, the one formula that validation rows "
        f"chose for the rule {_GAIN[verdict]}: accuracy "
        f"changes by {matched.span('accuracy_over_plain', size)}, and the count of near-duplicate "
        f"filters goes from {matched.value('duplicates', 'plain')} to "
        f"{matched.value('duplicates', 'competitive')}. "
        f"{_BASELINES[matched.verdict('accuracy', size)]}"
    )
    if verdict == SUPPORTED:
        text += " The cause of the gain is untested: no control takes the competition out."
    others = [other for other in matched.sizes("accuracy_over_plain") if other != size]
    helped = [other for other in matched.sizes("accuracy_over_plain", SUPPORTED) if other != size]
    if helped:
        return f"{text} It beats the plain RBM {at_sizes(helped)}."
    return f"{text} It has no clear gain {at_sizes(others)}." if others else text


def _advice(tuned: Outcome, conditions: str) -> str:
    tests = "accuracy", "accuracy_over_plain"
    found = {size: {tuned.verdict(test, size) for test in tests} for size in tuned.sizes(tests[0])}
    wins = [size for size, verdicts in found.items() if verdicts == {SUPPORTED}]
    losses = [size for size, verdicts in found.items() if CONTRADICTED in verdicts]
    facts = [
        f"beats the plain RBM and both older penalties {at_sizes(wins)}"
        if wins
        else "never clearly beats all three of the plain RBM and the two older penalties"
    ]
    if losses:
        facts.append(f"loses to one of them {at_sizes(losses)}")
    if wins:
        counsel = f"It is worth using {at_sizes(wins)}"
    elif losses:
        counsel = "We would not use it for accuracy"
    else:
        counsel = "These runs give no reason to use it for accuracy"
    if tuned.verdict("no_coefficient") == SUPPORTED:
        counsel += ". It does make features sparser with no coefficient to set"
    return f"In an RBM {conditions}, competition {', and '.join(facts)}. {counsel}."


def _conditions(length: str, settings: dict[str, Any]) -> str:
    momentum = f"momentum {settings['momentum']:g}" if settings["momentum"] else "no momentum"
    start = "zero" if settings["visible_init"] == "zeros" else "the data's base rates"
    return f"trained for {length} with {momentum}, whose visible biases start at {start}"


def paragraphs(context: Context, matched: Outcome, tuned: Outcome, updates: int) -> list[str]:
    """`updates` is the matched trial's budget."""
    config = context.config
    setup = config["setups"]["definitions"][config["matched"]["setup"]]
    training = config["training"]
    size = config["comparison"]["filter_units"]
    is_papers_data = context.data["is_mnist"] and not config["data"]["subset"]
    return [
        *([_headline(matched, tuned)] if is_papers_data and tuned.has("dbm") else []),
        _small_rbms(matched, size, _conditions(f"{updates:,} updates", setup)),
        _advice(tuned, _conditions(f"{training['epochs']} epochs", training)),
    ]
