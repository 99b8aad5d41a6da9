"""Steps that train and score a method at several values of its tuned option."""

from pathlib import Path
from statistics import fmean

from csrbm.data.dataset import Dataset
from csrbm.study import methods, records, scoring
from csrbm.study.methods import Spec
from csrbm.study.records import Row
from csrbm.study.resumable import Checkpoints


def tune(
    data: Path,
    choice: Path,
    key: Row,
    method: Spec,
    values: list[float],
    training: Spec,
    svm: Spec,
    checkpoints: Checkpoints,
) -> None:
    """Choose the value whose validation accuracy, averaged over the kernels, is best."""
    with checkpoints:
        accuracies = dict.fromkeys(values, float("nan"))
        if len(values) > 1:
            dataset = Dataset.load(data)
            (X, _), _ = dataset.parts("validation")
            for value in values:
                learner = methods.feature_learner(
                    method, training, value, key["hidden_units"], key["seed"]
                )
                learner, _ = checkpoints.fit(learner, X, name=f"value_{value}")
                rows = scoring.evaluate(learner, dataset, "validation", svm)
                accuracies[value] = fmean(row["accuracy"] for row in rows)
        # A tie goes to the larger value: the sparser model.
        best = max(sorted(values, reverse=True), key=lambda value: round(accuracies[value], 12))
        rows = [
            key | {"value": value, "validation_accuracy": accuracy, "chosen": value == best}
            for value, accuracy in accuracies.items()
        ]
        records.write(choice, rows)


def trace_frontier(
    data: Path,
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
    with checkpoints:
        for value in values:
            learner = methods.feature_learner(
                method, training, value, key["hidden_units"], key["seed"]
            )
            learner, _ = checkpoints.fit(learner, dataset.train[0], name=f"value_{value}")
            scored = scoring.evaluate(learner, dataset, "test", svm)
            rows += [key | {"value": value} | row for row in scored]
        records.write(scores, rows)
