"""What the RBM, the DBN and the DBM share: their learning parameters, features and samples."""

from dataclasses import dataclass, field, fields, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array, check_scalar
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.validation import check_is_fitted

from csrbm.core.arrays import Array, Matrix, map_rows
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import UNITS, Units
from csrbm.core.training.penalties import Penalty, overrides
from csrbm.core.training.settings import TrainingSettings
from csrbm.core.training.trainer import Trainer
from csrbm.estimators import auto, threads
from csrbm.estimators.base import (
    AUTO,
    COUNT,
    FRACTION,
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_COUNT,
    EpochEstimator,
)


@dataclass(eq=False, repr=False, kw_only=True)
class GenerativeModel(ClassNamePrefixFeaturesOutMixin, TransformerMixin, EpochEstimator):
    """Its fields are parameters of all three constructors. `RBM` documents them."""

    penalty: Penalty | None = None
    learning_rate: float | str = "auto"
    momentum: float = 0.9
    weight_decay: float = 0.0
    batch_size: int | str = "auto"
    n_iter: int | str = "auto"
    max_updates: int | None = None
    tol: float = 0.0
    gibbs_steps: int = 1
    sample_visible: bool | str = "auto"
    persistent: bool = False
    centered: bool | str = "auto"
    visible: str = "bernoulli"
    visible_init: str = "data"
    initial_spread: float = 0.01
    dropout: float = 0.0
    n_jobs: int | None = None
    verbose: int = 0
    random_state: Any = None

    if TYPE_CHECKING:  # fitted state, which must not become fields
        _choices: list[auto.Choices] = field(init=False)
        _gibbs_rng: np.random.Generator = field(init=False)

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **EpochEstimator._parameter_constraints,
        "penalty": [Penalty, None],
        "learning_rate": [POSITIVE, AUTO],
        "batch_size": [POSITIVE_COUNT, AUTO],
        "n_iter": [COUNT, AUTO],
        "momentum": [FRACTION],
        "gibbs_steps": [POSITIVE_COUNT],
        "sample_visible": ["boolean", AUTO],
        "persistent": ["boolean"],
        "centered": ["boolean", AUTO],
        "dropout": [FRACTION],
        "visible": [StrOptions(set(UNITS))],
        "visible_init": [StrOptions({"data", "zeros"})],
        "initial_spread": [NON_NEGATIVE],
        "tol": [NON_NEGATIVE],
        "max_updates": [COUNT, None],
        "n_jobs": threads.N_JOBS,
    }

    @property
    def _n_features_out(self) -> int:
        raise NotImplementedError

    @property
    def _units(self) -> Units:
        return UNITS[self.visible]

    def check_parameters(self) -> None:
        super().check_parameters()
        acts = overrides(self.penalty, "signal") or overrides(self.penalty, "gradient")
        if self.penalty is not None and not acts:
            name = type(self.penalty).__name__
            raise ValueError(f"The penalty {name} must define `signal`, `gradient` or both")

    @property
    def learning_rate_(self) -> Any:
        return self._by_layer("learning_rate")

    @property
    def batch_size_(self) -> Any:
        return self._by_layer("batch_size")

    @property
    def sample_visible_(self) -> Any:
        return self._by_layer("sample_visible")

    @property
    def centered_(self) -> Any:
        return self._by_layer("centered")

    def _by_layer(self, name: str) -> Any:
        return [getattr(self._in_force(level), name) for level in range(len(self._choices))]

    def _choose(self, X: Matrix, row_weights: Array | None, layer: Layer) -> auto.Choices:
        summary = auto.Summary.of(X, row_weights)
        return auto.choose(summary, len(layer.hidden_bias), layer.units, vars(self))

    def _in_force(self, level: int) -> auto.Choices:
        """The explicit parameters, and for the rest what was chosen when this layer started."""
        chosen = self._choices[level]
        if auto.keeps_chains(vars(self)):
            chosen = replace(chosen, sample_visible=True)
        given = {name: getattr(self, name) for name in vars(chosen)}
        return replace(chosen, **{name: value for name, value in given.items() if value != "auto"})

    def _training_settings(self, level: int = 0) -> TrainingSettings:
        """Each parameter that the trainer has a field for, the penalty among them."""
        params = self.get_params(deep=False) | vars(self._in_force(level))
        # NumPy's scalars would promote float32 arrays to float64.
        plain = {k: v.item() if isinstance(v, np.generic) else v for k, v in params.items()}
        return TrainingSettings(
            **{f.name: plain[f.name] for f in fields(TrainingSettings) if f.name in plain}
        )

    def _new_layer(
        self, data_mean: Array, n_hidden: int, units: Units, rng: np.random.Generator
    ) -> Layer:
        layer = Layer.random(data_mean, n_hidden, units, rng, self.initial_spread)
        if self.visible_init == "zeros":
            layer.visible_bias[:] = 0
        return layer

    def _records_of(self, level: int) -> list[dict[str, Any]]:
        return self.history_

    def _has_epochs_left(self, trainer: Trainer, level: int) -> bool:
        """Whether `n_iter` and `tol` let the layer at this level train on."""
        records, n_iter = self._records_of(level), self._in_force(level).n_iter
        if trainer.cut_epoch is not None:
            return len(records) <= n_iter
        is_under_tol = bool(records) and records[-1]["reconstruction_error"] < self.tol
        return len(records) < n_iter and not is_under_tol

    def _trains_on(self, trainer: Trainer, level: int = 0) -> bool:
        return trainer.may_update(self.max_updates) and self._has_epochs_left(trainer, level)

    def _reopen_cut_epoch(self, trainer: Trainer, n_rows: int) -> None:
        """An epoch that was cut short carries on, and replaces its record."""
        if trainer.cut_epoch is not None:
            if (n_before := len(trainer.cut_epoch.order)) != n_rows:
                raise ValueError(
                    f"max_updates stopped an epoch over {n_before} rows, and X has {n_rows}. "
                    "Resume with the same rows."
                )
            self.history_.pop()

    def _features(self, visible: Array) -> Array:
        raise NotImplementedError

    def _from_features(self, hidden: Array) -> Array:
        raise NotImplementedError

    def _generate(self, visible: Array, n_steps: int, rng: np.random.Generator) -> Array:
        """The visible means after `n_steps` Gibbs steps from `visible`."""
        raise NotImplementedError

    def transform(self, X: Any) -> Array:
        """The probabilities of the top hidden layer: (n_samples, its units)."""
        return self._map_rows(self._features, self._check_input(X), takes_csr=True)

    def inverse_transform(self, X: Any) -> Array:
        """The visible means under the top layer's probabilities: (n_samples, n_features)."""
        check_is_fitted(self)
        hidden = check_array(X, accept_sparse="csr", dtype=self._dtype)
        if hidden.shape[1] != self._n_features_out:
            raise ValueError(
                f"X has {hidden.shape[1]} columns, and the top layer {self._n_features_out} units"
            )
        return self._map_rows(self._from_features, hidden)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the mean squared error of `inverse_transform(transform(X))`. It needs no labels.

        An RBM with binary or categorical units gives the mean log pseudo-likelihood instead.
        """
        return float(self._row_scores(self._check_input(X)).mean(dtype=np.float64))

    def _row_scores(self, X: Matrix) -> Array:
        def errors(rows: Array) -> Array:
            return np.square(rows - self._from_features(self._features(rows))).mean(axis=1)

        return -self._map_rows(errors, X)

    def sample(
        self,
        n_samples: int = 1,
        *,
        n_steps: int = 1000,
        start: Any = None,
        means: bool = False,
        random_state: Any = None,
    ) -> Array:
        """Draw (n_samples, n_features) values, each row from a Gibbs chain of its own.

        Chains begin at the rows of `start` (reused in turn), or else at independent units with the
        data's means. `means=True` returns the last step's probabilities, which make smoother
        pictures. `random_state` defaults to the model's, and then each call with a `start` draws
        fresh noise, so that it can continue a chain. Sampling never disturbs training.
        """
        visible, rng = self._start_chains(n_samples, n_steps, start, random_state)
        with threads.in_kernels(self.n_jobs):
            result = self._generate(visible, n_steps, rng)
        return result if means else self._fitted_units.sample(result, rng)

    def _start_chains(
        self, n_samples: int, n_steps: int, start: Any, random_state: Any
    ) -> tuple[Array, np.random.Generator]:
        check_is_fitted(self)
        check_scalar(n_samples, "n_samples", (int, np.integer), min_val=1)
        check_scalar(n_steps, "n_steps", (int, np.integer), min_val=1)
        if start is None:
            rng = self._generator_for(random_state)
            return self._fitted_units.sample(np.tile(self.data_mean_, (n_samples, 1)), rng), rng
        rows = map_rows(np.asarray, self._check_input(start))
        return np.resize(rows, (n_samples, rows.shape[1])), self._fresh_noise(random_state)

    def _fresh_noise(self, random_state: Any) -> np.random.Generator:
        """A generator for chains that may be under way, which the same noise again would freeze."""
        if random_state is None and isinstance(self.random_state, Integral):
            return self._gibbs_rng
        return self._generator_for(random_state)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
