"""Step: choose the value of a method's tuned option, on validation rows."""

from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from csrbm.data.dataset import Dataset
from csrbm.study.shared import methods, records, scoring
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec

_WIDENING_FACTOR, _MAX_WIDENINGS = 3, 4


def _mark_best(trials: dict[Any, Row]) -> list[Row]:
    """A tie goes to the larger value: the sparser model."""
    order = sorted(trials, reverse=True)
    best = max(order, key=lambda value: round(trials[value]["validation_accuracy"], 12))
    return [methods.value_columns(v) | row | {"chosen": v == best} for v, row in trials.items()]


def choose(values: list[Any], widen: bool, try_value: Callable[[Any], list[Row]]) -> list[Row]:
    """`try_value` gives a row with a `validation_accuracy` for each cell that makes its own choice.

    With `widen`, larger values are tried for as long as the largest is some cell's only best.
    """
    trials = {value: try_value(value) for value in values}
    for _ in range(_MAX_WIDENINGS if widen and len(values) > 1 else 0):
        cells = zip(*trials.values(), strict=True)
        accuracies = [[row["validation_accuracy"] for row in cell] for cell in cells]
        if not any(last > max(others) for *others, last in accuracies):
            break
        larger = float(f"{_WIDENING_FACTOR * max(trials):.6g}")
        trials[larger] = try_value(larger)
    cells = zip(*trials.values(), strict=True)
    return [row for cell in cells for row in _mark_best(dict(zip(trials, cell, strict=True)))]


def has_no_upper_limit(method: Spec) -> bool:
    return method["tune"] == "strength"


def tune(
    data: Path,
    budget: Path | None,
    choice: Path,
    key: Row,
    method: Spec,
    search: Spec,
    training: Spec,
    svm: Spec,
    checkpoints: Checkpoints,
) -> None:
    """Choose the value whose validation accuracy, averaged over the kernels, is best."""
    dataset, training = Dataset.load(data), methods.within_budget(training, budget)
    (X, _), _ = dataset.parts("validation")

    def try_value(value: Any) -> list[Row]:
        if len(search["values"]) == 1:
            return [{"validation_accuracy": float("nan"), "updates": 0}]
        learner = methods.feature_learner(
            method, training, value, key["hidden_units"], key["seed"], len(X)
        )
        learner, _ = checkpoints.fit(learner, X, name=f"value_{value}")
        rows = scoring.evaluate(learner, dataset, "validation", svm)
        accuracy = fmean(row["accuracy"] for row in rows)
        return [{"validation_accuracy": accuracy, "updates": getattr(learner, "n_updates_", None)}]

    with checkpoints:
        rows = choose(search["values"], search["widen"] and has_no_upper_limit(method), try_value)
        records.write(choice, [key | row for row in rows])
