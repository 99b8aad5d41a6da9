"""Step: train and score a baseline at each of several lambdas."""

from pathlib import Path

from csrbm.data.dataset import Dataset
from csrbm.study.shared import methods, records, scoring
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec


def trace_frontier(
    data: Path,
    budget: Path | None,
    scores: Path,
    key: Row,
    method: Spec,
    values: list[float],
    training: Spec,
    svm: Spec,
    checkpoints: Checkpoints,
) -> None:
    """Every value is reported, and none is chosen, so these may use the test rows."""
    dataset, rows = Dataset.load(data), []
    training = methods.within_budget(training, budget)
    with checkpoints:
        for value in values:
            learner = methods.feature_learner(
                method, training, value, key["hidden_units"], key["seed"], len(dataset.train[1])
            )
            learner, _ = checkpoints.fit(learner, dataset.train[0], name=f"value_{value}")
            scored = scoring.evaluate(learner, dataset, "test", svm)
            rows += [key | {"value": value} | row for row in scored]
        records.write(scores, rows)
