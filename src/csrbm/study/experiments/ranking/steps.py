"""Steps: the race, a method and a fold to a job."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from csrbm.atomic import atomic_write
from csrbm.comparison import candidates, folds, scoring
from csrbm.data.raw import CONFIG
from csrbm.estimators.rbm import RBM
from csrbm.estimators.som import SOM
from csrbm.study.shared import methods, prepare, records
from csrbm.study.shared.records import Row, Spec


def gather(rows: Path, about: Path, settings: Spec, location: Spec) -> None:
    """The study's rows, not yet imputed or scaled, since each fold does that for itself."""
    data, name = prepare.used_rows(settings, location)
    if settings["image_shape"]:
        data = replace(data, values=data.values.reshape(-1, *settings["image_shape"]))
    found, facts = scoring.prepare(data, name, CONFIG)
    with atomic_write(rows) as file:
        np.savez(file, **found._asdict())
    records.write(about, facts)


def _from_config(name: str, method: Spec, sizes: candidates.Sizes) -> candidates.Candidate:
    grid = method["grid"]
    middle = grid[len(grid) // 2] if grid else None
    model = SOM(sizes.hidden_units) if method["model"] == "som" else RBM()
    model.set_params(**methods.parameters(method, {}, middle))
    if not grid:
        return candidates.from_method(name, model, sizes)
    key = f"penalty__{method['tune']}"
    key = key if key in model.get_params() else method["tune"]
    return candidates.from_method(name, (model, {key: list(dict.fromkeys([middle, *grid]))}), sizes)


def run_fold(
    rows: Path, scores: Path, filters: Path, key: Row, method: Spec | None, settings: Spec
) -> None:
    """Every repeat's fold of this number."""
    with np.load(rows) as arrays:
        data = folds.Rows(**arrays)
    name, sizes = (
        key["method"],
        candidates.Sizes.of(data.values, settings["hidden_units"], settings["updates"]),
    )
    candidate = _from_config(name, method, sizes) if method else candidates.built_in(name, sizes)
    results = [
        scoring.run(name, candidate, data, repeat, key["fold"], settings["seed"])
        for repeat in range(folds.n_repeats(sizes.n_rows))
    ]
    records.write(scores, [row for row, _ in results])
    records.write(filters, {name: results[0][1]})


def add_filters(about: Path, filters: list[Path], facts: Path) -> None:
    found = {name: rows for path in filters for name, rows in records.read(path).items() if rows}
    records.write(facts, records.read(about) | {"filters": found})
