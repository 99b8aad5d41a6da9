"""An RBM that models a distribution, with nothing to tune."""

import copy
import math
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import DensityMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from csrbm.core.arrays import Array
from csrbm.core.likelihood.completion import Completion, complete
from csrbm.core.sampling.tempering import tempered_rows
from csrbm.core.training.penalties import Penalty
from csrbm.estimators import threads
from csrbm.estimators.density_training import FittedDensity

_BURN_IN_DRAWS = 5


class RBMDensity(DensityMixin, FittedDensity):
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
