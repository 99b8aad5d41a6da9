"""The attributes of the estimators of releases 0.1.0 and 0.2.0, as the `fitted` part of a file.

Format 1 and the pickles of both releases list those attributes. Here each of the core's objects is
a dict of its fields already, and each generator is a tree. All other values pass through.
"""

from typing import Any

import numpy as np

from csrbm.estimators.files.archive import ModelFileError
from csrbm.estimators.files.node import Node
from csrbm.estimators.files.parts import STEPS, Tree

# The attributes that hold the core's objects or a generator.
_GENERATORS = {"_rng", "_gibbs_rng"}
_TRAINERS = {"_trainer", "_stopped", "_joint", "_adam"}
PARTS = {"layers_", "_best_layer", "stack_", "network_", "_variables"} | _TRAINERS | _GENERATORS


def fitted_tree(kind: str, state: dict[str, Any], kernel: Any) -> Tree:
    """It takes csrbm's attributes out of `state`, and leaves the user's. `kernel` is an SVM's."""
    names = state.pop("feature_names_in_", None)
    tree = {"n_features": state.pop("n_features_in_"), "feature_names": names}
    if kind == "WorkingSetSVC":
        return tree | _svc(state, kernel)
    tree |= _take(state, history="history_")
    if kind == "RBMDensity":
        return tree | _density(state)
    tree |= _take(state, dtype="_dtype")
    if kind == "RBM":
        return tree | _rbm(state)
    tree |= _take(state, generator="_rng")
    if kind == "SOM":
        return tree | _take(state, prototypes="components_")
    if kind == "DeepClassifier":
        tree |= _take(state, classes="classes_", pretrained="estimator_", adam="_adam")
        network = state.pop("network_", None)  # without Adam's state, it is an earlier fit's
        return tree | {"network": None if tree["adam"] is None else network}
    return tree | _dbn(state) | (_dbm(state) if kind == "DBM" else {})


def _take(items: dict[str, Any], **new_and_old: str) -> Tree:
    return {new: items.pop(old) for new, old in new_and_old.items()}


def _with_units(old: Tree) -> Tree:
    """A layer or a stack. Release 0.1.0's had a flag in the place of units."""
    if "units" in old:
        return old | old["units"]
    if not isinstance(old["gaussian"], bool):
        raise ModelFileError("a layer's `gaussian` must be true or false")
    return old | {"units": "gaussian" if old["gaussian"] else "bernoulli"}


def _training(old: Tree) -> Tree:
    kept = ("visible_offset", "hidden_offset", "chains", "penalty_memory")
    return {
        **{name: old[name] for name in kept},
        **dict(zip(STEPS, old["steps"], strict=True)),
        "generator": old["rng"],
        # Release 0.1.0 had none of these.
        "n_updates": old.get("n_updates", 0),
        "cut_epoch": old.get("cut_epoch"),
        **{name: old[name] for name in ("squares", "ladder") if old.get(name)},
    }


def _rbm(state: dict[str, Any]) -> Tree:
    trainer = state.pop("_trainer")
    tree = _take(state, data_mean="data_mean_", gibbs_generator="_gibbs_rng")
    seed, best = state.pop("_validation_seed", None), state.pop("_best_layer", None)
    if seed is not None:
        tree["validation"] = {"seed": seed, "best_layer": best and _with_units(best)}
    return tree | {"layer": _with_units(trainer["layer"]), "training": _training(trainer)}


def _density(state: dict[str, Any]) -> Tree:
    tree = _take(state, rbm="rbm_", seed="_seed", n_rows="_n_rows", recipe="_fitted_recipe")
    variables, bracket = state.pop("_variables"), state.pop("_bracket")
    return tree | {
        "variables": {name: variables[name] for name in ("categories", "dtypes", "labels")},
        "log_partition": bracket and list(bracket),
        "r_hat": state.pop("_r_hat"),
    }


def _dbn(state: dict[str, Any]) -> Tree:
    trainer, layers = state.pop("_trainer"), state.pop("layers_")
    if trainer is not None:
        layers = [*layers, trainer["layer"]]
    if stopped := state.pop("_stopped", None):
        training = _training(stopped["trainer"])
        stopped = {"level": stopped["level"], "training": training, "generator": stopped["rng"]}
    return {
        "data_mean": state.pop("data_mean_"),
        "layers": [_with_units(layer) for layer in layers],
        "training": trainer and _training(trainer),
        "stopped": stopped,
    }


def _dbm(state: dict[str, Any]) -> Tree:
    stack, joint = state.pop("stack_", None), state.pop("_joint")
    return {
        "stack": stack and _with_units(stack),
        "joint": joint and joint | {"generator": joint["rng"]},
    }


def _svc(state: dict[str, Any], kernel: str) -> Tree:
    tree = _take(state, classes="classes_", gamma="_gamma", centre="_centre")
    tree |= _take(state, n_support="n_support_", support="support_")
    tree |= _take(state, support_vectors="support_vectors_", coefficients="_coefficients")
    n_classes = len(tree["n_support"])
    table = Node(state.pop("_intercepts"), "_intercepts").array(float, (n_classes, n_classes))
    return tree | {
        "kernel": state.pop("_kernel", kernel),
        "intercepts": table[np.triu_indices(n_classes, 1)],
        "n_iter": state.pop("n_iter_", None),
    }
