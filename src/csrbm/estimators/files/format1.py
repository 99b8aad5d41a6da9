"""The migration from format 1, which listed the attributes of release 0.1.0's objects.

It builds the tree that a file of format 2 would hold, so that one reader checks both.
"""

import os
import warnings
from dataclasses import dataclass, field
from typing import Any

from sklearn.base import BaseEstimator

from csrbm.core.arrays import Array
from csrbm.core.settings import Settings
from csrbm.estimators.files.archive import ModelFileError
from csrbm.estimators.files.classes import Classes, reference_to
from csrbm.estimators.files.layouts import kind_of
from csrbm.estimators.files.old_attributes import PARTS, fitted_tree
from csrbm.estimators.files.parts import Tree
from csrbm.estimators.files.values import float_tree, mapping_tree


@dataclass
class Migration:
    arrays: dict[str, Array]
    classes: Classes
    found: list[type] = field(default_factory=list)  # the classes that its names stand for

    def tree(self, content: Any) -> Tree:
        match content:
            case {"dict": {"model": model, "stamp": stamp, "observations": observations}}:
                checkpoint = {
                    "stamp": self._value(stamp),
                    "observations": self._value(observations),
                }
                return {**self._model(model), "checkpoint": checkpoint}
        return self._model(content)

    def _each(self, items: dict[str, Any]) -> Tree:
        return {key: self._value(item) for key, item in items.items()}

    def _value(self, node: Any) -> Any:
        match node:
            case list():
                return [self._value(item) for item in node]
            case float():
                return float_tree(node)
            case {"tuple": items}:
                return {"$tuple": self._value(items)}
            case {"dict": items}:
                return mapping_tree(self._each(items))
            case {"objects": items}:
                return {"$objects": self._value(items)}
            case {"array": name}:
                return self.arrays[name]
            case {"generator": _}:
                return {"$generator": self._generator(node)}
            case {"random_state": state}:
                legacy = self._value(state)
                return {"$random_state": {**legacy.pop("state"), **legacy}}
            case {"class": "FrozenEstimator", "params": {"estimator": inner}}:
                return {"$frozen": self._model(inner)}
            # Every estimator that can be a parameter has a seed and an epoch count.
            case {"params": {"n_iter": _, "random_state": _}} | {"state": {"n_features_in_": _}}:
                return {"$model": self._model(node)}
            case dict():
                return {"$settings": self._call(node, Settings)}
        return node

    def _call(self, node: Any, root: type) -> Tree:
        parameters = self._each(node["params"])
        self.found.append(cls := self.classes.find_by_name(node["class"], parameters, root))
        return {**reference_to(cls), "parameters": parameters}

    def _generator(self, node: Any) -> Tree:
        state = self._value(node["generator"])
        if state.pop("bit_generator") != "PCG64":
            raise ModelFileError("a generator must be a PCG64")
        return {**state.pop("state"), **state}

    def _model(self, node: Any) -> Tree:
        call = self._call(node, BaseEstimator)
        if (kind := kind_of(self.found[-1])) is None:
            raise ModelFileError(f"it needs the class {node['class']}, which is no csrbm estimator")
        state, fitted = {}, None
        for name, item in node["state"].items():
            if name == "feature_names_in_":
                state[name] = item["objects"]
            else:
                state[name] = self._part(item) if name in PARTS else self._value(item)
        if kind == "DeepClassifier" and "estimator_" in state:
            state["estimator_"] = state["estimator_"]["$model"]
        if "n_features_in_" in state:
            fitted = fitted_tree(kind, state, call["parameters"].get("kernel"))
        return {"kind": kind, **call, "attributes": state, "fitted": fitted}

    def _part(self, node: Any) -> Any:
        match node:
            case list():
                return [self._part(item) for item in node]
            case {"generator": _}:
                return self._generator(node)
            case {"params": fields}:
                return {name: self._part(item) for name, item in fields.items()}
        return self._value(node)


def warn_of_mismatch(model: Any, path: str | os.PathLike[str]) -> None:
    """Without a checksum, damage can look just like a call of `set_params` before `save`."""
    try:
        if hasattr(model, "history_"):
            model._check_resumable()
        chains = getattr(model, "h_samples_", None)
        if chains is not None and model.persistent:
            model._require_unchanged("batch_size", model.batch_size, len(chains))
    except ValueError as error:
        cause = str(error).partition(". ")[0]
        warnings.warn(f"{path} is damaged, or was saved after set_params: {cause}.", stacklevel=3)
