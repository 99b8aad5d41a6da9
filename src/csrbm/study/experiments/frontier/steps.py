"""Step: train and score a baseline at each of several lambdas."""

from pathlib import Path

from csrbm.study.shared import methods, records, scoring
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.store import Store


def trace_frontier(
    data: Path,
    scores: Path,
    key: Row,
    method: Spec,
    strengths: list[float],
    training: Spec,
    svm: Spec,
    checkpoints: Checkpoints,
    store: Store,
) -> None:
    """Every value is reported, and none is chosen, so these may use the test rows."""
    setting: Spec = {"data": data, "training": training, "svm": svm, "checkpoints": checkpoints}
    setting |= {"is_tuning": False, "units": key["hidden_units"], "seed": key["seed"]}
    rows = []
    for value in strengths:
        found = store.once(
            scoring.fit_and_measure, method=methods.with_value(method, value), **setting
        )
        rows += [key | {"value": value} | row for row in found]
    records.write(scores, rows)
