"""Step: take the filters out of models, so that the figure can be redrawn without the models."""

from pathlib import Path

from csrbm.estimators.storage import load
from csrbm.study.shared import describe, records
from csrbm.study.shared.split import load_split


def extract(data: Path, models: list[Path], pictures: Path, methods: list[str], seed: int) -> None:
    split, groups, rows = load_split(data, seed), {}, []
    for method, model in zip(methods, map(load, models), strict=True):
        groups[method] = model.components_
        row = {"method": method} | describe.filters(model.components_, split.image_shape)
        row |= describe.activity(model.transform(split.X_held_out))
        rows.append(row | describe.penalty(model))
    records.write_pictures(pictures, groups, split.image_shape, measures=rows)
