"""The stages of a fit: trials that choose the weight decay, and then the final model."""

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
# The fewest and the most, without numbers and with. Those learn sooner, through their smooth prior.
_UPDATES = (4000, 20_000), (3000, 8000)
_TRIAL_SHARE = 0.4  # of the final fit's updates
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
    def is_trial(self) -> bool:
        return len(self.scores) < len(self.priors)

    @property
    def prior(self) -> Prior | None:
        """None if the user has set the weight decay."""
        if not self.priors:
            return None
        return self.priors[len(self.scores) if self.is_trial else np.argmax(self.scores)]

    def budget(self, is_trial: bool) -> int:
        n_updates = self.parameters["max_updates"]
        if n_updates == "auto":
            n_updates = np.clip(10 * self.n_rows, *_UPDATES[bool(self.variables.bins)])
        return math.ceil(_TRIAL_SHARE * n_updates) if is_trial else int(n_updates)

    @property
    def n_epochs(self) -> int:
        trial, final = (math.ceil(self.budget(kind) / EPOCH_UPDATES) for kind in (True, False))
        return len(self.priors) * trial + final

    def split(self, data: CodedRows) -> tuple[CodedRows, CodedRows | None]:
        """The rows to train on, and those that a trial holds out."""
        if not self.is_trial:
            return data, None
        fraction = min(self.parameters["validation_fraction"], _MAX_SCORED_ROWS / data.total)
        return data.split(fraction, np.random.default_rng(self.seed))

    def new_rbm(self, data: CodedRows) -> RBM:
        data, budget = self.split(data)[0], self.budget(self.is_trial)
        decay, size = self.parameters["weight_decay"], self.parameters["n_components"]
        if self.prior:
            decay = self.prior.precision / data.total
        if size == "auto":
            extra = (_UNITS_PER_NUMBER - 1) * len(self.variables.bins)
            size = np.clip(len(data.sizes) + extra, 16, 200)
        shared = ("penalty", "learning_rate", "batch_size", "n_chains", "n_temperatures")
        rbm = RBM(
            int(size),
            **{name: self.parameters[name] for name in shared},
            weight_decay=float(decay),
            optimizer="adam",
            momentum=0.5,
            schedule="quadratic",  # its long tail lets the modes' shares settle
            centered=True,
            n_iter=math.ceil(budget / EPOCH_UPDATES),
            max_updates=budget,
            visible=data.units.name,
            n_categories=list(data.sizes) if isinstance(data.units, Categorical) else None,
            random_state=self.seed,
        )
        rng = generator(self.seed)
        layer = Layer.random(data.base_rates, int(size), data.units, rng)
        rbm._take_on(Trainer.start(layer, data.base_rates, rng), data.base_rates.copy())
        return rbm
