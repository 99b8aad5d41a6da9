"""Steps: a sparse stand-in for a baseline that chose lambda = 0, and so is no sparse baseline.

The stand-in takes the lambda at which the baseline is just as accurate as the rule, on validation
rows. Where the baseline chose any other value, these steps write no rows.
"""

from pathlib import Path

import numpy as np

from csrbm.study.shared import methods, records, tuning
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.scoring import fit_and_measure
from csrbm.study.shared.store import Store


def lambda_at(curve: dict[float, float], accuracy: float) -> float:
    """Find where a curve of accuracy against positive lambdas last falls through `accuracy`.

    Its points are joined on a log scale. A curve that never crosses gives its nearer end.
    """
    values = sorted(curve)
    last = max((value for value in values if curve[value] >= accuracy), default=None)
    if last is None or last == values[-1]:
        return last or values[0]
    after = values[values.index(last) + 1]
    logarithm = np.interp(accuracy, [curve[after], curve[last]], np.log([after, last]))
    return float(f"{np.exp(logarithm):.3g}")


def choose_stand_in(
    data: Path,
    tried: Path,
    rules_choice: Path | None,
    choice: Path,
    columns: Row,
    method: Spec,
    competitive: Spec,
    seeds: list[int],
    training: Spec,
    svm: Spec,
    checkpoints: Checkpoints,
    store: Store,
) -> None:
    """`tried` is the baseline's own tuning."""
    curve = {row["value"]: row["validation_accuracy"] for row in records.read(tried)}
    if methods.chosen_value(tried) != 0 or not tuning.has_no_upper_limit(method) or len(curve) < 2:
        return records.write(choice, [])
    del curve[0]
    setting = {
        "data": data,
        "units": columns["hidden_units"],
        "svm": svm,
        "checkpoints": checkpoints,
    }
    setting["training"] = training

    def accuracy(spec: Spec, value: methods.Value) -> float:
        found = tuning.validate(methods.with_value(spec, value), seeds, store, **setting)
        return found["validation_accuracy"]

    goal = accuracy(competitive, methods.chosen_value(rules_choice))
    for _ in range(tuning.MAX_WIDENINGS):
        if curve[max(curve)] >= goal:
            larger = tuning.next_larger(max(curve))
            curve[larger] = accuracy(method, larger)
    row = {"value": lambda_at(curve, goal), "validation_accuracy": goal, "chosen": True}
    records.write(choice, [columns | row])


def measure_stand_in(
    data: Path,
    choice: Path,
    scores: Path,
    columns: Row,
    method: Spec,
    seeds: list[int],
    training: Spec,
    checkpoints: Checkpoints,
    store: Store,
) -> None:
    """Measure its sparseness on each replicate's test fold."""
    if not records.read(choice):
        return records.write(scores, [])
    setting = {"data": data, "units": columns["hidden_units"], "checkpoints": checkpoints}
    setting["method"] = methods.with_value(method, methods.chosen_value(choice))
    setting["training"] = training
    rows = [
        columns | {"seed": seed} | row
        for seed in seeds
        for row in store.once(fit_and_measure, is_tuning=False, seed=seed, svm=None, **setting)
    ]
    records.write(scores, rows)
