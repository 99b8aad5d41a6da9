"""From each fold's scores to the ranking."""

import json

import numpy as np
from pandas import DataFrame

from csrbm.core.arrays import Array
from csrbm.core.intervals import half_width, t_quantile
from csrbm.tables.comparison import folds

LABELS = {
    "majority": "Majority guess",
    "raw": "Raw input",
    "pca": "PCA",
    "nmf": "NMF",
    "plain": "Plain RBM",
    "squared_error": "Squared-error RBM",
    "cross_entropy": "Cross-entropy RBM",
    "sparse_group": "Sparse-group RBM",
    "competitive": "Competitive RBM",
}
_SHORT_NAMES = {"learning_rate": "rate", "n_components": "components"}
_PHRASES = {"centered True": "centred", "centered False": "not centred"}
_OVERLAP = 1 / (folds.N_FOLDS - 1)  # test rows over training rows, for Nadeau and Bengio's t
_ROUNDING = 1e-9


def _lists(runs: DataFrame, column: str) -> Array:
    """Parses a column of JSON lists into an array with a row for each fold."""
    return np.array([json.loads(text) for text in runs.sort_values(["repeat", "fold"])[column]])


def recall(runs: DataFrame) -> Array:
    """Computes each class's recall over one method's runs."""
    return _lists(runs, "hits_per_class").sum(axis=0) / _lists(runs, "rows_per_class").sum(axis=0)


def _by_fold(runs: DataFrame, is_balanced: bool) -> Array:
    """Scores the folds so that their mean is that of all rows, even if a fold lacks a class.

    Each is that mean, plus what the fold's hits add to it beyond their expected share. Where the
    folds are alike, that is the fold's own score.
    """
    hits, counts = _lists(runs, "hits_per_class"), _lists(runs, "rows_per_class")
    if not is_balanced:
        hits, counts = hits.sum(axis=1, keepdims=True), counts.sum(axis=1, keepdims=True)
    shares = hits.sum(axis=0) / counts.sum(axis=0)
    return (shares + (hits - shares * counts) / counts.mean(axis=0)).mean(axis=1)


def commonest_choices(runs: DataFrame) -> list[int]:
    """Finds the place in each parameter's grid that most folds chose. Ties go to the first."""
    return [int(np.bincount(places).argmax()) for places in _lists(runs, "choices").T]


def _commonest_settings(runs: DataFrame) -> str:
    settings, choices, words = _lists(runs, "settings"), _lists(runs, "choices"), []
    for i, (name, choice) in enumerate(zip(settings[0], commonest_choices(runs), strict=True)):
        value, short = settings[choices[:, i] == choice][0][name], name.removeprefix("penalty__")
        words.append(f"{_SHORT_NAMES.get(short, short)} {value}")
    return ", ".join(_PHRASES.get(phrase, phrase) for phrase in words)


def _is_sure(gain: Array, n_tries: int) -> bool:
    """Any of several methods could gain by luck, so the interval widens with their number."""
    return bool(gain.mean() - half_width(gain, max(n_tries, 1), _OVERLAP) > _ROUNDING)


def _beats_guessing(runs: DataFrame, gain: Array, n_tries: int) -> bool:
    """Folds can agree by luck, so the gain must also pass the error of drawing the rows."""
    counts, shares = _lists(runs, "rows_per_class")[: folds.N_FOLDS].sum(axis=0), recall(runs)
    weights = 1 / len(counts) if folds.is_uneven(counts) else counts / counts.sum()
    error = np.sqrt(np.sum(weights**2 * shares * (1 - shares) / counts))
    return _is_sure(gain, n_tries) and bool(gain.mean() > t_quantile(np.inf, n_tries) * error)


def _estimate(name: str, by_fold: Array) -> dict[str, float]:
    return {
        name: round(by_fold.mean(), 9) + 0,  # adding zero makes -0.0 into 0.0
        f"{name}_ci95": round(half_width(by_fold, overlap=_OVERLAP), 9),
    }


def ranking(runs: DataFrame) -> DataFrame:
    """Sorts the methods, best first. Ties keep the order in which they were entered."""
    methods = dict(list(runs.groupby("method", sort=False)))
    is_uneven = folds.is_uneven(_lists(methods["raw"], "rows_per_class").sum(axis=0))
    scores = {name: _by_fold(own, is_balanced=is_uneven) for name, own in methods.items()}
    order = sorted(methods, key=lambda name: -round(scores[name].mean(), 9))
    n_rbms = runs["method"][runs["is_rbm"]].nunique()

    def row(name: str) -> dict[str, object]:
        own, behind = methods[name], scores[order[0]] - scores[name]
        over_guessing = scores[name] - scores["majority"]
        return {
            "method": name,
            "label": LABELS.get(name, name),
            **_estimate("accuracy", _by_fold(own, is_balanced=False)),
            **_estimate("balanced_accuracy", _by_fold(own, is_balanced=True)),
            **_estimate("behind_best", behind),
            "ties_with_best": not _is_sure(behind, 1),
            "beats_majority": _beats_guessing(own, over_guessing, len(methods) - 1),
            "beats_raw": _is_sure(scores[name] - scores["raw"], n_rbms),
            "is_rbm": bool(own["is_rbm"].iloc[0]),
            "ranked_by": "balanced_accuracy" if is_uneven else "accuracy",
            "hoyer": own["hoyer"].mean(),
            "features": int(own["features"].mode()[0]),
            "settings": _commonest_settings(own),
        }

    return DataFrame(map(row, order))
