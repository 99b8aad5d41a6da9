"""How an `RBM`'s parameters become epochs of training."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import gen_batches
from sklearn.utils._param_validation import Interval, StrOptions

from csrbm.core.arrays import Array, Matrix, column_means, dense_rows
from csrbm.core.model.categories import Categorical
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import UNITS, Units
from csrbm.core.training.cd import Trainer
from csrbm.core.training.rule import SCHEDULES, Rule
from csrbm.estimators import threads
from csrbm.estimators.base import FRACTION, POSITIVE_COUNT, generator, split
from csrbm.estimators.generative import GenerativeModel
from csrbm.estimators.weights import WeightedEstimator, check_weights, hold_out


class TrainedLayer(WeightedEstimator, GenerativeModel):
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **GenerativeModel._parameter_constraints,
        "n_components": [POSITIVE_COUNT],
        "corruption": [FRACTION],
        "visible": [StrOptions({*UNITS, Categorical.name})],
        "optimizer": [StrOptions({"sgd", "adam"})],
        "schedule": [StrOptions(set(SCHEDULES))],
        "early_stopping": ["boolean"],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "n_iter_no_change": [POSITIVE_COUNT],
        "n_temperatures": [POSITIVE_COUNT],
        "n_chains": [POSITIVE_COUNT, None],
        "n_categories": [POSITIVE_COUNT, "array-like", None],
    }
    n_components: int
    batch_size: int
    dropout: float
    sample_visible: bool
    # The defaults also serve models that were pickled before these existed.
    optimizer: str = "sgd"
    schedule: str = "constant"
    early_stopping: bool = False
    validation_fraction: float = 0.1
    n_iter_no_change: int = 10
    n_temperatures: int = 1
    n_chains: int | None = None
    n_categories: int | Sequence[int] | None = None
    _validation_seed: int | None = None
    _best_layer: Layer | None = None

    @property
    def n_updates_(self) -> int:
        return self._trainer.n_updates

    @property
    def layer_(self) -> Layer:
        """The parameters, as the core's functions take them."""
        return self._trainer.layer

    @property
    def _n_features_out(self) -> int:
        return len(self.layer_.hidden_bias)

    @property
    def _fitted_units(self) -> Units:
        return self.layer_.units

    @property
    def _units(self) -> Units:
        if self.visible != Categorical.name:
            return UNITS[self.visible]
        sizes = np.asarray(self.n_categories)
        if not sizes.ndim:
            sizes = np.full(max(self.n_features_in_ // sizes, 1), sizes)
        return Categorical(tuple(sizes.tolist()))

    def check_parameters(self) -> None:
        super().check_parameters()
        if self.visible == Categorical.name:
            sizes = np.asarray(self.n_categories)
            if sizes.dtype.kind not in "iu" or sizes.ndim > 1 or sizes.min() < 1:
                raise ValueError(
                    "Categorical units need n_categories: a positive integer, or one for each "
                    f"variable. It is {self.n_categories!r}."
                )
        elif self.n_categories is not None:
            raise ValueError('n_categories needs visible="categorical"')
        if self.n_temperatures > 1 and (self.dropout or not self.sample_visible):
            raise ValueError("Tempering needs dropout=0 and sample_visible=True")

    def _check_resumable(self) -> None:
        super()._check_resumable()
        self._require_unchanged("n_components", self.n_components, self._n_features_out)
        self._require_unchanged("n_categories", self._units, self._fitted_units)
        if self.n_updates_:
            trained_by = "sgd" if self._trainer.squares is None else "adam"
            self._require_unchanged("optimizer", self.optimizer, trained_by)
        has_held_out = self._validation_seed is not None
        self._require_unchanged("early_stopping", bool(self.early_stopping), has_held_out)

    def _validate(self, X: Any, reset: bool) -> Matrix:
        X = super()._validate(X, reset)
        if isinstance(units := self._units if reset else self._fitted_units, Categorical):
            for chunk in gen_batches(X.shape[0], 1000):
                units.check_states(dense_rows(X, chunk))
        return X

    def _check_training_input(self, X: Any, y: Any, reset: bool) -> tuple[Matrix, Array | None]:
        X, _ = super()._check_training_input(X, None, reset)
        return X, check_weights(y, X.shape[0])

    def _rule(self) -> Rule:
        rule = replace(super()._rule(), n_persistent=self.n_chains)
        return replace(rule, persistent=False) if self.n_temperatures > 1 else rule

    def _split(self, n_rows: int, shares: Array | None) -> tuple[Array | None, Array | None]:
        """The rows' weights in training, and in validation."""
        if self._validation_seed is None:
            return shares, None
        shares = np.ones(n_rows) if shares is None else shares
        return hold_out(shares, self.validation_fraction, self._validation_seed)

    def _start(self, X: Matrix, y: Array | None) -> None:
        rng = generator(self.random_state)
        self._validation_seed = int(rng.integers(2**32)) if self.early_stopping else None
        self._best_layer = None
        self.data_mean_ = column_means(X, self._split(X.shape[0], y)[0])
        layer = self._new_layer(self.data_mean_, self.n_components, self._units, rng)
        self._gibbs_rng = split(rng)
        self._trainer = Trainer.start(layer, self.data_mean_, rng)
        self.history_: list[dict[str, Any]] = []

    def _epochs(self, X: Matrix, y: Array | None) -> Iterator[dict[str, Any]]:
        shares, held_out = self._split(X.shape[0], y)
        n_rows = X.shape[0] if shares is None else int(np.count_nonzero(shares))
        while self._trains_on(self._trainer, self.history_) and not self._has_stalled():
            rule = self._rule()
            self._reopen_cut_epoch(self._trainer, n_rows)
            if self.schedule != "constant":
                planned = self.n_iter * math.ceil(n_rows / self.batch_size)
                rule = replace(rule, last_update=int(min(planned, self.max_updates or planned)))
            record = self._record(**self._trainer.epoch(X, rule, self.max_updates, shares))
            if held_out is not None:
                rows = np.flatnonzero(held_out)
                scores = self._row_scores(X[rows])
                record["validation_score"] = float(np.average(scores, weights=held_out[rows]))
                if self._epochs_since_best() == 0:
                    self._best_layer = copy.deepcopy(self.layer_)
            yield record
        if self._best_layer is not None:
            self._trainer.layer = copy.deepcopy(self._best_layer)

    def _row_scores(self, X: Matrix) -> Array:
        if isinstance(self._fitted_units, Categorical):
            return self._map_rows(self.layer_.categorical_pseudo_likelihood, X)
        if self._fitted_units.is_binary:
            return self._map_rows(self.layer_.pseudo_likelihood, X, takes_csr=True)
        return super()._row_scores(X)

    def _epochs_since_best(self) -> int:
        scores = [record["validation_score"] for record in self.history_]
        return len(scores) - 1 - int(np.argmax(scores))

    def _has_stalled(self) -> bool:
        return self._best_layer is not None and self._epochs_since_best() >= self.n_iter_no_change

    def partial_fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Run one epoch over X, in mini-batches, from the model's present state.

        `n_iter`, `max_updates` and `tol` limit `fit` only.
        """
        if self.early_stopping or self.schedule != "constant":
            raise ValueError(
                'partial_fit cannot know the end of training: it needs schedule="constant" and '
                "early_stopping=False"
            )
        is_first = not self.__sklearn_is_fitted__()
        with self._undone_on_error(in_place=not is_first):
            X, shares = self._check_training_input(X, sample_weight, reset=is_first)
            if is_first:
                self._start(X, shares)
            self._trainer.cut_epoch = None  # its order belongs to other rows
            with threads.in_kernels(self.n_jobs):
                self._record(**self._trainer.epoch(X, self._rule(), shares=shares))
        return self
