"""Steps: score one run several times as it trains. Each such look is a cell of the map."""

from pathlib import Path
from statistics import fmean
from typing import Any

from sklearn.preprocessing import StandardScaler

from csrbm.data.dataset import Dataset
from csrbm.study.shared import describe, methods, records, scoring, tuning
from csrbm.study.shared.methods import Value
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.store import Store


def _looks(
    data: Path,
    is_tuning: bool,
    method: Spec,
    training: Spec,
    units: int,
    seed: int,
    updates: list[int],
    svm: Spec,
) -> list[Row]:
    dataset, rows = Dataset.load(data), []
    learn, held_out = dataset.for_tuning() if is_tuning else dataset.for_replicate(seed)
    X, y = (array[: svm["rows"]] for array in learn)
    linear = {"kernels": ["linear"], "C": svm["C"], "gamma": "auto"}
    rbm = methods.feature_learner(method, training, None, units, seed)
    for stop in methods.pauses(rbm, learn[0], updates):
        known, unseen = rbm.transform(X), rbm.transform(held_out[0])
        measured = describe.activity(unseen) | describe.filters(
            rbm.components_, dataset.image_shape
        )
        if svm["standardise"]:
            known, unseen = map(StandardScaler().fit(known).transform, (known, unseen))
        (score,) = scoring.accuracies((known, y), (unseen, held_out[1]), linear)
        rows.append({"updates": stop} | score | measured)
    return rows


def tune_cells(
    data: Path,
    choice: Path,
    key: Row,
    method: Spec,
    search: Spec,
    training: Spec,
    svm: Spec,
    store: Store,
) -> None:
    """Each number of updates gets its own value, from the validation rows."""
    setting = {"data": data, "training": training, "units": key["hidden_units"], "svm": svm}
    setting |= {"is_tuning": True, "updates": search["updates"]}

    def try_value(value: Any) -> list[Row]:
        settled = methods.settled(method, value)
        runs = [store.once(_looks, method=settled, seed=s, **setting) for s in search["seeds"]]
        return [
            {
                "updates": cell[0]["updates"],
                "validation_accuracy": fmean(look["accuracy"] for look in cell),
            }
            for cell in zip(*runs, strict=True)
        ]

    rows = tuning.choose(search["values"], tuning.has_no_upper_limit(method), try_value)
    records.write(choice, [key | row for row in rows])


def chosen_values(choice: Path | None, updates: list[int]) -> dict[int, Value]:
    if choice is None:
        return dict.fromkeys(updates)
    return {row["updates"]: methods.value_of(row) for row in records.read(choice) if row["chosen"]}


def cells(method: Spec, values: dict[int, Value], store: Store, **setting: Any) -> list[Row]:
    """One seed's row for each number of updates. Those that take the same value share one run."""
    rows = []
    for value in dict.fromkeys(values.values()):
        stops = [stop for stop in sorted(values) if values[stop] == value]
        # With every look, a run at lambda = 0 is the plain RBM's, which is shared.
        updates, settled = sorted(values) if value == 0 else stops, methods.settled(method, value)
        looks = store.once(_looks, is_tuning=False, method=settled, updates=updates, **setting)
        rows += [row | methods.value_columns(value) for row in looks if row["updates"] in stops]
    return sorted(rows, key=lambda row: row["updates"])


def score_cells(
    data: Path,
    choice: Path | None,
    scores: Path,
    key: Row,
    method: Spec,
    updates: list[int],
    training: Spec,
    svm: Spec,
    store: Store,
) -> None:
    setting = {"data": data, "training": training, "units": key["hidden_units"], "svm": svm}
    rows = cells(method, chosen_values(choice, updates), store, seed=key["seed"], **setting)
    records.write(scores, [key | row for row in rows])
