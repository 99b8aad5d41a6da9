"""What each account predicts, as tests on the arms."""

from collections.abc import Iterator

from pandas import DataFrame

from csrbm.study.paper.claims import verdicts
from csrbm.study.paper.claims.leads import by_seed, lead
from csrbm.study.paper.claims.parts import ADDED, Claim, Part, judged

_LEAST_COSINE, _NEARLY_EVERY_ROW = 0.9, 0.9


def _of_a_gain(runs: DataFrame) -> Iterator[Claim]:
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
    for statement, part in predictions.items():
        # An arm that found no unit to delete or restart is the plain RBM itself.
        has_acted = part.unit != "points" or bool(part.values.any())
        yield Claim("mechanism", ADDED, "always_on", statement, [part], "", applies and has_acted)
    leads = {
        "The rule beats the plain RBM": gain("competitive"),
        "So does a start from the base rates": gain("base_rates"),
        "The rule does so on standardised features": gain(
            "competitive", measure="standardised_accuracy"
        ),
        "The rule does so on the units' inputs": gain("competitive", measure="input_accuracy"),
        "The rule does so with all thresholds at the medians": gain(
            "competitive", measure="median_accuracy"
        ),
    }
    for statement, part in leads.items():
        yield Claim("mechanism", ADDED, "measured", statement, [part])


def _of_a_loss(runs: DataFrame, n_folds: int) -> Iterator[Claim]:
    loss = lead(runs, "plain", "competitive", "accuracy")

    def halves_the_loss(arm: str = "competitive", measure: str = "accuracy") -> Part:
        left = lead(runs, "plain", arm, measure)
        return Part("Loss left, less half the loss", left - loss / 2, "points", above=False)

    share = by_seed(runs, "competitive", "winners_share")
    accounts = {
        "thresholds": {
            "On the units' inputs, most of the loss is gone": halves_the_loss(
                measure="input_accuracy"
            ),
            "With all thresholds at the medians, most of it goes": halves_the_loss(
                measure="median_accuracy"
            ),
            "With the plain RBM's thresholds, most of it goes": halves_the_loss("plain_thresholds"),
        },
        "few_winners": {
            "Under the rule, three units win nearly every row": Part(
                "Share", share, "%", threshold=_NEARLY_EVERY_ROW
            ),
            "They win more than the plain RBM's three do": Part(
                "Difference in share", lead(runs, "competitive", "plain", "winners_share"), "points"
            ),
            "With the winner drawn at random, most of the loss goes": halves_the_loss(
                "random_winner"
            ),
        },
    }
    loses = verdicts.verdict(Part("Loss", loss).by_fold(n_folds).to_numpy(), 0, 1)
    for account, predictions in accounts.items():
        for statement, part in predictions.items():
            is_testable = loses == verdicts.SUPPORTED and bool(part.values.notna().any())
            yield Claim("mechanism", ADDED, account, statement, [part], "", is_testable)


def judge(mechanism_runs: DataFrame, n_folds: int) -> DataFrame:
    """The column `test` names the account, or is "measured" for what no account predicts."""
    runs = mechanism_runs.rename(columns={"arm": "method"})
    claims = [*_of_a_gain(runs), *_of_a_loss(runs, n_folds)]
    return judged(sorted(claims, key=lambda claim: claim.test == "measured"), n_folds)
