"""The stages of a fit: trials that choose its prior and its length, and then the final model."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from csrbm.core.model.categories import Categorical
from csrbm.core.model.layer import Layer
from csrbm.core.training.coded_rows import CodedRows
from csrbm.core.training.trainer import Trainer
from csrbm.estimators.base import generator
from csrbm.estimators.rbm import RBM
from csrbm.tables.density.variables import Variables


class Prior(NamedTuple):
    precision: float  # near zero. It is the weight decay times the number of rows.
    scale: float | None = None  # of Cauchy's prior, which lets a few weights grow. Else Gauss's.


WEAK, MEDIUM, STRONG, CAUCHY = Prior(0.1), Prior(1.0), Prior(10.0), Prior(2 / 0.2**2, 0.2)
EPOCH_UPDATES = 250
# The fewest and the most. Numbers are learnt sooner, through their smooth prior.
_UPDATES, _UPDATES_WITH_NUMBERS = (4000, 20_000), (3000, 8000)
_RATE, _RATE_WITH_NUMBERS = 0.015, 0.03
_TRIAL_FRACTION = 0.4  # of those updates
_FIRST_TRIAL_FRACTION, _MAX_DOUBLINGS = 0.04, 3
_MIN_GAIN = 0.03  # nats per column, which a doubling must bring
_CLEAR_WIN = 10  # nats, summed over the held-out rows
_FINAL_FACTOR = 5  # times the length of the last trial
_MAX_SCORED_ROWS = 2000
_UNITS_PER_NUMBER = 4


@dataclass
class Plan:
    """What comes after the epochs in `history`."""

    parameters: dict[str, Any]  # the estimator's
    variables: Variables
    n_rows: int
    seed: int
    history: list[dict[str, Any]]

    @property
    def priors(self) -> tuple[Prior, ...]:
        """Each trial has one."""
        if self.parameters["weight_decay"] != "auto":
            return ()
        if self.history and "prior" not in self.history[0]:  # release 0.2.0 began this fit
            return WEAK, MEDIUM, STRONG
        if self.variables.bins:  # whose smooth prior holds the weights back already
            return WEAK, MEDIUM, CAUCHY
        return WEAK, MEDIUM, STRONG, CAUCHY

    @property
    def scores(self) -> list[float]:
        return [epoch["validation_score"] for epoch in self.history if "validation_score" in epoch]

    @property
    def is_trial(self) -> bool:
        return len(self.scores) < len(self.priors)

    @property
    def best_trial(self) -> int:
        return int(np.argmax(self.scores))

    @property
    def prior(self) -> Prior | None:
        """There is none if the user has set the weight decay."""
        if not self.priors:
            return None
        return self.priors[len(self.scores) if self.is_trial else self.best_trial]

    @property
    def max_updates(self) -> int:
        if self.parameters["max_updates"] != "auto":
            return int(self.parameters["max_updates"])
        fewest, most = _UPDATES_WITH_NUMBERS if self.variables.bins else _UPDATES
        return int(np.clip(10 * self.n_rows, fewest, most))

    @property
    def lengths(self) -> list[int]:
        """Lists the number of updates of each trial, and then of the final fit."""
        trial = math.ceil(_TRIAL_FRACTION * self.max_updates)
        return [trial] * len(self.priors) + [self.max_updates]

    @property
    def n_updates(self) -> int:
        return self.lengths[len(self.scores)]

    @property
    def n_epochs(self) -> int:
        return sum(math.ceil(length / EPOCH_UPDATES) for length in self.lengths)

    def split(self, data: CodedRows) -> tuple[CodedRows, CodedRows | None]:
        """Returns the rows to train on, and those that score a trial."""
        if not self.is_trial:
            return data, None
        fraction = min(self.parameters["validation_fraction"], _MAX_SCORED_ROWS / data.total)
        return data.split(fraction, np.random.default_rng(self.seed))

    def new_rbm(self, data: CodedRows) -> RBM:
        data = self.split(data)[0]
        decay, size = self.parameters["weight_decay"], self.parameters["n_components"]
        if self.prior:
            decay = self.prior.precision / data.total
        if size == "auto":
            extra = (_UNITS_PER_NUMBER - 1) * len(self.variables.bins)
            size = np.clip(len(data.sizes) + extra, 16, 200)
        rate = self.parameters["learning_rate"]
        if rate == "auto":
            rate = _RATE_WITH_NUMBERS if self.variables.bins else _RATE
        shared = ("penalty", "batch_size", "n_chains", "n_temperatures")
        rbm = RBM(
            int(size),
            **{name: self.parameters[name] for name in shared},
            learning_rate=rate,
            weight_decay=float(decay),
            optimizer="adam",
            momentum=0.5,
            schedule="quadratic",  # its long tail lets the modes' weights converge
            sample_visible=True,
            centered=True,
            n_iter=math.ceil(self.n_updates / EPOCH_UPDATES),
            max_updates=self.n_updates,
            visible=data.units.name,
            n_categories=list(data.sizes) if isinstance(data.units, Categorical) else None,
            random_state=self.seed,
        )
        rng = generator(self.seed)
        layer = Layer.random(data.base_rates, int(size), data.units, rng)
        rbm._take_on(Trainer.start(layer, data.base_rates, rng), data.base_rates.copy())
        return rbm


class DoublingPlan(Plan):
    """Trials double in length while that pays, and the last is repeated with other priors."""

    @property
    def _n_doublings(self) -> int:
        """Doubling stops once a trial gains too little. Until then, this is the maximum."""
        is_small = np.diff(self.scores[:_MAX_DOUBLINGS]) < _MIN_GAIN * len(self.variables.sizes)
        return int(is_small.argmax()) + 1 if is_small.any() else _MAX_DOUBLINGS

    @property
    def priors(self) -> tuple[Prior, ...]:
        rivals = (CAUCHY,) if self._n_doublings == 1 else (WEAK, CAUCHY)
        return (MEDIUM,) * (self._n_doublings + 1) + rivals

    @property
    def best_trial(self) -> int:
        """Only the longest compete. A rival must win clearly, since the scores are noisy."""
        scores = np.array(self.scores[self._n_doublings :], float)
        scores[0] += _CLEAR_WIN / (self.parameters["validation_fraction"] * self.n_rows)
        return self._n_doublings + int(scores.argmax())

    @property
    def lengths(self) -> list[int]:
        first = math.ceil(_FIRST_TRIAL_FRACTION * self.max_updates)
        trials = [first * 2 ** min(k, self._n_doublings) for k in range(len(self.priors))]
        return [*trials, min(_FINAL_FACTOR * trials[-1], self.max_updates)]

    def split(self, data: CodedRows) -> tuple[CodedRows, CodedRows | None]:
        kept, held_out = super().split(data)
        if held_out:  # summing over many missing numbers would outlast so short a trial
            n_missing = (held_out.codes < 0).sum(axis=1)
            held_out = held_out.with_counts(held_out.counts * (n_missing <= np.median(n_missing)))
        return kept, held_out
