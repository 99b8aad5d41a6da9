"""Step: follow the rule's inhibition as it trains."""

import math
from pathlib import Path

from csrbm.study.shared import methods, records
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.split import load_split
from csrbm.study.shared.training import PROBE_ROWS, competition

_N_POINTS = 20


def follow_inhibition(
    data: Path,
    choice: Path | None,
    scores: Path,
    columns: Row,
    method: Spec,
    training: Spec,
) -> None:
    """Measure at evenly spaced updates after the start, from which it could only rise."""
    X = load_split(data, columns["seed"]).X
    value = methods.chosen_value(choice)
    rbm = methods.feature_learner(method, training, value, columns["hidden_units"], columns["seed"])
    total = methods.planned_updates(rbm, len(X))
    points = {math.ceil(total * (i + 1) / _N_POINTS) for i in range(_N_POINTS)}
    probe, rows = X[:PROBE_ROWS], []
    for updates in methods.pauses(rbm, X, list(points)):
        hidden = rbm.transform(probe)
        error = float(((probe - rbm.inverse_transform(hidden)) ** 2).mean())
        measured = {"inhibition": competition(rbm, probe, hidden)["inhibition"]}
        rows.append(columns | {"updates": updates, "reconstruction_error": error} | measured)
    records.write(scores, rows)
