"""What the account predicts, as tests on the arms."""

from pandas import DataFrame

from csrbm.study.paper.claims import verdicts
from csrbm.study.paper.claims.leads import by_seed, lead
from csrbm.study.paper.claims.parts import ADDED, Claim, Part, judged

_LEAST_COSINE = 0.9


def judge(mechanism_runs: DataFrame, n_folds: int) -> DataFrame:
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
    return judged(claims, n_folds)
