"""Steps: score each method under one combination of choices, and try its winners again."""

from math import nan
from pathlib import Path

import pandas as pd

from csrbm.study.experiments.setups.steps import cells, chosen_values
from csrbm.study.experiments.specifications import contests
from csrbm.study.shared import methods, records
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.store import Store


def score(
    data: Path,
    choice: Path | None,
    scores: Path,
    key: Row,
    method: Spec,
    runs: Spec,
    training: Spec,
    svm: Spec,
    store: Store,
) -> None:
    """`runs` holds the seeds, and the numbers of updates."""
    setting = {"data": data, "training": training, "units": key["hidden_units"], "svm": svm}
    values = chosen_values(choice, runs["updates"])
    tried = records.read(choice) if choice else []
    validated = {row["updates"]: row["validation_accuracy"] for row in tried if row["chosen"]}
    rows = [
        key | {"seed": seed} | row | {"tuning_accuracy": validated.get(row["updates"], nan)}
        for seed in runs["seeds"]
        for row in cells(method, values, store, seed=seed, **setting)
    ]
    records.write(scores, rows)


def confirm(
    data: Path,
    screened: list[Path],
    scores: Path,
    key: Row,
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
    values: dict[str, dict[int, methods.Value]] = {}
    for row in earlier:
        if (row["method"], row["updates"]) in needed:
            values.setdefault(row["method"], {})[row["updates"]] = methods.value_of(row)
    setting = {"data": data, "training": training, "units": key["hidden_units"], "svm": svm}
    rows = [
        key | {"method": name, "seed": seed} | row
        for name in values
        for seed in seeds
        for row in cells(specs[name], values[name], store, seed=seed, **setting)
    ]
    records.write(scores, rows)
