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
from csrbm.estimators.density.variables import Variables
from csrbm.estimators.rbm import RBM


class Prior(NamedTuple):
    precision: float  # near zero. It is the weight decay times the number of rows.
    scale: float | None = None  # of Cauchy's prior, which lets a few weights grow. Else Gauss's.


WEAK, MEDIUM, STRONG, CAUCHY = Prior(0.1), Prior(1.0), Prior(10.0), Prior(2 / 0.2**2, 0.2)
EPOCH_UPDATES = 250
# The fewest and the most. Numbers are learnt sooner, through their smooth prior.
_UPDATES, _UPDATES_WITH_NUMBERS = (4000, 20_000), (3000, 8000)
_RATE, _RATE_WITH_NUMBERS = 0.015, 0.03
_TRIAL_FRACTION = 0.4  # of those updates
# Trials that tune the length start shorter. The best is doubled while that gains enough, in nats
# per column, and the final fit is a few times as long as the last.
_FIRST_TRIAL_FRACTION, _MAX_DOUBLINGS, _MIN_GAIN, _FINAL_FACTOR = 0.04, 3, 0.03, 5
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
        """One for each trial."""
        if self.parameters["weight_decay"] != "auto":
            return ()
        if self.history and "prior" not in self.history[0]:  # release 0.2.0 began this fit
            return WEAK, MEDIUM, STRONG
        if self.variables.bins:  # whose smooth prior holds the weights back already
            return WEAK, MEDIUM, CAUCHY
        return WEAK, MEDIUM, STRONG, CAUCHY

    @property
    def scores(self) -> list[float]:
        """Of the finished trials."""
        return [epoch["validation_score"] for epoch in self.history if "validation_score" in epoch]

    @property
    def tunes_length(self) -> bool:
        """Whether the trials also choose the number of updates.

        Not for categories alone: held-out rows hardly show if sharp modes have the right weights.
        """
        if self.history and "max_updates" not in self.history[0]:  # an earlier release began this
            return False
        is_auto = self.parameters["max_updates"] == self.parameters["weight_decay"] == "auto"
        return is_auto and bool(self.variables.bins)

    @property
    def max_trials(self) -> int:
        return len(self.priors) + (_MAX_DOUBLINGS if self.tunes_length else 0)

    @property
    def is_trial(self) -> bool:
        scores = self.scores
        if len(scores) == self.max_trials:
            return False
        if len(scores) <= len(self.priors):
            return True
        return scores[-1] - max(scores[:-1]) > _MIN_GAIN * len(self.variables.sizes)

    @property
    def prior(self) -> Prior | None:
        """Each in turn, and then the best. None if the user has set the weight decay."""
        priors, scores = self.priors, self.scores
        if len(scores) < len(priors):
            return priors[len(scores)]
        return priors[np.argmax(scores[: len(priors)])] if priors else None

    @property
    def max_updates(self) -> int:
        if self.parameters["max_updates"] != "auto":
            return int(self.parameters["max_updates"])
        fewest, most = _UPDATES_WITH_NUMBERS if self.variables.bins else _UPDATES
        return int(np.clip(10 * self.n_rows, fewest, most))

    def trial_updates(self, trial: int) -> int:
        if not self.tunes_length:
            return math.ceil(_TRIAL_FRACTION * self.max_updates)
        n_doublings = max(trial - len(self.priors) + 1, 0)
        return math.ceil(_FIRST_TRIAL_FRACTION * 2**n_doublings * self.max_updates)

    @property
    def n_updates(self) -> int:
        """Of the present stage."""
        if self.is_trial:
            return self.trial_updates(len(self.scores))
        if self.tunes_length:
            return min(_FINAL_FACTOR * self.trial_updates(len(self.scores) - 1), self.max_updates)
        return self.max_updates

    @property
    def max_epochs(self) -> int:
        stages = [*map(self.trial_updates, range(self.max_trials)), self.max_updates]
        return sum(math.ceil(n_updates / EPOCH_UPDATES) for n_updates in stages)

    def split(self, data: CodedRows) -> tuple[CodedRows, CodedRows | None]:
        """The rows to train on, and those that score a trial."""
        if not self.is_trial:
            return data, None
        fraction = min(self.parameters["validation_fraction"], _MAX_SCORED_ROWS / data.total)
        kept, held_out = data.split(fraction, np.random.default_rng(self.seed))
        if self.tunes_length:  # summing over many missing numbers would outlast so short a trial
            n_missing = (held_out.codes < 0).sum(axis=1)
            held_out = held_out.with_counts(held_out.counts * (n_missing <= np.median(n_missing)))
        return kept, held_out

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
