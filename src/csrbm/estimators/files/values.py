"""Estimators, their parameters and plain Python values as trees, and back."""

import inspect
import math
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.utils.metadata_routing import MetadataRequest

from csrbm.core.settings import Settings, is_built_in
from csrbm.estimators.files import parts
from csrbm.estimators.files.archive import ModelFileError
from csrbm.estimators.files.classes import Classes, built_in, reference_to
from csrbm.estimators.files.layouts import KINDS, kind_of, layout_of
from csrbm.estimators.files.node import Node
from csrbm.estimators.files.parts import Tree

# The parameters that some files are too old to have. They take their defaults.
_NEWER_PARAMETERS = {
    *("adversarial", "sample_visible", "visible_init", "max_updates", "n_jobs"),
    *("initial_spread", "winner", "class_weight", "optimizer"),
}
_NEWER_RBM_PARAMETERS = {
    *("schedule", "early_stopping", "validation_fraction", "n_iter_no_change"),
    *("n_temperatures", "n_chains", "n_categories"),
}


def _is_plain_key(key: Any) -> bool:
    """It can be part of an array's name, and cannot be taken for a tag."""
    return isinstance(key, str) and key.replace("_", "a").isalnum()


def mapping_tree(items: dict[Any, Any]) -> Tree:
    """Of a dict whose values are trees already, and whose keys are JSON's scalars."""
    if all(map(_is_plain_key, items)):
        return items
    return {"$pairs": [[key, item] for key, item in items.items()]}


def float_tree(value: float) -> Any:
    return value if math.isfinite(value) else {"$float": str(value)}


@dataclass
class Writer:
    # If set, an object of a class that no file may name leaves a mark, and the file will not open.
    marks_foreign_objects: bool = False
    classes: list[type] = field(default_factory=list)  # all that have been written

    def value(self, value: Any) -> Any:
        match value:
            case np.generic():
                return self.value(value.item())
            case float():
                return float_tree(value)
            case None | bool() | int() | str():
                return value
            case list():
                return [self.value(item) for item in value]
            case tuple():
                return {"$tuple": self.value(list(value))}
            case dict():
                return mapping_tree({self._key(k): self.value(item) for k, item in value.items()})
            case np.ndarray() if value.dtype == object:  # text labels
                return {"$objects": self.value(value.tolist())}
            case np.ndarray():
                return value
            case np.random.Generator():
                return {"$generator": parts.generator_tree(value)}
            case np.random.RandomState():
                return {"$random_state": parts.random_state_tree(value)}
            case FrozenEstimator():
                return {"$frozen": self.model(value.estimator)}
            case MetadataRequest():  # what `set_fit_request` and the like have chosen
                methods = vars(value).keys() - {"owner"}
                return {"$requests": {m: getattr(value, m).requests for m in sorted(methods)}}
            case Settings():
                parameters = {item.name: getattr(value, item.name) for item in fields(value)}
                return {"$settings": self._call(type(value), parameters)}
        if kind_of(type(value)):
            return {"$model": self.model(value)}
        if self.marks_foreign_objects and (is_dataclass(value) or isinstance(value, BaseEstimator)):
            return {"$foreign": type(value).__name__}
        raise TypeError(f"A {type(value).__name__} cannot go into a model file")

    def _key(self, key: Any) -> Any:
        plain = key.item() if isinstance(key, np.generic) else key
        if not (plain is None or isinstance(plain, str | int | float)):
            raise TypeError(f"A dict with the key {key!r} cannot go into a model file")
        return plain

    def _call(self, cls: type, parameters: dict[str, Any]) -> Tree:
        self.classes.append(cls)
        return {**reference_to(cls), "parameters": self.value(parameters)}

    def model(self, model: Any) -> Tree:
        if (kind := kind_of(type(model))) is None:
            raise TypeError(f"A {type(model).__name__} cannot go into a model file")
        layout, parameters = layout_of(kind), model.get_params(deep=False)
        others = sorted(vars(model).keys() - parameters.keys() - layout.attributes)
        return {
            "kind": kind,
            **self._call(type(model), parameters),
            "attributes": self.value({name: vars(model)[name] for name in others}),
            "fitted": layout.write(model, self) if hasattr(model, layout.fitted_if) else None,
        }


@dataclass
class Reader:
    classes: Classes

    def value(self, node: Node) -> Any:
        match node.value:
            case list():
                return [self.value(item) for item in node.items()]
            case {"$float": _}:
                return float(node["$float"].one_of(["nan", "inf", "-inf"]))
            case {"$tuple": _}:
                return tuple(self.value(item) for item in node["$tuple"].items())
            case {"$pairs": _}:
                return dict(self.value(node["$pairs"]))
            case {"$objects": _}:
                return np.array(self.value(node["$objects"]), dtype=object)
            case {"$generator": _}:
                return parts.read_generator(node["$generator"])
            case {"$random_state": _}:
                return parts.read_random_state(node["$random_state"])
            case {"$frozen": _}:
                return FrozenEstimator(self.model(node["$frozen"]))
            case {"$requests": methods}:
                request = MetadataRequest(owner="estimator")  # a name for its error messages
                for method, aliases in methods.items():
                    for name, alias in aliases.items():
                        getattr(request, method).add_request(param=name, alias=alias)
                return request
            case {"$settings": _}:
                return self._build(node["$settings"], Settings)
            case {"$model": _}:
                return self.model(node["$model"])
            case {"$foreign": name}:
                raise ModelFileError(f"{node.path} was a {name}, which a file cannot keep")
            case dict():
                return {key: self.value(item) for key, item in node.entries().items()}
        return node.value

    def _build(self, node: Node, root: Any) -> Any:
        module = None if node["module"].is_null else node["module"].text()
        cls = self.classes.find(node["class"].text(), module, root)
        stored = node["parameters"]
        if is_built_in(cls):
            missing = inspect.signature(cls).parameters.keys() - stored.entries().keys()
            if kind_of(cls) == "RBM":
                missing -= _NEWER_RBM_PARAMETERS
            stored.require(missing <= _NEWER_PARAMETERS, f"have {sorted(missing)}")
            if "sample_visible" in missing:  # release 0.1.0 always sampled
                return cls(**self.value(stored), sample_visible=True)
        return cls(**self.value(stored))

    def model(self, node: Node) -> Any:
        kind = node["kind"].one_of(KINDS)
        model, layout = self._build(node, built_in(kind)), layout_of(kind)
        for name, item in node["attributes"].entries().items():
            member = inspect.getattr_static(type(model), name, None)
            is_code = name.startswith("__") or hasattr(member, "__get__")
            item.require(not is_code and name not in layout.attributes, "not replace csrbm's own")
            vars(model)[name] = self.value(item)
        try:
            getattr(model, "check_parameters", model._validate_params)()
        except ValueError as error:
            raise ModelFileError(f"a parameter is wrong. {error}") from None
        if not node["fitted"].is_null:
            layout.read(model, node["fitted"], self)
        return model
