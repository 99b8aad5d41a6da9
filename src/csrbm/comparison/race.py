"""One entrant on one fold. Everything fitted or chosen sees that fold's training rows only."""

import json
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import NMF, PCA
from sklearn.exceptions import ConvergenceWarning

from csrbm.comparison import folds
from csrbm.comparison.entrants import Entrant, Grid
from csrbm.comparison.folds import N_FOLDS, Rows
from csrbm.comparison.stages import Classifier, Features, Scaling, features_of
from csrbm.core.arrays import Array, map_rows
from csrbm.core.measures import hoyer_sparseness
from csrbm.core.training.divergence import DivergenceError
from csrbm.data import groups
from csrbm.data.raw import OptionNames, RawData
from csrbm.estimators.rbm import RBM
from csrbm.estimators.threads import one_blas_thread

Row = dict[str, Any]
Labelled = tuple[Array, Array]

_SEARCH_SVM_ROWS, _MIN_EPOCH_ROWS, _N_FILTERS = 3000, 10_000, 16
SVM_CS = 10, 1


def prepare(data: RawData, name: str, names: OptionNames) -> tuple[Rows, Row]:
    """The rows to race on, and what the report says of them."""
    folds.check(data)
    classes, y, counts = np.unique(data.labels, return_inverse=True, return_counts=True)
    codes, grouping = groups.find(data, names)
    return Rows(data.values, y, codes), {
        "name": name,
        "rows_per_class": dict(zip(map(str, classes), counts.tolist(), strict=True)),
        "left_out": data.left_out,
        "doubts": data.doubts,
        "grouping": grouping,
        "n_features": data.values[0].size,
        "feature_names": data.feature_names,
        "image_shape": list(data.values.shape[1:]) if data.values.ndim == 3 else [],
        "is_colour": data.recipe.get("is_colour", False),
        "notes": [note._asdict() for note in data.notes],
    }


@contextmanager
def _quietly_on_one_thread() -> Iterator[None]:
    with one_blas_thread, warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def _balanced_accuracy(y: Array, guesses: Array) -> float:
    """The mean recall of the classes that y has."""
    counts = np.bincount(y)
    return float(np.mean(np.bincount(y, y == guesses)[counts > 0] / counts[counts > 0]))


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
    if "n_components" in settings and isinstance(model, PCA | NMF):
        model.set_params(n_components=min(model.n_components, *X.shape))
    if isinstance(model, RBM) and model.max_updates and len(X) < _MIN_EPOCH_ROWS:
        # Whole batches from many copies, since starting an epoch costs several updates.
        copies = np.resize(np.arange(len(X)), _MIN_EPOCH_ROWS - _MIN_EPOCH_ROWS % -model.batch_size)
        return model.fit(X[copies])
    return model.fit(X, y)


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


def _tune(
    name: str, entrant: Entrant, learn: Labelled, validation: Labelled, is_uneven: bool, seed: int
) -> tuple[Any, Row]:
    """The fitted method, and the settings under which it scored best, with the SVM's C."""
    few, y = (learn[0][:_SEARCH_SVM_ROWS], validation[0]), validation[1]

    def score(features: list[Array], C: float) -> float:
        svm = Classifier.fit(features[0], learn[1][:_SEARCH_SVM_ROWS], C, is_uneven)
        guesses = svm.predict(features[1])
        return _balanced_accuracy(y, guesses) if is_uneven else float(np.mean(guesses == y))

    def attempt(settings: Row) -> tuple[float, Any]:
        try:
            model = _fitted(entrant, settings, learn, seed)
        except DivergenceError:
            return -1, None
        features = [features_of(model, X) for X in few]
        return (first := score(features, SVM_CS[0])), (model, features, first)

    settings, found = search(entrant.grid, attempt)
    if found is None:
        raise ValueError(f"The method {name!r} diverged under every setting that was tried")
    model, features, first = found
    scores = [first, *(score(features, C) for C in SVM_CS[1:])]
    return model, settings | {"C": SVM_CS[int(np.argmax(scores))]}


def _scores(y: Array, guesses: Array, n_classes: int) -> Row:
    return {
        "accuracy": float(np.mean(guesses == y)),
        "balanced_accuracy": _balanced_accuracy(y, guesses),
        "n_scored": len(y),
        "rows_per_class": json.dumps(np.bincount(y, minlength=n_classes).tolist()),
        "hits_per_class": json.dumps(np.bincount(y[guesses == y], minlength=n_classes).tolist()),
    }


def run(
    name: str, entrant: Entrant, rows: Rows, repeat: int, fold: int, seed: int
) -> tuple[Row, list[list[float]] | None]:
    """The scores, and an RBM's filters."""
    parts, counts = folds.split(rows, repeat, fold, seed), np.bincount(rows.y)
    is_rbm, is_uneven = isinstance(entrant.transformer, RBM), folds.is_uneven(counts)
    row = {"method": name, "repeat": repeat, "fold": fold, "is_rbm": is_rbm}
    if entrant.transformer is None:
        # The commonest class of all rows. That of the training rows tends to be rare in their fold.
        row |= _scores(rows.y[parts[2]], np.full(len(parts[2]), counts.argmax()), len(counts))
        return row | {"hoyer": float("nan"), "features": 0, "settings": "{}", "choices": "[]"}, None

    scaling = Scaling.fit(rows.values[parts[0]])
    learn, validation, test = ((scaling.transform(rows.values[i]), rows.y[i]) for i in parts)
    with _quietly_on_one_thread():
        model, settings = _tune(
            name, entrant, learn, validation, is_uneven, seed + N_FOLDS * repeat + fold
        )
        known = np.concatenate([features_of(model, X) for X, _ in (learn, validation)])
        svm = Classifier.fit(known, rows.y[np.concatenate(parts[:2])], settings["C"], is_uneven)
        unseen = features_of(model, test[0])
        row |= _scores(test[1], svm.predict(unseen), len(counts))
    grid = entrant.grid | {"C": list(SVM_CS)}
    row |= {
        "hoyer": float("nan") if known.min() < 0 else _mean_hoyer(unseen),
        "features": unseen.shape[1],
        "settings": json.dumps(settings, default=repr),
        # A value can be any object, so a refit finds it by its place.
        "choices": json.dumps(
            [
                [value is settings[key] for value in values].index(True)
                for key, values in grid.items()
            ]
        ),
    }
    return row, _filters(model, known, scaling.is_used) if is_rbm else None


def refit(
    entrant: Entrant, choices: list[int], rows: Rows, seed: int
) -> tuple[Scaling, Any, Classifier]:
    """On all rows. `choices` are places in the grid, and last among the values of C."""
    scaling, counts = Scaling.fit(rows.values), np.bincount(rows.y)
    order = np.random.default_rng(seed).permutation(len(rows.y))
    X, y = scaling.transform(rows.values)[order], rows.y[order]
    if entrant.transformer is None:
        nothing = Features("identity", np.empty(0), np.empty(0))
        return scaling, nothing, Classifier.always(int(counts.argmax()))
    settings = {
        key: entrant.grid[key][i] for key, i in zip(entrant.grid, choices[:-1], strict=True)
    }
    with _quietly_on_one_thread():
        model = _fitted(entrant, settings, (X, y), seed)
        model = Features.of(model, X[:100]) or model
        svm = Classifier.fit(features_of(model, X), y, SVM_CS[choices[-1]], folds.is_uneven(counts))
    return scaling, model, svm
