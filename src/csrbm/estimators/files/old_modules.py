"""The modules that the pickles of earlier releases name, and that have since moved or gone.

Pickle looks for them in `sys.modules`, so importing csrbm puts stand-ins there. When a public
class moves, add its old module to `_MODULES`.
"""

import sys
from functools import cache, partial
from importlib import import_module
from types import ModuleType

# Each module's classes. A public one is today's, and any other becomes an `OldObject`.
_MODULES = {
    "csrbm.core.categories": ["Categorical"],
    "csrbm.core.cd": ["Epoch", "StoppedLayer", "Trainer"],
    "csrbm.core.distortion": ["Distortion"],
    "csrbm.core.joint": ["JointTrainer"],
    "csrbm.core.layer": ["Layer"],
    "csrbm.core.network": ["Adam", "Network"],
    "csrbm.core.penalties": [
        "Competitive",
        "CrossEntropy",
        "Penalty",
        "Phase",
        "SparseGroup",
        "SquaredError",
    ],
    "csrbm.core.stack": ["Stack"],
    "csrbm.core.tempering": ["Ladder"],
    "csrbm.core.units": ["Bernoulli", "Gaussian"],
    "csrbm.comparison.compare": ["Comparison"],
    "csrbm.comparison.predictor": ["Predictor"],
    "csrbm.comparison.stages": ["Classifier", "Features", "RowwiseNMF", "Scaling"],
    "csrbm.estimators.density": ["RBMDensity"],
    "csrbm.estimators.density.estimator": ["RBMDensity"],
    "csrbm.estimators.density.imputer": ["RBMImputer"],
    "csrbm.estimators.variables": ["Variables"],
    "csrbm.study.comparison": ["Comparison"],
}
# Private classes that have only moved, and their modules today.
_MOVED = {"csrbm.comparison.stages": "csrbm.tables.comparison.stages"}


class OldObject:
    """The fields of an instance of a private class, whose name is `kind`."""

    kind: str


@cache
def _find(module: str, name: str) -> type:
    if name not in _MODULES[module]:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    if module in _MOVED:
        return getattr(import_module(_MOVED[module]), name)
    package = import_module("csrbm")
    if name in package.__all__:
        return getattr(package, name)
    return type(name, (OldObject,), {"kind": name, "__module__": module})


def register() -> None:
    for name in _MODULES:
        sys.modules[name] = module = ModuleType(name)
        vars(module)["__getattr__"] = partial(_find, name)
