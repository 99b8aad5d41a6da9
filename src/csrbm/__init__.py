"""Boltzmann machines for the CPU, with scikit-learn's interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from csrbm.estimators.files import old_modules

__version__ = "0.3.0"

old_modules.register()

if TYPE_CHECKING:
    from csrbm.comparison.compare import Comparison, compare
    from csrbm.comparison.predictor import Predictor
    from csrbm.core.measures import hoyer_sparseness
    from csrbm.core.training.distortion import Distortion
    from csrbm.core.training.penalties import (
        Competitive,
        CrossEntropy,
        Penalty,
        Phase,
        SparseGroup,
        SquaredError,
        UniformInhibition,
    )
    from csrbm.estimators.checkpoint import fit_with_checkpoints
    from csrbm.estimators.classifier import DeepClassifier
    from csrbm.estimators.deep import DBM, DBN
    from csrbm.estimators.density import RBMDensity, RBMImputer
    from csrbm.estimators.likelihood import log_likelihood, log_partition
    from csrbm.estimators.rbm import RBM
    from csrbm.estimators.som import SOM
    from csrbm.estimators.storage import load
    from csrbm.estimators.svc import WorkingSetSVC
    from csrbm.plots.filters import plot_filters
    from csrbm.plots.moments import plot_moments

# Names load on first use, so that `csrbm --help` does not wait for Numba and scikit-learn.
_MODULES = {
    "RBM": "estimators.rbm",
    "RBMDensity": "estimators.density.estimator",
    "RBMImputer": "estimators.density.imputer",
    "DBM": "estimators.deep",
    "DBN": "estimators.deep",
    "SOM": "estimators.som",
    "DeepClassifier": "estimators.classifier",
    "WorkingSetSVC": "estimators.svc",
    "Competitive": "core.training.penalties",
    "CrossEntropy": "core.training.penalties",
    "SparseGroup": "core.training.penalties",
    "SquaredError": "core.training.penalties",
    "UniformInhibition": "core.training.penalties",
    "Penalty": "core.training.penalties",
    "Phase": "core.training.penalties",
    "Distortion": "core.training.distortion",
    "fit_with_checkpoints": "estimators.checkpoint",
    "load": "estimators.storage",
    "log_likelihood": "estimators.likelihood",
    "log_partition": "estimators.likelihood",
    "hoyer_sparseness": "core.measures",
    "plot_filters": "plots.filters",
    "plot_moments": "plots.moments",
    "compare": "comparison.compare",
    "Comparison": "comparison.compare",
    "Predictor": "comparison.predictor",
}

__all__ = [
    "DBM",
    "DBN",
    "RBM",
    "SOM",
    "Comparison",
    "Competitive",
    "CrossEntropy",
    "DeepClassifier",
    "Distortion",
    "Penalty",
    "Phase",
    "Predictor",
    "RBMDensity",
    "RBMImputer",
    "SparseGroup",
    "SquaredError",
    "UniformInhibition",
    "WorkingSetSVC",
    "compare",
    "fit_with_checkpoints",
    "hoyer_sparseness",
    "load",
    "log_likelihood",
    "log_partition",
    "plot_filters",
    "plot_moments",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'csrbm' has no attribute {name!r}")
    return getattr(import_module(f"csrbm.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
