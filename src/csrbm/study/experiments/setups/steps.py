"""Steps: score one run several times as it trains. Each measurement is a cell of the map."""

from pathlib import Path
from statistics import fmean
from typing import Any

from csrbm.study.shared import methods, records, tuning
from csrbm.study.shared.methods import Value
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.scoring import fit_and_measure
from csrbm.study.shared.store import Store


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
        filled = methods.with_value(method, value)
        runs = [
            store.once(fit_and_measure, method=filled, seed=seed, **setting)
            for seed in search["seeds"]
        ]
        return [
            {
                "updates": cell[0]["updates"],
                "validation_accuracy": fmean(row["accuracy"] for row in cell),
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
        # Measured at every length, a run at lambda = 0 is the plain RBM's, which is shared.
        updates = sorted(values) if value == 0 else stops
        filled = methods.with_value(method, value)
        run = store.once(
            fit_and_measure, is_tuning=False, method=filled, updates=updates, **setting
        )
        rows += [row | methods.value_columns(value) for row in run if row["updates"] in stops]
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
