"""Boltzmann machines for the CPU, with scikit-learn's interface."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from csrbm.estimators.files import old_modules

__version__ = "0.5.0"

old_modules.register()

# Names load on first use, so that `csrbm --help` does not wait for Numba and scikit-learn.
_MODULES = {
    "RBM": "estimators.rbm",
    "RBMDensity": "tables.density.estimator",
    "RBMImputer": "tables.density.imputer",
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
    "plot_moments": "tables.density.moments",
    "compare": "tables.comparison.compare",
    "Comparison": "tables.comparison.compare",
    "Predictor": "tables.comparison.predictor",
}

if TYPE_CHECKING:  # the same names, for type checkers and editors
    from csrbm.core.measures import hoyer_sparseness as hoyer_sparseness
    from csrbm.core.training.distortion import Distortion as Distortion
    from csrbm.core.training.penalties import Competitive as Competitive
    from csrbm.core.training.penalties import CrossEntropy as CrossEntropy
    from csrbm.core.training.penalties import Penalty as Penalty
    from csrbm.core.training.penalties import Phase as Phase
    from csrbm.core.training.penalties import SparseGroup as SparseGroup
    from csrbm.core.training.penalties import SquaredError as SquaredError
    from csrbm.core.training.penalties import UniformInhibition as UniformInhibition
    from csrbm.estimators.checkpoint import fit_with_checkpoints as fit_with_checkpoints
    from csrbm.estimators.classifier import DeepClassifier as DeepClassifier
    from csrbm.estimators.deep import DBM as DBM
    from csrbm.estimators.deep import DBN as DBN
    from csrbm.estimators.likelihood import log_likelihood as log_likelihood
    from csrbm.estimators.likelihood import log_partition as log_partition
    from csrbm.estimators.rbm import RBM as RBM
    from csrbm.estimators.som import SOM as SOM
    from csrbm.estimators.storage import load as load
    from csrbm.estimators.svc import WorkingSetSVC as WorkingSetSVC
    from csrbm.plots.filters import plot_filters as plot_filters
    from csrbm.tables.comparison.compare import Comparison as Comparison
    from csrbm.tables.comparison.compare import compare as compare
    from csrbm.tables.comparison.predictor import Predictor as Predictor
    from csrbm.tables.density.estimator import RBMDensity as RBMDensity
    from csrbm.tables.density.imputer import RBMImputer as RBMImputer
    from csrbm.tables.density.moments import plot_moments as plot_moments
else:
    __all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'csrbm' has no attribute {name!r}")
    return getattr(import_module(f"csrbm.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*_MODULES, "__version__"]
