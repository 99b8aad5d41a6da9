"""One method on one fold. Everything fitted or chosen sees that fold's training rows only."""

import json
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.decomposition import NMF, PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import accuracy_score, balanced_accuracy_score

from csrbm.core.arrays import Array, map_rows
from csrbm.core.measures import hoyer_sparseness
from csrbm.core.training.divergence import DivergenceError
from csrbm.data import groups
from csrbm.data.raw import OptionNames, RawData
from csrbm.estimators.rbm import RBM
from csrbm.estimators.threads import one_blas_thread
from csrbm.tables.comparison import folds
from csrbm.tables.comparison.candidates import Candidate, Grid
from csrbm.tables.comparison.folds import N_FOLDS, Rows
from csrbm.tables.comparison.stages import Classifier, Features, Scaling, features_of

Row = dict[str, Any]
Labelled = tuple[Array, Array]

_SEARCH_SVM_ROWS = 3000  # the most that an SVM learns from while settings are chosen
_MIN_EPOCH_ROWS, _N_FILTERS = 10_000, 16
SVM_CS = 10, 1


def prepare(data: RawData, name: str, names: OptionNames) -> tuple[Rows, Row]:
    """Returns the rows to compare the methods on, and what the report says of them."""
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
        # A small fold can lack a class. Its balanced accuracy is then that of the others.
        warnings.filterwarnings("ignore", "y_pred contains classes|A single label was found")
        yield


def _fitted(candidate: Candidate, settings: Row, learn: Labelled, seed: int) -> Any:
    model, (X, y) = clone(candidate.transformer).set_params(**settings), learn
    for name, value in model.get_params().items():
        if name.endswith("random_state") and value is None:
            model.set_params(**{name: seed})
    if "n_components" in settings and isinstance(model, PCA | NMF):
        model.set_params(n_components=min(model.n_components, *X.shape))
    if isinstance(model, RBM) and model.max_updates and len(X) < _MIN_EPOCH_ROWS:
        # Whole batches from many copies, since starting an epoch costs several updates.
        size = 1 if model.batch_size == "auto" else int(model.batch_size)
        n_rows = math.ceil(_MIN_EPOCH_ROWS / size) * size
        return model.fit(X[np.arange(n_rows) % len(X)])
    return model.fit(X, y)


def search(grid: Grid, attempt: Callable[[Row], tuple[float, Any]]) -> tuple[Row, float, Any]:
    """Vary one parameter after another, and keep a value only if it scores higher."""
    settings = {name: values[0] for name, values in grid.items()}
    score, model = attempt(settings)
    for name, values in grid.items():
        for value in values[1:]:
            new_score, new_model = attempt(settings | {name: value})
            if new_score > score:
                settings, score, model = settings | {name: value}, new_score, new_model
    return settings, score, model


def _filters(rbm: RBM, hidden: Array, is_used: Array) -> list[list[float]]:
    """Returns the weights of the units whose activation varies most."""
    chosen = np.argsort(-hidden.std(axis=0), kind="stable")[:_N_FILTERS]
    filters = np.zeros((len(chosen), len(is_used)))
    filters[:, is_used] = rbm.components_[chosen]
    return filters.round(3).tolist()


def _choose_settings(
    name: str,
    candidate: Candidate,
    learn: Labelled,
    validation: Labelled,
    is_uneven: bool,
    seed: int,
) -> tuple[Any, Row]:
    """Returns the fitted method, and the settings and SVM's C under which it scored best."""
    X, y = learn[0][:_SEARCH_SVM_ROWS], learn[1][:_SEARCH_SVM_ROWS]
    measure = balanced_accuracy_score if is_uneven else accuracy_score

    def score(model: Any, C: float) -> float:
        svm = Classifier.fit(features_of(model, X), y, C, is_uneven)
        return measure(validation[1], svm.predict(features_of(model, validation[0])))

    def attempt(settings: Row) -> tuple[float, Any]:
        try:
            model = _fitted(candidate, settings, learn, seed)
        except DivergenceError:
            return -1, None
        return score(model, SVM_CS[0]), model

    settings, first_score, model = search(candidate.grid, attempt)
    if model is None:
        raise ValueError(f"The method {name!r} diverged under every setting that was tried")
    scores = [first_score, *(score(model, C) for C in SVM_CS[1:])]
    return model, settings | {"C": SVM_CS[int(np.argmax(scores))]}


def _scores(y: Array, guesses: Array, n_classes: int) -> Row:
    return {
        "accuracy": accuracy_score(y, guesses),
        "balanced_accuracy": balanced_accuracy_score(y, guesses),
        "n_scored": len(y),
        "rows_per_class": json.dumps(np.bincount(y, minlength=n_classes).tolist()),
        "hits_per_class": json.dumps(np.bincount(y[guesses == y], minlength=n_classes).tolist()),
    }


@_quietly_on_one_thread()
def run(
    name: str, candidate: Candidate, rows: Rows, repeat: int, fold: int, seed: int
) -> tuple[Row, list[list[float]] | None]:
    """Scores one method on one fold. An RBM also gives its filters."""
    fitting, validating, testing = folds.split(rows, repeat, fold, seed)
    counts = np.bincount(rows.y)
    is_rbm, is_uneven = isinstance(candidate.transformer, RBM), folds.is_uneven(counts)
    row = {"method": name, "repeat": repeat, "fold": fold, "is_rbm": is_rbm}
    if candidate.transformer is None:
        # The commonest class of all rows. That of the training rows tends to be rare in their fold.
        row |= _scores(rows.y[testing], np.full(len(testing), counts.argmax()), len(counts))
        return row | {"hoyer": float("nan"), "features": 0, "settings": "{}", "choices": "[]"}, None

    scaling = Scaling.fit(rows.values[fitting])
    learn = scaling.transform(rows.values[fitting]), rows.y[fitting]
    validation = scaling.transform(rows.values[validating]), rows.y[validating]
    fold_seed = seed + N_FOLDS * repeat + fold
    model, settings = _choose_settings(name, candidate, learn, validation, is_uneven, fold_seed)
    known = np.concatenate([features_of(model, X) for X, _ in (learn, validation)])
    svm = Classifier.fit(known, np.append(learn[1], validation[1]), settings["C"], is_uneven)
    unseen = features_of(model, scaling.transform(rows.values[testing]))
    # The mean skips rows of zeros, which have no sparseness.
    hoyer = pd.Series(map_rows(hoyer_sparseness, unseen)).mean()
    # A value can be any object, so a refit finds it by its place in the grid.
    grid = candidate.grid | {"C": list(SVM_CS)}
    choices = [[value is settings[key] for value in grid[key]].index(True) for key in grid]
    row |= _scores(rows.y[testing], svm.predict(unseen), len(counts))
    row |= {
        "hoyer": float(hoyer) if known.min() >= 0 else float("nan"),
        "features": unseen.shape[1],
        "settings": json.dumps(settings, default=repr),
        "choices": json.dumps(choices),
    }
    return row, _filters(model, known, scaling.is_used) if is_rbm else None


@_quietly_on_one_thread()
def refit(
    candidate: Candidate, choices: list[int], rows: Rows, seed: int
) -> tuple[Scaling, Any, Classifier]:
    """Fits the method to all rows. `choices` are places in the grid, with that of C last."""
    scaling, counts = Scaling.fit(rows.values), np.bincount(rows.y)
    order = np.random.default_rng(seed).permutation(len(rows.y))
    X, y = scaling.transform(rows.values)[order], rows.y[order]
    if candidate.transformer is None:
        return scaling, Features.identity(), Classifier.always(int(counts.argmax()))
    settings = {
        key: candidate.grid[key][i] for key, i in zip(candidate.grid, choices, strict=False)
    }
    model = _fitted(candidate, settings, (X, y), seed)
    model = Features.of(model, X[:100]) or model
    svm = Classifier.fit(features_of(model, X), y, SVM_CS[choices[-1]], folds.is_uneven(counts))
    return scaling, model, svm
