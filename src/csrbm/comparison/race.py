"""One entrant on one fold. Everything fitted or chosen sees that fold's training rows only."""

import json
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler

from csrbm.comparison.entrants import Entrant, Grid
from csrbm.core.arrays import Array, dense_rows, map_rows
from csrbm.core.measures import hoyer_sparseness
from csrbm.core.training.divergence import DivergenceError
from csrbm.data import dataset
from csrbm.data.dataset import Labelled
from csrbm.data.raw import DataError, RawData
from csrbm.estimators.rbm import RBM
from csrbm.estimators.svc import WorkingSetSVC
from csrbm.estimators.threads import one_blas_thread

Row = dict[str, Any]

N_FOLDS = 5
_FEW_ROWS, _MIN_CLASS_ROWS, _MIN_ROWS = 1000, 3, 10
_SEARCH_SVM_ROWS, _MIN_EPOCH_ROWS, _N_FILTERS = 3000, 10_000, 16
_SVM_CS = 10, 1


def check(data: RawData) -> None:
    counts = np.unique(data.labels, return_counts=True)[1]
    if (
        len(data.labels) < _MIN_ROWS
        or (counts >= _MIN_CLASS_ROWS).sum() < 2
        or np.median(counts) < 2
    ):
        raise DataError(
            f"The {len(data.labels):,} labelled rows fall into {len(counts):,} classes. A ranking "
            f"needs {_MIN_ROWS} rows, two classes of at least {_MIN_CLASS_ROWS}, and a label that "
            "names classes, and not a measurement."
        )
    if not data.values[0].size:
        raise DataError("The rows have no features")
    if np.isinf(data.values).any():
        raise DataError(f"X{np.argwhere(np.isinf(data.values))[0].tolist()} is infinite")


def n_repeats(n_rows: int) -> int:
    return 2 if n_rows < _FEW_ROWS else 1


def _folds(y: Array, rng: np.random.Generator) -> Array:
    """Each row's fold. Rows are dealt out class by class, so any class spreads as far as it can."""
    order, folds = np.lexsort((rng.random(len(y)), y)), np.empty(len(y), int)
    folds[order] = np.arange(len(y)) % N_FOLDS
    return folds


def _parts(data: RawData, repeat: int, fold: int, seed: int) -> tuple[list[Labelled], Array]:
    """Rows to fit, to validate and to test on, in [0, 1], and which columns they have."""
    y = np.unique(data.labels, return_inverse=True)[1]
    is_test = _folds(y, np.random.default_rng([seed, repeat])) == fold
    rng = np.random.default_rng([seed, repeat, fold + 1])
    training = rng.permutation(np.flatnonzero(~is_test))
    is_validation = _folds(y[training], rng) == 0
    groups = training[~is_validation], training[is_validation], np.flatnonzero(is_test)
    order, n_fit, is_image = np.concatenate(groups), len(groups[0]), data.values.ndim == 3
    values = dataset.imputed(data.values.reshape(len(y), -1)[order], n_fit)
    X = dataset.scale_to_unit(values, n_fit, "global" if is_image else "columns")
    # A category that only test rows have must not even change the model's size.
    is_used = (np.ptp(X[:n_fit], axis=0) > 0) | is_image
    if not is_used.any():
        raise DataError("No column varies among a fold's training rows")
    X, borders = np.ascontiguousarray(X[:, is_used]), np.cumsum([n_fit, len(groups[1])])
    return list(zip(np.split(X, borders), np.split(y[order], borders), strict=True)), is_used


def _accuracy(learn: Labelled, held_out: Labelled, C: float) -> float:
    scale = StandardScaler().fit(learn[0]).transform
    known, unseen = ((scale(X), y) for X, y in (learn, held_out))
    return float(WorkingSetSVC("rbf", C=C, gamma="auto").fit(*known).score(*unseen))


def _mean_hoyer(features: Array) -> float:
    """Over the rows that have one: those that are not all zero."""
    hoyer = map_rows(hoyer_sparseness, features)
    defined = hoyer[~np.isnan(hoyer)]
    return float(defined.mean()) if len(defined) else float("nan")


def _fitted(entrant: Entrant, settings: Row, learn: Labelled, seed: int) -> Any:
    model, (X, y) = clone(entrant.transformer).set_params(**settings), learn
    unseeded = [
        k for k, v in model.get_params().items() if k.endswith("random_state") and v is None
    ]
    model.set_params(**dict.fromkeys(unseeded, seed))
    if "n_components" in settings and type(model).__name__ in ("PCA", "NMF"):
        model.set_params(n_components=min(model.n_components, *X.shape))
    if isinstance(model, RBM) and model.max_updates and len(X) < _MIN_EPOCH_ROWS:
        # Whole batches from many copies, since starting an epoch costs several updates.
        copies = np.resize(np.arange(len(X)), _MIN_EPOCH_ROWS - _MIN_EPOCH_ROWS % -model.batch_size)
        return model.fit(X[copies])
    return model.fit(X, y)


def _features(model: Any, part: Labelled) -> Labelled:
    found = model.transform(part[0])
    return dense_rows(
        found.tocsr() if hasattr(found, "tocsr") else np.asarray(found), slice(None)
    ), part[1]


def search(grid: Grid, attempt: Callable[[Row], tuple[float, Any]]) -> tuple[Row, Any]:
    """Vary one parameter after another, and keep a value only if it scores higher."""
    settings = {name: values[0] for name, values in grid.items()}
    score, model = attempt(settings)
    for name, values in grid.items():
        for value in values[1:]:
            other = settings | {name: value}
            if (found := attempt(other))[0] > score:
                settings, (score, model) = other, found
    return settings, model


def _filters(rbm: RBM, hidden: Array, is_used: Array) -> list[list[float]]:
    """Of the units whose activation varies most."""
    chosen = np.argsort(-hidden.std(axis=0), kind="stable")[:_N_FILTERS]
    filters = np.zeros((len(chosen), len(is_used)))
    filters[:, is_used] = rbm.components_[chosen]
    return filters.round(3).tolist()


def run(
    name: str, entrant: Entrant, data: RawData, repeat: int, fold: int, seed: int
) -> tuple[Row, list[list[float]] | None]:
    """The scores, and an RBM's filters."""
    (learn, validation, test), is_used = _parts(data, repeat, fold, seed)
    few = learn[0][:_SEARCH_SVM_ROWS], learn[1][:_SEARCH_SVM_ROWS]

    def attempt(settings: Row) -> tuple[float, Any]:
        try:
            model = _fitted(entrant, settings, learn, seed + N_FOLDS * repeat + fold)
        except DivergenceError:
            return -1, None
        parts = _features(model, few), _features(model, validation)
        return _accuracy(*parts, _SVM_CS[0]), (model, parts)

    with one_blas_thread, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        settings, found = search(entrant.grid, attempt)
        if found is None:
            raise ValueError(f"The method {name!r} diverged under every setting that was tried")
        model, parts = found
        C = max(_SVM_CS, key=lambda C: _accuracy(parts[0], parts[1], C))
        fitting = parts[0] if len(learn[1]) == len(few[1]) else _features(model, learn)
        known = tuple(map(np.concatenate, zip(fitting, parts[1], strict=True)))
        unseen = _features(model, test)
        accuracy = _accuracy((known[0], known[1]), unseen, C)
    is_rbm, is_signed = isinstance(model, RBM), known[0].min() < 0
    row = {
        "method": name,
        "repeat": repeat,
        "fold": fold,
        "is_rbm": is_rbm,
        "accuracy": accuracy,
        "n_scored": len(test[1]),
        "hoyer": float("nan") if is_signed else _mean_hoyer(unseen[0]),
        "features": unseen[0].shape[1],
        "settings": json.dumps(settings | {"C": C}, default=repr),
    }
    return row, _filters(model, known[0], is_used) if is_rbm else None


def about(data: RawData, name: str) -> Row:
    """What the report says of the data."""
    classes, counts = np.unique(data.labels, return_counts=True)
    return {
        "name": name,
        "rows_per_class": dict(zip(map(str, classes), counts.tolist(), strict=True)),
        "n_unlabelled": data.n_unlabelled,
        "n_features": data.values[0].size,
        "feature_names": data.feature_names,
        "image_shape": list(data.values.shape[1:]) if data.values.ndim == 3 else [],
        "notes": [note._asdict() for note in data.notes],
    }
