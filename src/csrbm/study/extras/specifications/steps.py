"""Steps: tune and score each method under one combination of choices, and try its winners again."""

from math import nan
from pathlib import Path
from statistics import fmean
from typing import Any

import pandas as pd

from csrbm.study.extras.specifications import contests
from csrbm.study.shared import methods, records, tuning
from csrbm.study.shared.methods import Value
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.scoring import fit_and_measure
from csrbm.study.shared.store import Store


def tune(
    data: Path,
    choice: Path,
    columns: Row,
    method: Spec,
    search: Spec,
    training: Spec,
    svm: Spec,
    store: Store,
) -> None:
    """Each number of updates gets its own value, from the validation rows."""
    setting = {"data": data, "training": training, "units": columns["hidden_units"], "svm": svm}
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

    widen = search["widen"] and tuning.has_no_upper_limit(method)
    records.write(
        choice, [columns | row for row in tuning.choose(search["values"], widen, try_value)]
    )


def _at_each_length(
    method: Spec, values: dict[int, Value], store: Store, **setting: Any
) -> list[Row]:
    """Return one seed's row for each number of updates. Those with one value share a fit."""
    rows = []
    for value in dict.fromkeys(values.values()):
        stops = [stop for stop in sorted(values) if values[stop] == value]
        # Measured at every length, a run at lambda = 0 is the plain RBM's, which is shared.
        updates = sorted(values) if value == 0 else stops
        filled = methods.with_value(method, value)
        run = store.once(
            fit_and_measure, is_tuning=False, method=filled, updates=updates, **setting
        )
        rows += [row | {"value": value} for row in run if row["updates"] in stops]
    return sorted(rows, key=lambda row: row["updates"])


def score(
    data: Path,
    choice: Path | None,
    scores: Path,
    columns: Row,
    method: Spec,
    runs: Spec,
    training: Spec,
    svm: Spec,
    store: Store,
) -> None:
    """`runs` holds the seeds, and the numbers of updates."""
    setting = {"data": data, "training": training, "units": columns["hidden_units"], "svm": svm}
    chosen = [row for row in records.read(choice) if row["chosen"]] if choice else []
    values = dict.fromkeys(runs["updates"]) | {row["updates"]: row["value"] for row in chosen}
    validated = {row["updates"]: row["validation_accuracy"] for row in chosen}
    rows = [
        columns | {"seed": seed} | row | {"tuning_accuracy": validated.get(row["updates"], nan)}
        for seed in runs["seeds"]
        for row in _at_each_length(method, values, store, seed=seed, **setting)
    ]
    records.write(scores, rows)


def confirm(
    data: Path,
    screened: list[Path],
    scores: Path,
    columns: Row,
    specs: Spec,
    seeds: list[int],
    training: Spec,
    svm: Spec,
    store: Store,
) -> None:
    """Train each winner and its rival on fresh seeds. Without a winner, there are no rows."""
    earlier = records.read_rows(screened)
    runs = pd.DataFrame(earlier)
    won = contests.leads(runs, contests.contests(runs)).query("wins")
    needed = {(name, w.updates) for w in won.itertuples() for name in (w.method, w.rival)}
    values: dict[str, dict[int, Value]] = {}
    for row in earlier:
        if (row["method"], row["updates"]) in needed:
            values.setdefault(row["method"], {})[row["updates"]] = row["value"]
    setting = {"data": data, "training": training, "units": columns["hidden_units"], "svm": svm}
    rows = [
        columns | {"method": name, "seed": seed} | row
        for name in values
        for seed in seeds
        for row in _at_each_length(specs[name], values[name], store, seed=seed, **setting)
    ]
    records.write(scores, rows)
