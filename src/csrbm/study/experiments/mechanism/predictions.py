"""What the account predicts, as tests on the arms, and what they found, in words."""

from pandas import DataFrame

from csrbm.reporting.typeset import listed
from csrbm.study.experiments.claims import verdicts
from csrbm.study.experiments.claims.leads import by_seed, lead
from csrbm.study.experiments.claims.outcome import Outcome, value
from csrbm.study.experiments.claims.parts import ADDED, LOSS, Claim, Part, judged
from csrbm.study.shared.artefacts import Context

_LEAST_COSINE = 0.9


def judge(context: Context, mechanism_runs: DataFrame) -> DataFrame:
    runs = mechanism_runs.rename(columns={"arm": "method"})
    plain = runs[runs["method"] == "plain"].set_index("seed")
    margin = verdicts.accuracy_margin(plain["accuracy"].mean())

    def gain(arm: str, rival: str = "plain", measure: str = "accuracy") -> Part:
        return Part("Accuracy", lead(runs, arm, rival, measure), "points", margin, rival=rival)

    def no_worse(arm: str, rival: str = "plain") -> Part:
        found = lead(runs, arm, rival, "accuracy")
        return Part("Accuracy", found, "points", threshold=-margin, rival=rival)

    affected = plain[plain["always_on"] > 0]
    share = affected["always_on_duplicates"] / affected["always_on"]
    cosine, others = affected["bias_cosine"], affected["others_cosine"]
    carried = affected["bias_share"]
    left = by_seed(runs, "competitive", "always_on")
    predictions = {
        "The always-on units are near-duplicates": Part("Share", share, "%", threshold=0.5),
        "Their sum points along the missing bias": Part("Cosine", cosine, threshold=_LEAST_COSINE),
        "The other units' sum does so less": Part("Difference in cosine", cosine - others),
        "They carry most of the missing bias": Part("Share", carried, "%", threshold=0.5),
        "Deleting them costs nothing": no_worse("pruned"),
        "With that many fewer units, a start from the base rates is no better": no_worse(
            "plain", "smaller"
        ),
        "The rule leaves under one on average": Part(
            "Always on", left, "filters", threshold=1, above=False
        ),
        "The rule gains": gain("competitive"),
        "Starting from the base rates gains": gain("base_rates"),
        "Faster visible biases gain": gain("fast_biases"),
        "Handing those units' input to the biases gains": gain("restart"),
        "Restarting them without that gains less": gain("restart", "restart_alone"),
        "Handing over other units' input gains less": gain("restart", "restart_others"),
        "From the base rates, the rule adds nothing": no_worse(
            "base_rates", "base_rates_competitive"
        ),
    }
    applies = bool(plain["always_on"].mean() >= 1)
    claims = []
    for statement, part in predictions.items():
        # An arm that found no unit to delete or restart is the plain RBM itself.
        has_acted = part.unit != "points" or bool(part.values.any())
        is_testable = applies and has_acted
        claims.append(Claim("mechanism", ADDED, "prediction", statement, [part], "", is_testable))
    # These are measured whether or not the account applies.
    leads = {
        "rule": ("The rule beats the plain RBM", gain("competitive")),
        "base_rates": ("So does a start from the base rates", gain("base_rates")),
        "scale": (
            "The rule does so on standardised features",
            gain("competitive", measure="standardised_accuracy"),
        ),
    }
    claims += [
        Claim("mechanism", ADDED, test, said, [part]) for test, (said, part) in leads.items()
    ]
    return judged(claims, context.data["n_folds"])


def in_words(arms: DataFrame, tests: DataFrame) -> str:
    """From the tables `mechanism` and `mechanism_tests`."""
    outcome, plain = Outcome("matched", tests), arms.set_index("arm").loc["plain"]
    rule, base_rates, scale = (outcome.rows(t).iloc[0] for t in ("rule", "base_rates", "scale"))
    predictions = outcome.rows("prediction")
    sentences = [
        f"In the matched trial, {plain['always_on']:.1f} of the plain RBM's "
        f"{plain['hidden_units']:.0f} units are always on. Under a linear SVM fitted on a sample "
        f"of the rows, the rule's lead over it is {value(rule)}. Starting the visible biases at "
        f"the base rates, with no penalty, gives {value(base_rates)}."
    ]
    if (predictions["verdict"] == verdicts.UNTESTED).all():
        sentences.append("With so few, the account of always-on units predicts no gain.")
    elif rule["seeds"] >= verdicts.LEAST_REPLICATES:
        n_hold = (predictions["verdict"] == verdicts.SUPPORTED).sum()
        sentences.append(
            f"If those units stand in for the visible biases, {len(predictions)} predictions "
            f"follow, and {n_hold} of them hold."
        )
        for verdict in (verdicts.CONTRADICTED, verdicts.INCONCLUSIVE, verdicts.UNTESTED):
            word = verdicts.WORDS[verdict].capitalize()
            if len(others := predictions["statement"][predictions["verdict"] == verdict]):
                sentences.append(f"{word}: {listed(f'“{said}”' for said in others)}.")
    if rule["reason"] == LOSS:
        duplicates = arms.set_index("arm")["near_duplicates"]
        sentences.append(
            f"On standardised features, the rule's lead is {value(scale)}. It leaves "
            f"{duplicates['competitive']:.1f} near-duplicate filters, and the plain RBM "
            f"{duplicates['plain']:.1f}."
        )
    return " ".join(sentences)
