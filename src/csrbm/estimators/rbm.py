"""The restricted Boltzmann machine."""

import copy
import math
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_scalar, gen_batches
from sklearn.utils._param_validation import Interval, StrOptions

from csrbm.core.arrays import Array, Matrix, column_means, dense_rows, map_rows, replacement_for
from csrbm.core.kernels import Batch
from csrbm.core.model.categories import Categorical
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import UNITS, Discrete, Units
from csrbm.core.sampling.sampler import Clamp
from csrbm.core.sampling.tempering import Ladder, tempered_rows
from csrbm.core.training.negative import Persistent
from csrbm.core.training.optimisers import OPTIMISERS
from csrbm.core.training.settings import SCHEDULES, TrainingSettings
from csrbm.core.training.trainer import Trainer
from csrbm.estimators import threads
from csrbm.estimators.auto import Choices
from csrbm.estimators.base import FRACTION, POSITIVE_COUNT, TrainingSet, generator, split
from csrbm.estimators.early_stopping import EarlyStopping
from csrbm.estimators.generative import GenerativeModel
from csrbm.estimators.weights import hold_out


@dataclass(eq=False, repr=False)
class RBM(GenerativeModel):
    """A restricted Boltzmann machine, with the names of scikit-learn's `BernoulliRBM`.

    Each "auto" is chosen from the rows that start the training, and is then kept.

    Parameters
    ----------
    n_components : int, default=256
        Hidden units.
    penalty : Penalty, default=None
        `SquaredError`, `CrossEntropy`, `SparseGroup`, `Competitive`, `UniformInhibition` or your
        own.
    learning_rate : float or "auto", default="auto"
        As in step = momentum * step + learning_rate * (gradient - weight_decay * weights). "auto"
        is 1 - momentum, and less for a large total variance, many hidden units, small batches,
        persistent chains or Gaussian units. Under Adam it is 0.01.
    momentum : float, default=0.9
        Under Adam, its beta1.
    weight_decay : float, default=0.0
        It spares the biases.
    batch_size : int or "auto", default="auto"
        Rows per update. "auto" is a fortieth of the rows, from 8 to 100.
    n_iter : int or "auto", default="auto"
        The most epochs that `fit` runs. "auto" is enough for 3,000 updates, from 10 to 300.
    max_updates : int, default=None
        `fit` stops after this many updates, in mid-epoch if need be. None sets no limit.
    tol : float, default=0.0
        `fit` stops once an epoch's mean squared reconstruction error is under this.
    gibbs_steps : int, default=1
        The k of CD-k.
    sample_visible : bool or "auto", default="auto"
        If False, chains use the visible means and not samples. "auto" does so for graded values
        whose variance is small compared with the sampling noise, unless the chains are persistent.
    persistent : bool, default=False
        Keep the chains running between updates (PCD).
    centered : bool or "auto", default="auto"
        Take the gradient on units minus their running means. "auto" does so if the mean row's
        squared length is over the total variance, or over half of `n_components`.
    visible : str, default="bernoulli"
        "bernoulli" for data in [0, 1], "gaussian" (unit variance) for standardised data, or
        "categorical" for one-hot rows.
    visible_init : str, default="data"
        The visible biases start at the base rates of the "data", or at "zeros".
    initial_spread : float, default=0.01
        The standard deviation of the starting weights.
    dropout : float, default=0.0
        The share of hidden units left out for each training row.
    corruption : float, default=0.0
        Chains start from rows with this share of units flipped (or Gaussian noise of this spread),
        which teaches the model to `recall` damaged rows.
    optimizer : str, default="sgd"
        "sgd" takes the step above. "adam" scales each parameter's gradient by its recent size.
    schedule : str, default="constant"
        Or "linear" or "quadratic", for a rate that is zero when `fit` ends.
    early_stopping : bool, default=False
        `fit` holds some rows out, stops once their `score` no longer rises, and keeps the best
        epoch's model.
    validation_fraction : float, default=0.1
        The share of the rows that early stopping holds out.
    n_iter_no_change : int, default=10
        The epochs that early stopping waits for a better score.
    n_temperatures : int, default=1
        From 2 up, the chains are persistent and tempered (parallel tempering), and the temperatures
        move until all neighbours swap equally often. 10 to 20 are usual.
    n_chains : int, default=None
        Persistent chains, at each temperature. None is `batch_size`.
    n_categories : int or list of int, default=None
        For categorical units, each variable's number of columns, or one number for all.
    n_jobs : int, default=None
        Threads. None is 1, and -1 is every core. The results do not depend on it.
    verbose : int, default=0
        Show a progress bar.
    random_state : int, RandomState or None, default=None
        The seed.

    Attributes
    ----------
    components_ : array of shape (n_components, n_features)
        The weights. Further training leaves an array that you have kept as it is.
    intercept_hidden_, intercept_visible_ : array
        The biases. Assigning to these or to the weights stores a copy, which must have the same
        shape.
    h_samples_ : array or None
        The hidden states of the persistent chains.
    history_ : list of dicts
        One for each epoch, with `epoch`, `reconstruction_error` and `mean_activation`, and
        `validation_score` under early stopping.
    n_updates_ : int
        The updates made so far.
    n_iter_ : int
        The epochs run so far.
    learning_rate_, batch_size_, sample_visible_, centered_
        The values in use, whether explicit or "auto".

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from csrbm import RBM, Competitive
    >>> RBM(16, penalty=Competitive()).fit_transform(load_digits().data / 16).shape
    (1797, 16)
    """

    n_components: int = 256
    _: KW_ONLY
    corruption: float = 0.0
    optimizer: str = "sgd"
    schedule: str = "constant"
    early_stopping: bool = False
    validation_fraction: float = 0.1
    n_iter_no_change: int = 10
    n_temperatures: int = 1
    n_chains: int | None = None
    n_categories: int | Sequence[int] | None = None

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **GenerativeModel._parameter_constraints,
        "n_components": [POSITIVE_COUNT],
        "corruption": [FRACTION],
        "visible": [StrOptions({*UNITS, Categorical.name})],
        "optimizer": [StrOptions(set(OPTIMISERS))],
        "schedule": [StrOptions(set(SCHEDULES))],
        "early_stopping": ["boolean"],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "n_iter_no_change": [POSITIVE_COUNT],
        "n_temperatures": [POSITIVE_COUNT],
        "n_chains": [POSITIVE_COUNT, None],
        "n_categories": [POSITIVE_COUNT, "array-like", None],
    }
    _early_stopping = None  # unannotated, since it is no parameter

    @property
    def components_(self) -> Array:
        return self.layer_.weights.T

    @components_.setter
    def components_(self, value: Array) -> None:
        self.layer_.weights = replacement_for(self.components_, value, "components_").T

    @property
    def intercept_hidden_(self) -> Array:
        return self.layer_.hidden_bias

    @intercept_hidden_.setter
    def intercept_hidden_(self, value: Array) -> None:
        self.layer_.hidden_bias = replacement_for(
            self.intercept_hidden_, value, "intercept_hidden_"
        )

    @property
    def intercept_visible_(self) -> Array:
        return self.layer_.visible_bias

    @intercept_visible_.setter
    def intercept_visible_(self, value: Array) -> None:
        self.layer_.visible_bias = replacement_for(
            self.intercept_visible_, value, "intercept_visible_"
        )

    @property
    def h_samples_(self) -> Array | None:
        chains = self._trainer.negative_phases.get(Persistent)
        return None if chains is None else chains.hidden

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
            self._require_unchanged("optimizer", self.optimizer, self._trainer.optimiser.name)
        has_held_out = self._early_stopping is not None
        self._require_unchanged("early_stopping", bool(self.early_stopping), has_held_out)

    def _validate(self, X: Any, reset: bool) -> Matrix:
        X = super()._validate(X, reset)
        if isinstance(units := self._units if reset else self._fitted_units, Categorical):
            for chunk in gen_batches(X.shape[0], 1000):
                units.check_states(dense_rows(X, chunk))
        return X

    def _by_layer(self, name: str) -> Any:
        return getattr(self._in_force(0), name)

    def _planned_epochs(self) -> int:
        return self._in_force(0).n_iter

    def _training_settings(self, level: int = 0) -> TrainingSettings:
        return replace(super()._training_settings(level), n_persistent=self.n_chains)

    def _split(self, data: TrainingSet) -> tuple[Array | None, Array | None]:
        """The rows' weights in training, and in validation."""
        if self._early_stopping is None:
            return data.weights, None
        row_weights = np.ones(data.X.shape[0]) if data.weights is None else data.weights
        return hold_out(row_weights, self.validation_fraction, self._early_stopping.seed)

    def _start(self, data: TrainingSet) -> None:
        rng = generator(self.random_state)
        self._early_stopping = (
            EarlyStopping(int(rng.integers(2**32))) if self.early_stopping else None
        )
        row_weights = self._split(data)[0]
        data_mean = column_means(data.X, row_weights)
        layer = self._new_layer(data_mean, self.n_components, self._units, rng)
        self._take_on(Trainer.start(layer, data_mean, rng), data_mean)
        self._choices = [self._choose(data.X, row_weights, layer)]

    def _take_on(self, trainer: Trainer, data_mean: Array) -> None:
        """Become the model of a trainer that has yet to make an update."""
        self._trainer, self.data_mean_, self.history_ = trainer, data_mean, []
        self.n_features_in_, self._dtype = len(data_mean), data_mean.dtype.name
        self._gibbs_rng, self._choices = split(trainer.rng), [Choices()]

    def _epochs(self, data: TrainingSet) -> Iterator[dict[str, Any]]:
        X, stopping = data.X, self._early_stopping
        row_weights, held_out = self._split(data)
        n_rows = X.shape[0] if row_weights is None else int(np.count_nonzero(row_weights))
        while self._trains_on(self._trainer):
            if stopping and stopping.has_stalled(self.history_, self.n_iter_no_change):
                break
            settings = self._training_settings()
            self._reopen_cut_epoch(self._trainer, n_rows)
            if self.schedule != "constant":
                planned = self._planned_epochs() * math.ceil(n_rows / settings.batch_size)
                settings = replace(
                    settings, last_update=int(min(planned, self.max_updates or planned))
                )
            record = self._record(**self._trainer.epoch(X, settings, self.max_updates, row_weights))
            if stopping and held_out is not None:
                rows = np.flatnonzero(held_out)
                scores = self._row_scores(X[rows])
                record["validation_score"] = float(np.average(scores, weights=held_out[rows]))
                stopping.keep_if_best(self.layer_, self.history_)
            yield record
        if stopping and stopping.best_layer:
            self._trainer.layer = copy.deepcopy(stopping.best_layer)

    def _row_scores(self, X: Matrix) -> Array:
        if isinstance(self._fitted_units, Categorical):
            return self._map_rows(self.layer_.categorical_pseudo_likelihood, X)
        if self._fitted_units.is_binary:
            return self._map_rows(self.layer_.pseudo_likelihood, X, takes_csr=True)
        return super()._row_scores(X)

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
            data = self._check_training_set(TrainingSet(X, weights=sample_weight), reset=is_first)
            if is_first:
                self._start(data)
            self._trainer.cut_epoch = None  # its order belongs to other rows
            with threads.in_kernels(self.n_jobs):
                self._record(
                    **self._trainer.epoch(
                        data.X, self._training_settings(), row_weights=data.weights
                    )
                )
        return self

    def _features(self, visible: Array) -> Array:
        return self.layer_.hidden_means(Batch(visible))

    def _from_features(self, hidden: Array) -> Array:
        return self.layer_.visible_means(Batch(hidden))

    def sample(
        self,
        n_samples: int = 1,
        *,
        n_steps: int = 1000,
        start: Any = None,
        known: Any = None,
        n_temperatures: int | None = None,
        means: bool = False,
        random_state: Any = None,
    ) -> Array:
        """Draw (n_samples, n_features) values, each row from a chain of its own.

        Chains begin at the rows of `start` (reused in turn), or else at independent units with the
        data's means. Units that the boolean mask `known` marks stay as they are in `start`.
        `n_temperatures` above 1 tempers the chains, at that many times the cost.
        `means=True` returns the last step's probabilities, which make smoother pictures.
        `n_temperatures` and `random_state` default to the model's. Without a seed of its own, each
        call with a `start` draws fresh noise, so that it can continue a chain. Training is never
        disturbed.
        """
        visible, rng = self._start_chains(n_samples, n_steps, start, random_state)
        n_temperatures = self.n_temperatures if n_temperatures is None else n_temperatures
        check_scalar(n_temperatures, "n_temperatures", (int, np.integer), min_val=1)
        layer, clamp = self.layer_, None
        if known is not None:
            if start is None:
                raise ValueError("known needs start, which holds the values to keep")
            clamp = Clamp(visible, np.resize(self._mask(known, np.shape(start)), visible.shape))
        with threads.in_kernels(self.n_jobs):
            if n_temperatures > 1:
                ladder = Ladder.start(
                    visible, n_temperatures, layer.units.bias_for(self.data_mean_)
                )
                visible = tempered_rows(layer, ladder, n_steps - 1, rng, clamp)
                n_steps = 1  # the last, which gives the means
            result = layer.run_chain(visible, n_steps, rng, clamp)
        result = result if means else layer.units.sample(result, rng)
        return result if clamp is None else clamp(result)

    def _mask(self, known: Any, shape: tuple[int, ...]) -> Array:
        mask, units = np.asarray(known, bool), self._fitted_units
        if mask.shape not in (shape, shape[1:]):
            raise ValueError(f"known has shape {mask.shape}, and X has shape {shape}")
        if isinstance(units, Categorical) and not units.are_whole_variables(mask):
            raise ValueError("known must mark all of a categorical variable's columns, or none")
        return np.broadcast_to(mask, shape)

    def reconstruct(self, X: Any) -> Array:
        """The visible means after one pass up and down, without sampling."""
        X = self._check_input(X)
        return self._map_rows(self.layer_.reconstruct, X, takes_csr=True)

    def gibbs(self, v: Any) -> Array:
        """One Gibbs step from each row, or from a single vector. Each call draws fresh noise."""
        if np.ndim(v) == 1:
            return self.gibbs(np.asarray(v)[None])[0]
        X = self._check_input(v)
        return map_rows(lambda rows: self.layer_.gibbs(rows, self._gibbs_rng), X)

    def free_energy(self, X: Any) -> Array:
        """-log p(v) - log Z for each row."""
        X = self._check_input(X)
        return self._map_rows(self.layer_.free_energy, X, self._fitted_units.is_binary)

    def score_samples(self, X: Any) -> Array:
        """Each row's log pseudo-likelihood, or minus its free energy if the units are Gaussian."""
        X = self._check_input(X)
        if isinstance(self._fitted_units, Discrete):
            return self._row_scores(X)
        return -self._map_rows(self.layer_.free_energy, X)

    def recall(
        self,
        X: Any,
        *,
        known: Any = None,
        max_steps: int = 100,
        return_settled: bool = False,
        stochastic: bool = False,
        random_state: Any = None,
    ) -> Any:
        """Restore damaged rows, by alternating the layers until they stop changing.

        `known` marks units that are right and stay clamped: a boolean mask of X's shape, or of
        one row's. With `return_settled`, also returns which rows settled within `max_steps`.
        With `stochastic`, both layers are sampled until the visible one repeats.
        """
        damaged = map_rows(np.asarray, self._check_input(X))
        check_scalar(max_steps, "max_steps", (int, np.integer), min_val=1)
        mask = np.zeros(damaged.shape, bool) if known is None else self._mask(known, damaged.shape)
        if stochastic and not isinstance(self._fitted_units, Discrete):
            raise ValueError("Sampled Gaussian units never repeat, so recall cannot be stochastic")
        rng = self._fresh_noise(random_state) if stochastic else None
        rows, settled = self.layer_.recall(damaged, mask, max_steps, rng)
        return (rows, settled) if return_settled else rows
