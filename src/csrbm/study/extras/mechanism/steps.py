"""Step: one replicate's plain RBM, the rule, and the variants that test each account."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from csrbm.core import measures
from csrbm.core.arrays import Array
from csrbm.estimators.rbm import RBM
from csrbm.study.extras.mechanism import thresholds
from csrbm.study.shared import methods, records, scoring
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.split import Split, load_split

_ALWAYS_ON_ABOVE = 0.9


def _activity(rbm: RBM, X: Array) -> Array:
    """Average each unit's activation over some training rows."""
    return rbm.transform(X[:5000]).mean(axis=0)


def _missing_bias(rbm: RBM, X: Array) -> Array:
    """Return what the visible biases lack, to give the mean row by themselves."""
    return rbm.layer_.units.bias_for(X.mean(axis=0)) - rbm.intercept_visible_


def busiest_winners_share(rbm: RBM, X: Array) -> float:
    """Return the proportion of rows that the three most frequent winners take between them."""
    cosines = thresholds.inputs(rbm, X) / np.linalg.norm(rbm.components_, axis=1)
    return float(np.sort(np.bincount(cosines.argmax(axis=1)))[-3:].sum() / len(X))


def _measure(rbm: RBM, split: Split, svm: Spec, kept: Array | slice = slice(None)) -> Row:
    """The SVM sees only the units that are kept."""
    X, y = split.X[: svm["rows"]], split.y[: svm["rows"]]

    def score(features: Callable[[Array], Array], scaler: Any = None) -> Row:
        learn, held_out = (features(rows)[:, kept] for rows in (X, split.X_held_out))
        if scaler:
            learn, held_out = scaler.fit_transform(learn), scaler.transform(held_out)
        return scoring.accuracies((learn, y), (held_out, split.y_held_out), svm)[0]

    at_medians = thresholds.with_thresholds(rbm, X, np.full(len(rbm.components_), 0.5))
    filters, is_on = rbm.components_[kept], _activity(rbm, split.X)[kept] > _ALWAYS_ON_ABOVE
    is_duplicate = (measures.cosines(filters) > measures.NEAR_DUPLICATE_ABOVE).sum(axis=1) > 1
    missing, carried = _missing_bias(rbm, split.X), filters[is_on].sum(axis=0)
    vectors = np.array([missing, carried, filters[~is_on].sum(axis=0)])
    _, bias_cosine, others_cosine = measures.cosines(vectors)[0].tolist()
    return score(rbm.transform) | {
        "standardised_accuracy": score(rbm.transform, StandardScaler())["accuracy"],
        "input_accuracy": score(partial(thresholds.inputs, rbm), MinMaxScaler())["accuracy"],
        "median_accuracy": score(at_medians.transform)["accuracy"],
        "winners_share": busiest_winners_share(rbm, X),
        "hidden_units": len(filters),
        "always_on": int(is_on.sum()),
        "near_duplicates": int(is_duplicate.sum()),
        "always_on_duplicates": int((is_on & is_duplicate).sum()),
        "bias_cosine": bias_cosine if is_on.any() else float("nan"),
        "others_cosine": others_cosine,
        "bias_share": float(carried @ missing / (missing @ missing)),
    }


def fit_with_fast_biases(rbm: RBM, X: Array, factor: float) -> RBM:
    """Each update's step of the visible biases is stretched by `factor`."""
    rng, size = np.random.default_rng(rbm.random_state), min(int(rbm.batch_size), len(X))
    n_updates = methods.planned_updates(rbm, len(X))
    rbm.set_params(n_iter=0).fit(X)
    for _ in range(n_updates):
        before = rbm.intercept_visible_.copy()
        rbm.partial_fit(X[rng.choice(len(X), size, replace=False)])
        rbm.intercept_visible_ = before + factor * (rbm.intercept_visible_ - before)
    return rbm


def restart(rbm: RBM, X: Array, units: Array, hand_over: bool) -> None:
    """Start these units afresh. With `hand_over`, the visible biases take on their mean input."""
    filters, hidden_bias = rbm.components_.copy(), rbm.intercept_hidden_.copy()
    if hand_over:
        rbm.intercept_visible_ = rbm.intercept_visible_ + _activity(rbm, X)[units] @ filters[units]
    rng = np.random.default_rng(rbm.random_state)
    filters[units] = rng.normal(0, rbm.initial_spread, filters[units].shape)
    hidden_bias[units] = 0
    rbm.components_, rbm.intercept_hidden_ = filters, hidden_bias


def _fit_with_restart(
    rbm: RBM, X: Array, update: int, others: bool = False, hand_over: bool = True
) -> RBM:
    """It restarts the always-on units, or with `others` as many of the least active ones."""
    budget = methods.planned_updates(rbm, len(X))
    for stop in methods.pauses(rbm, X, [min(update, budget // 2), budget]):
        if stop < budget:
            activity = _activity(rbm, X)
            order = np.argsort(activity if others else -activity)
            restart(rbm, X, order[: (activity > _ALWAYS_ON_ABOVE).sum()], hand_over)
    return rbm


def run_arms(
    data: Path,
    choice: Path | None,
    scores: Path,
    pictures: Path,
    columns: Row,
    specs: Spec,
    training: Spec,
    settings: Spec,
    svm: Spec,
) -> None:
    split = load_split(data, columns["seed"])
    X, size = split.X, columns["hidden_units"]

    def new(method: str = "plain", units: int = size, **changes: str) -> RBM:
        value = None if method == "plain" else methods.chosen_value(choice)
        return methods.feature_learner(
            specs[method], training | changes, value, units, columns["seed"]
        )

    plain = new().fit(X)
    is_on = _activity(plain, X) > _ALWAYS_ON_ABOVE
    working = ~is_on if not is_on.all() else is_on  # an SVM needs some feature
    arms = {
        "plain": plain,
        "smaller": new(units=int(working.sum()), visible_init="data").fit(X),
        "competitive": new("competitive").fit(X),
        "base_rates": new(visible_init="data").fit(X),
        "fast_biases": fit_with_fast_biases(new(), X, settings["bias_rate_factor"]),
        "restart": _fit_with_restart(new(), X, settings["restart_at"]),
        "restart_alone": _fit_with_restart(new(), X, settings["restart_at"], hand_over=False),
        "restart_others": _fit_with_restart(new(), X, settings["restart_at"], others=True),
        "base_rates_competitive": new("competitive", visible_init="data").fit(X),
    }
    if "random_winner" in specs:
        arms["random_winner"] = new("random_winner").fit(X)
    probe = X[: svm["rows"]]
    as_plain = thresholds.proportions_on(plain, probe)
    arms["plain_thresholds"] = thresholds.with_thresholds(arms["competitive"], probe, as_plain)
    rows = {arm: _measure(rbm, split, svm) for arm, rbm in arms.items()}
    rows["pruned"] = _measure(plain, split, svm, kept=working)
    known = {"seed": columns["seed"], "fold": split.fold}
    records.write(scores, [{"arm": arm} | known | row for arm, row in rows.items()])
    shown = {
        "filters": plain.components_,
        "always_on": is_on,
        "sum": plain.components_[is_on].sum(axis=0, keepdims=True),
        "missing_bias": _missing_bias(plain, X)[None],
    }
    records.write_pictures(pictures, shown, split.image_shape)
