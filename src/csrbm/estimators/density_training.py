"""How an `RBMDensity` is fitted: trials that choose its weight decay, and then the final fit."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import gen_batches
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import validate_data

from csrbm.core.arrays import Array, Matrix
from csrbm.core.likelihood.assessment import Assessment
from csrbm.core.model.categories import Categorical
from csrbm.core.sampling.tempering import Ladder
from csrbm.core.training.coded_rows import CodedRows
from csrbm.core.training.penalties import Penalty
from csrbm.estimators import threads
from csrbm.estimators.base import NON_NEGATIVE, POSITIVE_COUNT, generator
from csrbm.estimators.rbm import RBM
from csrbm.estimators.variables import Variables
from csrbm.estimators.weights import WeightedEstimator, check_weights, hold_out

# The weight decays to try, times the number of rows: precisions of a Gaussian prior on a weight.
PRECISIONS = (0.1, 1.0, 10.0)
_EPOCH_UPDATES, _JUMP_UPDATES = 250, 25
_TRIAL_SHARE = 0.4  # of the final fit's updates
_MAX_SCORED_ROWS = 2000
_FILLING_STEPS = 5
_MAX_BRACKET, _MAX_R_HAT = 1.0, 1.2


class FittedDensity(WeightedEstimator):
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **WeightedEstimator._parameter_constraints,
        "n_components": [POSITIVE_COUNT, StrOptions({"auto"})],
        "penalty": [Penalty, None],
        "weight_decay": [NON_NEGATIVE, StrOptions({"auto"})],
        "max_updates": [POSITIVE_COUNT, StrOptions({"auto"})],
        "n_temperatures": [Interval(Integral, 2, None, closed="left")],
        "n_chains": [POSITIVE_COUNT],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "n_jobs": threads.N_JOBS,
    }
    n_components: int | str
    weight_decay: float | str
    max_updates: int | str
    validation_fraction: float
    batch_size: int

    def _table(self, X: Any, reset: bool) -> tuple[pd.DataFrame, np.dtype | None]:
        """X as a frame, and its dtype if it is an array."""
        if isinstance(X, pd.DataFrame):
            if X.empty:
                raise ValueError(f"X needs rows and columns, and has shape {X.shape}")
            return validate_data(self, X, reset=reset, skip_check_array=True), None
        # NumPy would turn the NaNs in a list of text into text.
        is_text = isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U"
        dtype = object if is_text else None
        X = validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite="allow-nan")
        return pd.DataFrame(X), X.dtype

    def _check_training_input(self, X: Any, y: Any, reset: bool) -> tuple[Matrix, Array | None]:
        self.check_parameters()
        table, dtype = self._table(X, reset)
        if reset:
            self._variables = Variables.of(table, dtype)
        else:
            self._check_resumable()
        codes, shares = self._variables.encode(table), check_weights(y, len(table))
        return codes, (np.ones(len(codes)) if shares is None else shares)

    def _restore_variables(self, stored: dict[str, Any]) -> None:
        """Here, so that other models' files need no pandas."""
        self._variables = Variables.from_plain_values(**stored)

    def _prepare_to_change(self) -> None:
        super()._prepare_to_change()
        self.rbm_._prepare_to_change()

    def _recipe(self) -> dict[str, Any]:
        """The parameters on which the result depends, and that can be compared."""
        ignored = ("verbose", "n_jobs", "random_state", "penalty")
        return {k: v for k, v in self.get_params(deep=False).items() if k not in ignored}

    def _check_resumable(self) -> None:
        for name, value in self._recipe().items():
            self._require_unchanged(name, value, self._fitted_recipe[name])

    def _start(self, X: Matrix, y: Array | None) -> None:
        assert y is not None
        if self.weight_decay == "auto" and np.count_nonzero(y) < 2:
            raise ValueError("Choosing weight_decay takes more than 1 sample. Give it a value.")
        self._seed = int(generator(self.random_state).integers(2**31))
        self._fitted_recipe, self._n_rows = self._recipe(), len(X)
        self._bracket: tuple[float, float] | None = None
        self._r_hat = 1.0
        self.history_: list[dict[str, Any]] = []
        self.rbm_ = self._new_rbm(self._split(X, y)[0])

    def _budget(self, is_trial: bool) -> int:
        if self.max_updates == "auto":
            n_updates = int(np.clip(10 * self._n_rows, 4000, 20_000))
        else:
            n_updates = int(self.max_updates)
        return math.ceil(_TRIAL_SHARE * n_updates) if is_trial else n_updates

    @property
    def _n_trials(self) -> int:
        return len(PRECISIONS) if self._fitted_recipe["weight_decay"] == "auto" else 0

    def _planned_epochs(self) -> int:
        trial, final = (math.ceil(self._budget(kind) / _EPOCH_UPDATES) for kind in (True, False))
        return self._n_trials * trial + final

    def _trial_scores(self) -> list[float]:
        return [r["validation_score"] for r in self.history_ if "validation_score" in r]

    @property
    def _is_trial(self) -> bool:
        return len(self._trial_scores()) < self._n_trials

    def _fresh_rng(self) -> np.random.Generator:
        """For what need not differ between trials or calls, and so has no state to save."""
        return np.random.default_rng(self._seed)

    def _split(self, codes: Array, shares: Array) -> tuple[CodedRows, Array]:
        """The rows of the present fit, and the weights of those that it holds out."""
        held_out = np.zeros_like(shares)
        if self._is_trial:
            fraction = min(self.validation_fraction, _MAX_SCORED_ROWS / np.count_nonzero(shares))
            shares, held_out = hold_out(shares, fraction, self._seed)
        return CodedRows(codes, shares, self._variables.units, self._variables.sizes), held_out

    def _new_rbm(self, data: CodedRows) -> RBM:
        """For the next trial, or for the final fit."""
        decay, budget = self.weight_decay, self._budget(self._is_trial)
        if decay == "auto":
            scores = self._trial_scores()
            precision = PRECISIONS[len(scores) if self._is_trial else int(np.argmax(scores))]
            decay = precision / data.effective_count
        size = (
            np.clip(len(data.sizes), 16, 100) if self.n_components == "auto" else self.n_components
        )
        shared = ("penalty", "learning_rate", "batch_size", "n_chains", "n_temperatures")
        rbm = RBM(
            int(size),
            **{name: getattr(self, name) for name in shared},
            weight_decay=float(decay),
            optimizer="adam",
            momentum=0.5,
            schedule="quadratic",  # its long tail lets the modes' shares settle
            centered=True,
            n_iter=0,
            max_updates=budget,
            visible=data.units.name,
            n_categories=list(data.sizes) if isinstance(data.units, Categorical) else None,
            random_state=self._seed,
        )
        rbm.fit(data.typical_states(self._fresh_rng()))  # no epoch runs: this sets the base rates
        return rbm.set_params(n_iter=math.ceil(budget / _EPOCH_UPDATES))

    def _epochs(self, X: Matrix, y: Array | None) -> Iterator[dict[str, Any]]:
        assert y is not None
        if len(X) != self._n_rows:
            raise ValueError(f"This fit began on {self._n_rows} rows, and X has {len(X)}")
        while self._bracket is None:
            rbm, is_trial, (data, held_out) = self.rbm_, self._is_trial, self._split(X, y)
            measures = self._train(data)
            stage = "trial" if is_trial else "final"
            record = self._record(stage=stage, weight_decay=rbm.weight_decay, **measures)
            if rbm.n_updates_ == self._budget(is_trial):
                assessment = Assessment(rbm.layer_, self._ladder, data, self._fresh_rng())
                if is_trial:
                    record["validation_score"] = assessment.held_out_score(held_out)
                    self.rbm_ = self._new_rbm(self._split(X, y)[0])
                else:
                    self._finish(assessment)
            yield record

    def _train(self, data: CodedRows) -> dict[str, float]:
        """One epoch of the present RBM."""
        rbm, trainer, budget = self.rbm_, self.rbm_._trainer, self._budget(self._is_trial)
        filling_steps = _FILLING_STEPS if (data.codes < 0).any() else 0
        rule = replace(rbm._rule(), last_update=budget, filling_steps=filling_steps)
        n_rows = min(_EPOCH_UPDATES, budget - rbm.n_updates_) * self.batch_size
        drawn, shortcuts = data.draw(n_rows, trainer.rng), data.shortcuts(self._fresh_rng())
        stretches = []
        for stretch in gen_batches(n_rows, _JUMP_UPDATES * self.batch_size):
            stretches.append(trainer.epoch(data.states(drawn[stretch]), rule))
            shortcuts.jump(rbm.layer_, self._ladder, trainer.rng)
        measures = {key: float(np.mean([s[key] for s in stretches])) for key in stretches[0]}
        rbm._record(**measures)
        return measures

    @property
    def _ladder(self) -> Ladder:
        assert self.rbm_._trainer.ladder is not None
        return self.rbm_._trainer.ladder

    def _finish(self, assessment: Assessment) -> None:
        low, high = assessment.log_partitions()
        self._r_hat, self._bracket = assessment.r_hat(), (low, high)
        if self._r_hat > _MAX_R_HAT:
            _warn(
                f"Its chains do not mix (R-hat is {self._r_hat:.2f}), so its samples may give the "
                "modes the wrong shares."
            )
        if abs(high - low) > _MAX_BRACKET:
            _warn(
                f"AIS and reverse AIS differ by {abs(high - low):.1f} nats, and so may its scores."
            )


def _warn(symptom: str) -> None:
    warnings.warn(
        f"This RBMDensity cannot be trusted. {symptom} Try more n_temperatures, a larger "
        "weight_decay or fewer n_components.",
        ConvergenceWarning,
        stacklevel=8,
    )
