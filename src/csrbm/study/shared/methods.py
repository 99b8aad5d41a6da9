"""From a method in the config to an estimator."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from csrbm import own_rules
from csrbm.core.arrays import Array
from csrbm.estimators.rbm import RBM
from csrbm.estimators.som import SOM
from csrbm.study.shared import records
from csrbm.study.shared.records import Spec

# The value of a method's tuned option, or None if nothing is tuned.
Value = float | None
PAPER_METHODS = ("plain", "squared_error", "cross_entropy", "competitive")
SPARSE_BASELINES = ("squared_error", "cross_entropy")
CONTROLS = ("random_winner", "uniform_inhibition")
# Our formula, in a run that puts another one on trial.
BUILT_IN_RULE = "competitive_product"


def chosen_value(choice: Path | None) -> Value:
    """Read the value that tuning chose, if the method is tuned."""
    if choice is None:
        return None
    return next(row["value"] for row in records.read(choice) if row["chosen"])


def epochs_for(updates: int, n_rows: int, batch_size: int) -> int:
    return math.ceil(updates / math.ceil(n_rows / batch_size))


def planned_updates(rbm: RBM, n_rows: int) -> int:
    return rbm.max_updates or int(rbm.n_iter) * math.ceil(n_rows / int(rbm.batch_size))


def pauses(rbm: RBM, X: Array, updates: list[int]) -> Iterator[int]:
    """Train in one run, and pause at each of these numbers of updates."""
    for number, stop in enumerate(sorted(updates)):
        rbm.set_params(n_iter=stop, max_updates=stop)
        for _ in rbm.fit_epochs(X, resume=number > 0):
            pass
        yield stop


def _options(method: Spec, value: Value) -> Spec:
    return method["options"] | ({method["tune"]: value} if method["tune"] else {})


def with_value(method: Spec, value: Value) -> Spec:
    """Fill in the tuned value. A penalty of ours at lambda = 0 is no penalty at all."""
    penalty, options = method["penalty"], _options(method, value)
    if penalty and options.get("strength") == 0 and not own_rules.is_users_own(penalty):
        own = own_rules.options_of(own_rules.find(penalty))
        penalty, options = None, {key: item for key, item in options.items() if key not in own}
    return method | {"penalty": penalty, "options": options, "tune": None}


def parameters(method: Spec, training: Spec, value: Value = None) -> Spec:
    """Return the estimator's parameters. An option goes to the penalty if it has that field."""
    options = _options(method, value)
    result = {("n_iter" if key == "epochs" else key): item for key, item in training.items()}
    if method["penalty"]:
        cls = own_rules.find(method["penalty"])
        own = {key: options.pop(key) for key in own_rules.options_of(cls) if key in options}
        result["penalty"] = own_rules.build(cls, own)
    if method["model"] == "som":
        result = {key: item for key, item in result.items() if key in SOM().get_params()}
    return result | options


def feature_learner(
    method: Spec, training: Spec, value: Value, hidden_units: int, seed: int, n_rows: int = 1
) -> Any:
    """A SOM counts only epochs, so under a budget in updates it needs `n_rows`."""
    kind = SOM if method["model"] == "som" else RBM
    learner = kind(hidden_units, random_state=seed)
    learner.set_params(**parameters(with_value(method, value), training))
    if kind is SOM and training.get("max_updates"):
        learner.set_params(
            n_iter=epochs_for(training["max_updates"], n_rows, int(learner.batch_size))
        )
    return learner
