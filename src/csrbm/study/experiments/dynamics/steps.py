"""Steps: follow the rule's inhibition closely, and gather how long the epochs took."""

import math
from pathlib import Path

import pandas as pd

from csrbm.reporting.tables import write_csv
from csrbm.study.shared import methods, records
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.split import load_split
from csrbm.study.shared.training import PROBE_ROWS, competition

_N_POINTS = 20


def follow_inhibition(
    data: Path,
    budget: Path | None,
    choice: Path | None,
    scores: Path,
    key: Row,
    method: Spec,
    training: Spec,
) -> None:
    """At evenly spaced updates. The start is left out: inhibition can only rise from there."""
    X = load_split(data, key["seed"]).X
    value = methods.chosen_value(choice)
    training = methods.within_budget(training, budget)
    rbm = methods.feature_learner(method, training, value, key["hidden_units"], key["seed"])
    total = rbm.max_updates or rbm.n_iter * math.ceil(len(X) / rbm.batch_size)
    points = {math.ceil(total * (i + 1) / _N_POINTS) for i in range(_N_POINTS)}
    probe, rows = X[:PROBE_ROWS], []
    for updates in methods.pauses(rbm, X, list(points)):
        hidden = rbm.transform(probe)
        error = float(((probe - rbm.inverse_transform(hidden)) ** 2).mean())
        measured = {"inhibition": competition(rbm, probe, hidden)["inhibition"]}
        rows.append(key | {"updates": updates, "reconstruction_error": error} | measured)
    records.write(scores, rows)


def collect_seconds(inputs: list[Path], table: Path) -> None:
    """Each model's median, which the first epoch's start-up does not sway."""
    epochs = pd.DataFrame(records.read_rows(inputs))
    keys = ["method", "hidden_units", "seed"]
    write_csv(table, epochs.groupby(keys, sort=False, as_index=False)["seconds"].median())
