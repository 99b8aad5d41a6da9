"""Step: read, scale and split the data."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from csrbm.core.arrays import Array
from csrbm.data import dataset, groups, missing_codes, own, sources
from csrbm.data.raw import CONFIG, DataError, Options, RawData
from csrbm.study.shared import records
from csrbm.study.shared.records import Spec

_log = logging.getLogger(__name__)
_DIGITS_WHITE = 16
# Both sets that are downloaded have these sizes.
_LIKE_MNIST = RawData(np.broadcast_to(0, (70_000, 28, 28)), np.broadcast_to(0, 70_000), 10_000)


def _read(settings: Spec, location: Spec) -> tuple[RawData, list[Path]]:
    """Return the rows, and the files that hold them."""
    if settings["path"] is not None:
        origin = Path(settings["path"])
    elif settings["name"] == "digits":
        from sklearn.datasets import load_digits  # slow to import, and seldom needed

        digits = load_digits()
        return RawData(digits.images * 255 / _DIGITS_WHITE, digits.target), []
    else:
        folder = Path(location["folder"]) if location["folder"] else None
        origin = sources.fetch(sources.SOURCES[settings["name"]], folder, location["mirrors"])
    keys = "ignore", "encoding", "categorical", "groups", "header", "decimal", "na"
    # Flat pictures must keep all their pixels.
    encode = settings["encode"] and (own.is_table(origin) or not settings["image_shape"])
    options = Options(
        label=settings["label_column"],
        encode=encode,
        missing=missing_codes.of(settings["missing"]),
        **{key: settings[key] for key in keys},
    )
    return own.read(origin, options), own.files(origin)


def _split(raw: RawData, settings: Spec) -> tuple[Array, int, int]:
    """Return the order of the rows, and the numbers of validation and test rows at its end."""
    is_official, test_size = settings["split"] == "official", settings["test_size"]
    order, n_test = dataset.choose_rows(
        raw, is_official, settings["subset"], test_size, settings["split_seed"]
    )
    if not 0 < n_test < len(order):
        raise DataError(f"data.test_size gives {n_test:,} test rows, of {len(order):,} in all")
    codes = groups.find(raw, CONFIG).codes if settings["path"] else np.arange(len(raw.labels))
    if not is_official:
        order, n_test = groups.hold_out(order, n_test, codes)

    def with_validation_rows(rows: Array) -> tuple[Array, int]:
        return groups.hold_out(rows, dataset.count(settings["validation_size"], len(rows)), codes)

    if settings["evaluate_on"] == "validation":  # the test rows are left out altogether
        order, n_test = with_validation_rows(order[: len(order) - n_test])
        raw.n_official_test = 0
    n_train = max(len(order) - n_test, 0)
    order[:n_train], n_validation = with_validation_rows(order[:n_train])
    if not 0 < n_validation <= n_train - 2:
        raise DataError(
            f"data.validation_size leaves none of {n_train:,} training rows to fit or to "
            "validate on"
        )
    return order, n_validation, n_test


class Shape(NamedTuple):
    n_rows: int
    of_a_row: tuple[int, ...]


def preview(settings: Spec) -> Shape:
    """Find the data's shape with no download. Raise DataError if it cannot be split."""
    if settings["path"] is None and settings["name"] != "digits":
        raw = _LIKE_MNIST
    else:
        raw, _ = _read(settings, {})
    order, _, _ = _split(replace(raw), settings)
    own_shape = raw.values.shape[1:] if raw.values.ndim == 3 else [raw.values[0].size]
    return Shape(len(order), tuple(settings["image_shape"] or own_shape))


def shape_in(summary: Path) -> Shape:
    found = records.read(summary)
    of_a_row = found["image_shape"] or [found["n_features"]]
    return Shape(found["n_train"] + found["n_test"], tuple(of_a_row))


def _name(settings: Spec) -> str:
    return settings["name"] if settings["path"] is None else Path(settings["path"]).resolve().name


def prepare(data: Path, summary: Path, settings: Spec, location: Spec) -> None:
    raw, files = _read(settings, location)
    order, n_validation, n_test = _split(raw, settings)
    scale, path = settings["scale"] or "pixels", settings["path"]
    prepared = dataset.prepare(
        raw,
        order,
        n_test,
        n_validation,
        scale,
        settings["image_shape"],
        settings["encode"],
    )
    # A user's rows are scaled and imputed from the fitting rows, which can then be no test rows.
    if path is None and (settings["split"], settings["evaluate_on"]) == ("random", "test"):
        prepared.n_folds = 1 + round(int(prepared.borders[0]) / n_test)
    counts = dict(zip(prepared.classes.tolist(), np.bincount(prepared.y).tolist(), strict=True))
    _log.info("Rows per class: %s", counts)
    prepared.save(data)
    description = {
        "name": _name(settings),
        "is_mnist": path is None and settings["name"] == "mnist",
        "is_whole": len(order) == len(raw.labels),
        "split": settings["split"],
        "evaluate_on": settings["evaluate_on"],
        "n_features": prepared.X.shape[1],
        "n_train": len(order) - n_test,
        "n_validation": int(np.diff(prepared.borders)[0]),
        "n_test": n_test,
        "n_folds": prepared.n_folds,
        "rows_per_class": counts,
        "image_shape": prepared.image_shape.tolist(),
        "n_unlabelled": raw.n_unlabelled,
        "changed_columns": [note._asdict() for note in raw.notes if note[1:] != ("number", 0)],
        "file_sha256": records.sha256_by_name(files),
        "prepared_sha256": prepared.checksum(),
    }
    records.write(summary, description)


def prepare_further(data: Path, summary: Path, settings: Spec) -> None:
    """Prepare a data set beside the run's own, from the cache or its usual mirrors."""
    prepare(data, summary, settings, {"folder": None, "mirrors": None})
