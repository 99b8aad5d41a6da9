"""What a pickled estimator holds: its parameters, and the `fitted` part of its model file."""

import inspect
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from csrbm.core.arrays import Array
from csrbm.estimators.files import parts
from csrbm.estimators.files.archive import FORMAT_VERSION, ModelFileError
from csrbm.estimators.files.layouts import kind_of, layout_of
from csrbm.estimators.files.node import Node
from csrbm.estimators.files.old_attributes import PARTS, fitted_tree
from csrbm.estimators.files.old_modules import OldObject

_FITTED = "$fitted"  # which can be no attribute's name


class _Unchecked(Node):
    """A pickle is trusted, and must give back whatever state its model was in."""

    def require(self, holds: Any, expected: str) -> None:
        pass

    def array(self, *_: Any, **__: Any) -> Array:
        return self.value


class _Writer:
    """Pickle itself takes care of values and of inner models."""

    def value(self, value: Any) -> Any:
        return value

    model = value


class _Reader:
    def value(self, node: Node) -> Any:
        return node.value

    model = value


def _kind(model: Any) -> str:
    kind = kind_of(type(model))
    assert kind is not None
    return kind


def state_of(model: Any) -> dict[str, Any]:
    layout = layout_of(_kind(model))
    state = {name: item for name, item in vars(model).items() if name not in layout.attributes}
    if hasattr(model, layout.fitted_if):
        state[_FITTED] = {"format_version": FORMAT_VERSION, **layout.write(model, _Writer())}
    return state


def restore(model: Any, state: dict[str, Any]) -> None:
    kind = _kind(model)
    state = _migrated(kind, state) if _is_old(kind, state) else dict(state)
    fitted = state.pop(_FITTED, None)
    # A parameter that is newer than the pickle takes its default.
    ours = next(cls for cls in reversed(type(model).__mro__) if cls.__name__ == kind)
    defaults = {name: p.default for name, p in inspect.signature(ours).parameters.items()}
    if "sample_visible" in defaults:  # release 0.1.0 always sampled
        defaults["sample_visible"] = True
    vars(model).update(defaults | state)
    if fitted is not None:
        if fitted["format_version"] > FORMAT_VERSION:
            raise ModelFileError(f"This {kind} was pickled by a newer release; upgrade csrbm")
        layout_of(kind).read(model, _Unchecked(fitted), _Reader())


def _is_old(kind: str, state: dict[str, Any]) -> bool:
    """Releases 0.1.0 and 0.2.0 pickled a fitted estimator's attributes as they were.

    So may a subclass's own `__getstate__`, but with today's objects, which need no migration.
    """
    held = [*map(state.get, PARTS), *state.get("layers_", [])]
    return layout_of(kind).fitted_if in state and not any(map(is_dataclass, held))


def _migrated(kind: str, old: dict[str, Any]) -> dict[str, Any]:
    state = {name: _part(item) if name in PARTS else item for name, item in old.items()}
    if "feature_names_in_" in state:
        state["feature_names_in_"] = list(state["feature_names_in_"])
    fitted = fitted_tree(kind, state, state.get("kernel"))
    return state | {_FITTED: {"format_version": 2, **fitted}}


def _part(value: Any) -> Any:
    match value:
        case list():
            return [_part(item) for item in value]
        case np.random.Generator():
            return parts.generator_tree(value)
        case OldObject(kind="Bernoulli" | "Gaussian"):
            return {"units": value.kind.lower()}
        case OldObject(kind="Categorical"):
            return {"units": "categorical", "sizes": list(vars(value)["sizes"])}
        case OldObject():
            return {name: _part(item) for name, item in vars(value).items()}
    return value
