"""An RBM that models a distribution, with nothing to tune."""

import copy
import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import DensityMixin
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils import Tags, check_scalar, gen_batches
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from csrbm.core.arrays import Array, column_means
from csrbm.core.likelihood.assessment import Assessment
from csrbm.core.likelihood.completion import Completion, complete
from csrbm.core.model.categories import Categorical
from csrbm.core.model.layer import Layer
from csrbm.core.sampling.tempering import Ladder, tempered_rows
from csrbm.core.training.coded_rows import CodedRows
from csrbm.core.training.negative import Tempered
from csrbm.core.training.penalties import Penalty
from csrbm.core.training.trainer import Trainer
from csrbm.estimators import threads
from csrbm.estimators.base import (
    NON_NEGATIVE,
    POSITIVE_COUNT,
    EpochEstimator,
    TrainingSet,
    generator,
)
from csrbm.estimators.density.variables import Variables
from csrbm.estimators.rbm import RBM
from csrbm.estimators.weights import check_weights, hold_out

# The weight decays to try, times the number of rows: precisions of a Gaussian prior on a weight.
PRECISIONS = (0.1, 1.0, 10.0)
_EPOCH_UPDATES, _JUMP_UPDATES = 250, 25
_TRIAL_SHARE = 0.4  # of the final fit's updates
_MAX_SCORED_ROWS = 2000
_FILLING_STEPS = 5
_MAX_BRACKET, _MAX_R_HAT = 1.0, 1.2
_BURN_IN_DRAWS = 5


class RBMDensity(DensityMixin, EpochEstimator):
    """A distribution over rows of 0/1 or ±1 values, or of categories. NaN is a missing entry.

    It trains a centred RBM by parallel tempering, with Adam at a falling rate. Short trials on part
    of the rows choose the weight decay, and the final model then trains on all of them.

    Parameters
    ----------
    n_components : hidden units. "auto" is one for each column, from 16 to 100. Up to 25,
        likelihoods are exact.
    penalty : as for `RBM`.
    weight_decay : a number, or "auto" to choose one on held-out rows.
    max_updates : of the final fit. "auto" is ten for each row, from 4,000 to 20,000. Each of the
        three trials makes two fifths as many.
    learning_rate : at the first update. It falls to zero.
    batch_size : rows per update.
    n_temperatures, n_chains : the tempered chains, of which there are the product of the two.
    validation_fraction : the share of the rows that the trials hold out, up to 2,000 rows.
    n_jobs : threads. None is 1, and -1 is every core. The results do not depend on it.
    verbose : show a progress bar.
    random_state : a seed, a `RandomState` or None.

    Attributes
    ----------
    rbm_ : the `RBM`, over 0/1 columns if all variables have two values, and else over one-hot ones.
    categories_ : each column's values, in the order of those columns.
    weight_decay_ : the final fit's.
    log_partition_ : log Z, exact or by AIS.
    log_partition_bracket_ : its values by AIS and by reverse AIS, or twice the exact one.
    r_hat_ : Gelman and Rubin's statistic for the worst unit, over chains that start from the data
        and from noise. It is 1 if they mix. Above 1.2, `fit` warns.
    history_ : a dict for each 250 updates, with its `stage` and `weight_decay`. A trial's last one
        has its `validation_score`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **EpochEstimator._parameter_constraints,
        "n_components": [POSITIVE_COUNT, StrOptions({"auto"})],
        "penalty": [Penalty, None],
        "weight_decay": [NON_NEGATIVE, StrOptions({"auto"})],
        "max_updates": [POSITIVE_COUNT, StrOptions({"auto"})],
        "n_temperatures": [Interval(Integral, 2, None, closed="left")],
        "n_chains": [POSITIVE_COUNT],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "n_jobs": threads.N_JOBS,
    }

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        penalty: Penalty | None = None,
        weight_decay: float | str = "auto",
        max_updates: int | str = "auto",
        learning_rate: float = 0.015,
        batch_size: int = 200,
        n_temperatures: int = 12,
        n_chains: int = 30,
        validation_fraction: float = 0.2,
        n_jobs: int | None = None,
        verbose: int = 0,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.penalty = penalty
        self.weight_decay = weight_decay
        self.max_updates = max_updates
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_temperatures = n_temperatures
        self.n_chains = n_chains
        self.validation_fraction = validation_fraction
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train from scratch. Batches draw each row in proportion to its `sample_weight`."""
        for _ in self.fit_epochs(X, y, sample_weight=sample_weight):
            pass
        return self

    def fit_epochs(
        self, X: Any, y: Any = None, resume: bool = False, sample_weight: Any = None
    ) -> Iterator[dict[str, Any]]:
        """`fit` as an iterator, which yields each epoch's record.

        With `resume`, an interrupted model carries on where it stopped.
        """
        return self._fit_epochs(TrainingSet(X, weights=sample_weight), resume)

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

    def _check_training_set(self, given: TrainingSet, reset: bool) -> TrainingSet:
        self.check_parameters()
        table, dtype = self._table(given.X, reset)
        if reset:
            self._variables = Variables.of(table, dtype)
        else:
            self._check_resumable()
        codes, shares = self._variables.encode(table), check_weights(given.weights, len(table))
        return TrainingSet(codes, weights=np.ones(len(codes)) if shares is None else shares)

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

    def _start(self, rows: TrainingSet) -> None:
        if self.weight_decay == "auto" and np.count_nonzero(rows.weights) < 2:
            raise ValueError("Choosing weight_decay takes more than 1 sample. Give it a value.")
        self._seed = int(generator(self.random_state).integers(2**31))
        self._fitted_recipe, self._n_rows = self._recipe(), len(rows.X)
        self._bracket: tuple[float, float] | None = None
        self._r_hat = 1.0
        self.history_: list[dict[str, Any]] = []
        self.rbm_ = self._new_rbm(self._split(rows)[0])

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

    def _split(self, rows: TrainingSet) -> tuple[CodedRows, Array]:
        """The rows of the present fit, and the weights of those that it holds out."""
        shares, held_out = rows.weights, np.zeros_like(rows.weights)
        if self._is_trial:
            fraction = min(self.validation_fraction, _MAX_SCORED_ROWS / np.count_nonzero(shares))
            shares, held_out = hold_out(shares, fraction, self._seed)
        return CodedRows(rows.X, shares, self._variables.units, self._variables.sizes), held_out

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
            n_iter=math.ceil(budget / _EPOCH_UPDATES),
            max_updates=budget,
            visible=data.units.name,
            n_categories=list(data.sizes) if isinstance(data.units, Categorical) else None,
            random_state=self._seed,
        )
        base_rates, rng = (
            column_means(data.typical_states(self._fresh_rng())),
            generator(self._seed),
        )
        layer = Layer.random(base_rates, int(size), data.units, rng)
        rbm._take_on(Trainer.start(layer, base_rates, rng), base_rates)
        return rbm

    def _epochs(self, rows: TrainingSet) -> Iterator[dict[str, Any]]:
        if len(rows.X) != self._n_rows:
            raise ValueError(f"This fit began on {self._n_rows} rows, and X has {len(rows.X)}")
        while self._bracket is None:
            rbm, is_trial, (data, held_out) = self.rbm_, self._is_trial, self._split(rows)
            measures = self._train(data)
            stage = "trial" if is_trial else "final"
            record = self._record(stage=stage, weight_decay=rbm.weight_decay, **measures)
            if rbm.n_updates_ == self._budget(is_trial):
                assessment = Assessment(rbm.layer_, self._ladder, data, self._fresh_rng())
                if is_trial:
                    record["validation_score"] = assessment.held_out_score(held_out)
                    self.rbm_ = self._new_rbm(self._split(rows)[0])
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
        return self.rbm_._trainer.negative_phases[Tempered].ladder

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

    def _check_finished(self) -> None:
        check_is_fitted(self)
        if self._bracket is None:
            raise NotFittedError("This fit was interrupted. Finish it: fit_epochs(X, resume=True)")

    @property
    def categories_(self) -> list[list[Any]]:
        return self._variables.categories

    @property
    def weight_decay_(self) -> float:
        return self.rbm_.weight_decay

    @property
    def log_partition_bracket_(self) -> tuple[float, float]:
        self._check_finished()
        assert self._bracket is not None
        return self._bracket

    @property
    def log_partition_(self) -> float:
        return self.log_partition_bracket_[0]

    @property
    def r_hat_(self) -> float:
        self._check_finished()
        return self._r_hat

    def encode(self, X: Any) -> Array:
        """X as `rbm_` takes it, but with NaN where an entry is missing."""
        check_is_fitted(self)
        codes = self._variables.encode(self._table(X, reset=False)[0])
        return self._variables.units.from_codes(codes, "float32")

    def _complete(self, X: Any) -> tuple[pd.DataFrame, np.dtype | None, Completion]:
        self._check_finished()
        table, dtype = self._table(X, reset=False)
        codes, rng = self._variables.encode(table), self._fresh_rng()
        with threads.in_kernels(self.n_jobs):
            return table, dtype, complete(self.rbm_.layer_, codes, self._ladder.base_bias, rng)

    def score_samples(self, X: Any) -> Array:
        """Each row's log-likelihood, in nats. For a row with gaps, that of its other entries."""
        return self._complete(X)[2].log_mass - self.log_partition_

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def score_bracket(self, X: Any) -> tuple[float, float]:
        """`score` under the two estimates of log Z, the lower first."""
        score, (forward, reverse) = self.score(X), self.log_partition_bracket_
        other = score + (forward - reverse)
        return min(score, other), max(score, other)

    def sample(self, n_samples: int = 1, *, n_steps: int = 50, random_state: Any = None) -> Any:
        """Draw rows, in the form of the training data.

        Copies of training's tempered chains each give a row every `n_steps` steps, so rows are
        not quite independent. `random_state` defaults to the model's.
        """
        self._check_finished()
        check_scalar(n_samples, "n_samples", (int, np.integer), min_val=1)
        check_scalar(n_steps, "n_steps", (int, np.integer), min_val=1)
        rng = self._generator_for(random_state)
        ladder, layer = copy.copy(self._ladder), self.rbm_.layer_
        n_draws = _BURN_IN_DRAWS + math.ceil(n_samples / ladder.visible.shape[1])
        units = self._variables.units
        with threads.in_kernels(self.n_jobs):
            draws = [
                units.codes(tempered_rows(layer, ladder, n_steps, rng)) for _ in range(n_draws)
            ]
        return self._variables.decode(rng.permutation(np.concatenate(draws)[-n_samples:]))

    def impute(self, X: Any, *, probabilities: bool = False) -> Any:
        """A copy of X with each missing entry's likeliest value, given the rest of its row.

        With `probabilities`, 0/1 and ±1 data give each entry's probability of being 1. Other data
        gives a frame with a column for each pair of a column and a category.
        """
        table, dtype, (_, means) = self._complete(X)
        if probabilities:
            chances = self._variables.chances(means, table)
            return chances if dtype is None or chances.shape != table.shape else chances.to_numpy()
        filled = self._variables.fill(table, self._variables.units.codes(means))
        return filled if dtype is None else filled.to_numpy().astype(dtype)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags


def _warn(symptom: str) -> None:
    warnings.warn(
        f"This RBMDensity cannot be trusted. {symptom} Try more n_temperatures, a larger "
        "weight_decay or fewer n_components.",
        ConvergenceWarning,
        stacklevel=8,
    )
