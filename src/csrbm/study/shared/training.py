"""Step: train one feature learner, and watch it epoch by epoch."""

from functools import partial
from math import nan
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier

from csrbm.core import measures
from csrbm.core.arrays import Array
from csrbm.core.settings import is_built_in
from csrbm.core.training.penalties import Phase
from csrbm.study.shared import describe, methods, records
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Row, Spec
from csrbm.study.shared.rule_on_trial import acts_by_inhibition
from csrbm.study.shared.split import load_split
from csrbm.study.shared.store import Store

PROBE_ROWS, _CLASSIFIER_ROWS, _SCORED_EPOCHS = 1000, 5000, 20
_CD_PRODUCTS = 3, 2  # products of a batch with the weights: in all updates, and per Gibbs step


def competition(model: Any, probe: Array, hidden: Array) -> Row:
    """Measure the mean inhibition, and the extra arithmetic that it costs. NaN is unknown."""
    rule: Any = getattr(model, "penalty", None)
    if not acts_by_inhibition(rule) or rule.winner == "random":
        # Our other penalties multiply no matrices. What a user's does, we cannot tell.
        cost = 1.0 if rule is None or is_built_in(type(rule)) else nan
        return {"inhibition": nan, "winners_per_batch": nan, "relative_cost": cost}
    weights, size = model.layer_.weights, model.batch_size
    phase = Phase(weights, probe @ weights, hidden, probe)
    winners = rule.find_winners(phase)
    distinct = np.mean([len(set(winners[i : i + size])) for i in range(0, len(probe), size)])
    products = _CD_PRODUCTS[0] + _CD_PRODUCTS[1] * model.gibbs_steps
    return {
        "inhibition": float(rule.inhibition(phase).mean()),
        "winners_per_batch": float(distinct),
        "relative_cost": float(1 + distinct / min(size, len(probe)) / products),
    }


def _probe_accuracy(model: Any, X: Array, y: Array) -> float:
    """Fit a least-squares classifier on some training rows, and score it on as many others.

    An SVM after every epoch would cost more than the training itself.
    """
    half = min(_CLASSIFIER_ROWS, len(y) // 2)
    learn, scored = (
        (model.transform(X[i : i + half]).astype(float), y[i : i + half]) for i in (0, half)
    )
    return float(RidgeClassifier().fit(*learn).score(*scored))


def _observe(model: Any, seconds: float, X: Array, y: Array, scored_epochs: set[int]) -> Row:
    probe = X[:PROBE_ROWS]
    hidden = model.transform(probe)
    return {
        "epoch": model.n_iter_,
        "updates": getattr(model, "n_updates_", None),
        "reconstruction_error": model.history_[-1]["reconstruction_error"]
        if model.n_iter_
        else nan,
        "probe_accuracy": _probe_accuracy(model, X, y) if model.n_iter_ in scored_epochs else nan,
        **describe.activity(hidden),
        "homogeneity": measures.homogeneity(model.components_),
        **competition(model, probe, hidden),
        "seconds": seconds,
    }


def _evenly_spaced_epochs(model: Any, n_rows: int) -> set[int]:
    last = model.n_iter
    if updates := getattr(model, "max_updates", None):
        last = min(last, methods.epochs_for(updates, n_rows, model.batch_size))
    return {round(last * i / _SCORED_EPOCHS) for i in range(_SCORED_EPOCHS + 1)}


def _fit_and_watch(
    data: Path,
    model: Path,
    method: Spec,
    training: Spec,
    units: int,
    seed: int,
    follow_accuracy: bool,
    checkpoints: Checkpoints,
) -> list[Row]:
    X, y, *_ = load_split(data, seed)
    learner = methods.feature_learner(method, training, None, units, seed, len(X))
    scored_epochs = _evenly_spaced_epochs(learner, len(y)) if follow_accuracy else set()
    observe = partial(_observe, X=X, y=y, scored_epochs=scored_epochs)
    start = observe(clone(learner).set_params(n_iter=0).fit(X), nan)
    learner, rows = checkpoints.fit(learner, X, observe=observe)
    learner.save(model)
    return [start, *rows]


def train(
    data: Path,
    choice: Path | None,
    model: Path,
    history: Path,
    columns: Row,
    method: Spec,
    training: Spec,
    follow_accuracy: bool,
    checkpoints: Checkpoints,
    store: Store,
) -> None:
    tuning = {"tuning_fits": sum(row["fits"] for row in records.read(choice)) if choice else 0}
    rows = store.once(
        _fit_and_watch,
        outputs={"model": model},
        data=data,
        method=methods.with_value(method, methods.chosen_value(choice)),
        training=training,
        units=columns["hidden_units"],
        seed=columns["seed"],
        follow_accuracy=follow_accuracy,
        checkpoints=checkpoints,
    )
    records.write(history, [columns | row | tuning for row in rows])
