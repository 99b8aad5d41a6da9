"""A classifier made by fine-tuning a pretrained DBM or DBN."""

import copy
import math
import warnings
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import entr
from sklearn.base import ClassifierMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from csrbm.core.arrays import Array, Matrix, dense_rows, map_rows, shuffled_batches
from csrbm.core.model.stack import Stack
from csrbm.core.model.units import Units
from csrbm.core.settings import Settings
from csrbm.core.training.distortion import Distortion
from csrbm.core.training.divergence import DivergenceError
from csrbm.core.training.network import Network, Noise
from csrbm.core.training.optimisers import OPTIMISERS, Adam, descend
from csrbm.estimators import auto, threads
from csrbm.estimators.base import (
    AUTO,
    COUNT,
    FRACTION,
    NON_NEGATIVE,
    POSITIVE_COUNT,
    EpochEstimator,
    TrainingSet,
    generator,
)
from csrbm.estimators.deep import DBM, DBN, GreedyStack

_EPOCH_COUNTS = {"n_iter", "joint_iter"}
_ROWS_CHECKED = 1000
# For n_iter="auto". Dropout makes one epoch's loss noisy, so it is averaged over windows of epochs.
_WINDOW_UPDATES, _MAX_WINDOW_EPOCHS, _MAX_WINDOWS = 1000, 100, 20
_TOLERANCE = 0.01  # as a proportion of the loss of a guess from the class frequencies
_COSINE_EPOCHS = 30
# Fine-tuning does most of the learning, and its defaults were chosen after this brief pretraining.
_BRIEF_PRETRAINING: dict[str, Any] = {
    "learning_rate": 0.01,
    "batch_size": 100,
    "n_iter": 10,
    "sample_visible": True,
    "centered": False,
}


def _glorot(n_in: int, n_out: int, dtype: str, rng: np.random.Generator) -> Array:
    limit = math.sqrt(6 / (n_in + n_out))
    return rng.uniform(-limit, limit, (n_in, n_out)).astype(dtype)


def _learnt_arrays(stack: GreedyStack) -> list[Array]:
    if isinstance(stack, DBM):
        return [*stack.stack_.weights, *stack.stack_.biases]
    return [array for layer in stack.layers_ for array in (layer.weights, layer.hidden_bias)]


@dataclass(eq=False, repr=False)
class DeepClassifier(ClassifierMixin, EpochEstimator):
    """Pretrain a stack without labels, put a softmax on it, and fine-tune by backpropagation.

    A DBM's first hidden layer also receives the frozen mean-field marginals of its second.
    A fit that does little better than a guess raises a `ConvergenceWarning`.

    Parameters
    ----------
    estimator : DBM, DBN or FrozenEstimator, default=None
        None is a `DBM` with a brief pretraining of 10 epochs. It is cloned and trained. Wrap one
        that is already trained in scikit-learn's `FrozenEstimator` to use it as it is.
    pretrain : bool, default=True
        If False, the same network starts from Glorot's random weights.
    n_iter : int or "auto", default="auto"
        Epochs of fine-tuning. "auto" first holds the rate until the loss levels off, and then runs
        30 more. It raises a `ConvergenceWarning` if the loss is still falling at its limit.
    batch_size : int or "auto", default="auto"
        Rows per update. "auto" is a fortieth of the rows, from 8 to 100, so that few rows still
        give enough updates.
    learning_rate : float, default=0.003
        The first rate, which falls toward zero along a half cosine.
    optimizer : {"adam", "sgd"}, default="adam"
        "sgd" is plain gradient descent, with no momentum. It needs a larger rate, such as 0.3.
    weight_decay : float, default=0.0
        Shrinks the weights by this times the rate at each update.
    dropout : float, default=0.2
        The proportion of hidden units left out for each row.
    input_dropout : float or "auto", default="auto"
        The same for inputs. "auto" is 0.2, but 0 if `n_iter` is "auto" and there are under 20
        features: a long fit to so few learns the damaged rows at the cost of the whole ones.
    label_smoothing : float, default=0.0
        The proportion of each target that is spread over all classes.
    adversarial : float, default=0.0
        Each training row moves this far, in Euclidean length, in the direction that raises its loss
        fastest (Goodfellow, Shlens and Szegedy 2015; Miyato et al. 2016). A DBM's marginals are
        held fixed to find the direction, and then inferred from the moved row.
    distortion : Distortion, default=None
        For square images.
    n_jobs : int, default=None
        Threads. None is 1, and -1 is every core. The results do not depend on it. It also serves a
        stack that has none of its own.
    verbose : int, default=0
        Show a progress bar.
    random_state : int, RandomState or None, default=None
        Seeds fine-tuning, and also a stack that has no seed of its own.

    Attributes
    ----------
    estimator_ : DBM or DBN
        The pretrained stack, which fine-tuning leaves as it is.
    network_ : object
        The fine-tuned `input_weights`, `weights` and `biases`.
    history_ : list of dicts
        One for each epoch: pretraining's records, then `epoch` and `loss`.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from csrbm import DeepClassifier
    >>> X, y = load_digits(return_X_y=True)
    >>> model = DeepClassifier(n_iter=10, random_state=0).fit(X / 16, y)
    >>> model.score(X / 16, y) > 0.8
    True
    """

    estimator: DBM | DBN | FrozenEstimator | None = None
    _: KW_ONLY
    pretrain: bool = True
    n_iter: Any = "auto"
    batch_size: int | str = "auto"
    learning_rate: float = 0.003
    optimizer: str = "adam"
    weight_decay: float = 0.0
    dropout: float = 0.2
    input_dropout: float | str = "auto"
    label_smoothing: float = 0.0
    adversarial: float = 0.0
    distortion: Distortion | None = None
    n_jobs: int | None = None
    verbose: int = 0
    random_state: Any = None

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **EpochEstimator._parameter_constraints,
        "estimator": [GreedyStack, FrozenEstimator, None],
        "n_iter": [COUNT, AUTO],
        "batch_size": [POSITIVE_COUNT, AUTO],
        "optimizer": [StrOptions(set(OPTIMISERS))],
        "pretrain": ["boolean"],
        "dropout": [FRACTION],
        "input_dropout": [FRACTION, AUTO],
        "label_smoothing": [FRACTION],
        "adversarial": [NON_NEGATIVE],
        "distortion": [Distortion, None],
        "n_jobs": threads.N_JOBS,
    }

    @property
    def _is_frozen(self) -> bool:
        return isinstance(self.estimator, FrozenEstimator)

    @property
    def _template(self) -> Any:
        """The stack that `estimator` stands for."""
        stack: Any = DBM(**_BRIEF_PRETRAINING) if self.estimator is None else self.estimator
        return stack.estimator if self._is_frozen else stack

    @property
    def _units(self) -> Units:
        return self._template._fitted_units if self._is_frozen else self._template._units

    @property
    def _fitted_units(self) -> Units:
        return self.estimator_._fitted_units

    def _check_resumable(self) -> None:
        """`estimator_` trains on under its own parameters, so a change to `estimator` is lost."""
        if hasattr(self, "network_"):
            self._require_unchanged("optimizer", self.optimizer, "adam" if self._adam else "sgd")
        fitted = self.estimator_
        stack = self._template if self._is_frozen else self._new_stack()
        self._require_unchanged("estimator", type(stack).__name__, type(fitted).__name__)
        if self._is_frozen:
            if not all(map(np.array_equal, _learnt_arrays(stack), _learnt_arrays(fitted))):
                raise ValueError("estimator is now another frozen stack. Call fit to start anew.")
            return
        now, before = stack.get_params(), fitted.get_params()
        for name, value in now.items():
            old = before.get(name)
            if isinstance(value, Settings):  # whose own parameters are in `now` too
                value, old = type(value).__name__, type(old).__name__
            if name not in ("random_state", "n_jobs") and not np.array_equal(value, old):
                cause = "pretrain or " if name in _EPOCH_COUNTS else ""
                self._require_unchanged(f"{cause}estimator__{name}", str(value), str(old))

    def _planned_epochs(self) -> int:
        if self.n_iter == "auto" or (self.estimator_.n_iter == "auto" and not self._is_frozen):
            return 0  # unknown, so the progress bar only counts
        return self.n_iter + (0 if self._is_frozen else self.estimator_._planned_epochs())

    def _check_training_set(self, given: TrainingSet, reset: bool) -> TrainingSet:
        # Given no X, `validate_data` would warn on resuming that its column names are missing.
        y = validate_data(self, y=given.labels) if reset else column_or_1d(given.labels, warn=True)
        check_classification_targets(y)
        if self._is_frozen:
            if not self.pretrain or not isinstance(self._template, GreedyStack):
                raise ValueError(
                    "A FrozenEstimator must hold a DBM or DBN, and needs pretrain=True"
                )
            check_is_fitted(self._template)
        X = super()._check_training_set(given, reset).X
        check_consistent_length(X, y)
        if self._is_frozen:
            if X.shape[1] != (expected := self._template.n_features_in_):
                raise ValueError(f"X has {X.shape[1]} features, and the stack takes {expected}")
            self._dtype = self._template._dtype
        classes, labels = np.unique(y, return_inverse=True)
        if not reset:
            self._require_unchanged("y's set of classes", classes.tolist(), self.classes_.tolist())
        self.classes_: Array = classes
        return TrainingSet(X.astype(self._dtype, copy=False), labels)

    def _new_stack(self) -> Any:
        stack = clone(self._template).set_params(verbose=0)
        if not self.pretrain:
            stack.set_params(**dict.fromkeys(_EPOCH_COUNTS & stack.get_params().keys(), 0))
        return stack

    def _start(self, data: TrainingSet) -> None:
        self._rng = generator(self.random_state)
        self.estimator_ = self._template if self._is_frozen else self._new_stack()
        if not self._is_frozen and self.estimator_.random_state is None:
            self.estimator_.random_state = int(self._rng.integers(2**31))
        self._adam: Adam | None = None
        self.__dict__.pop("network_", None)
        self.history_: list[dict[str, Any]] = []

    def _epochs(self, data: TrainingSet) -> Iterator[dict[str, Any]]:
        X, y = data.X, data.labels
        if not hasattr(self, "network_"):
            if not self._is_frozen:
                for record in self.estimator_.fit_epochs(X, resume=bool(self.history_)):
                    yield self._record(**record)
            if not self.pretrain:
                self._randomise_stack()
            self.network_ = self._unroll()
            if self.optimizer == "adam":
                self._adam = Adam.start(self.network_.parameters)
        # Without distortion the unmoved rows' marginals never change, so they are inferred once.
        cached = self._has_feedback and self.distortion is None
        marginals = self._map_rows(lambda rows: self._inputs(rows)[1], X) if cached else None
        while (rate := self._next_rate(y)) is not None:
            yield self._record(loss=self._fine_tune(X, y, marginals, rate))
        if self.n_iter == "auto" and self._steady_epochs(y) == _MAX_WINDOWS * self._window(len(y)):
            warnings.warn(
                f"The loss of {type(self).__name__} had not levelled off after "
                f"{len(self._losses)} epochs. Raise learning_rate, or pass a larger n_iter.",
                ConvergenceWarning,
                stacklevel=5,
            )
        elif self.n_iter:
            self._warn_if_unlearnt(X, y)

    @property
    def _losses(self) -> list[float]:
        return [record["loss"] for record in self.history_ if "loss" in record]

    def _batch_size(self, n_rows: int) -> int:
        return auto.batch_size(n_rows) if self.batch_size == "auto" else int(self.batch_size)

    def _updates_per_epoch(self, n_rows: int) -> int:
        return math.ceil(n_rows / self._batch_size(n_rows))

    def _window(self, n_rows: int) -> int:
        """The number of epochs over which the loss is averaged."""
        return min(math.ceil(_WINDOW_UPDATES / self._updates_per_epoch(n_rows)), _MAX_WINDOW_EPOCHS)

    def _steady_epochs(self, y: Array) -> int:
        """Epochs up to the first window that hardly gained on the one before, or else the limit."""
        losses, window = self._losses, self._window(len(y))
        least_gain = _TOLERANCE * entr(np.bincount(y) / len(y)).sum()
        limit = _MAX_WINDOWS * window
        for end in range(2 * window, min(len(losses), limit) + 1, window):
            before, after = np.reshape(losses[end - 2 * window : end], (2, window)).mean(axis=1)
            if before - after <= least_gain:
                return end
        return limit

    def _next_rate(self, y: Array) -> float | None:
        """None once fine-tuning is over. It follows from `history_`, so a fit resumes exactly."""
        done, n_epochs = len(self._losses), self.n_iter
        if self.n_iter == "auto":
            done, n_epochs = max(done - self._steady_epochs(y), 0), _COSINE_EPOCHS
        if done >= n_epochs:
            return None
        return self.learning_rate * (1 + math.cos(math.pi * done / n_epochs)) / 2

    def _warn_if_unlearnt(self, X: Matrix, y: Array) -> None:
        """Compare the network, on training rows, with a guess from the class frequencies alone."""
        index = np.random.default_rng(0).permutation(len(y))[:_ROWS_CHECKED]
        labels = y[index]
        log_probabilities = map_rows(self._log_probabilities, X[index])
        loss = -log_probabilities[np.arange(len(labels)), labels].mean()
        errors = np.mean(log_probabilities.argmax(axis=1) != labels)
        frequencies = np.bincount(labels) / len(labels)
        # Either test alone would misjudge: smoothing raises the loss, and a rare class the errors.
        if errors > 0.5 * (1 - frequencies.max()) and loss > 0.9 * entr(frequencies).sum():
            n_updates = len(self._losses) * self._updates_per_epoch(len(y))
            warnings.warn(
                f"{type(self).__name__} has hardly learnt: after {n_updates} updates it gets "
                f"{1 - errors:.0%} of training rows right, and always naming the commonest class "
                f"gets {frequencies.max():.0%}. Make more updates: lower batch_size or raise "
                "n_iter. If that does not help, try another learning_rate or less dropout.",
                ConvergenceWarning,
                stacklevel=6,
            )

    def _fine_tune(self, X: Matrix, y: Array, marginals: Array | None, rate: float) -> float:
        input_dropout = self.input_dropout
        if input_dropout == "auto":
            input_dropout = 0.0 if self.n_iter == "auto" and X.shape[1] < 20 else 0.2
        noise = Noise(
            dropout=float(self.dropout),
            input_dropout=float(input_dropout),
            label_smoothing=float(self.label_smoothing),
            adversarial=float(self.adversarial),
        )
        size = self._batch_size(len(y))
        self.network_ = copy.deepcopy(self.network_)  # a user may have kept the last epoch's
        # A plain step on rounded weights needs every layer's inputs to stay within [0, 1].
        is_bounded = not (noise.dropout or noise.input_dropout or noise.adversarial)
        may_round = self._fitted_units.is_binary and (self._adam is not None or is_bounded)
        parameters = self.network_.packed(size, may_round)
        take_step = self._adam.descend if self._adam else descend
        total = 0.0
        for index in shuffled_batches(len(y), size, self._rng):
            rows = dense_rows(X, index)
            if self.distortion is not None:
                rows = self.distortion(rows, self._rng)
            inputs = self._inputs(rows) if marginals is None else [rows, marginals[index]]
            loss, gradients = self.network_.gradients(
                inputs, y[index], noise, self._rng, parameters, self._inputs
            )
            if not math.isfinite(loss):
                raise DivergenceError("the loss")
            take_step(parameters, gradients, rate, self.weight_decay)
            total += loss * len(index)
        return total / len(y)

    @property
    def _has_feedback(self) -> bool:
        return isinstance(self.estimator_, DBM) and len(self.estimator_.layers_) > 1

    def _inputs(self, visible: Array) -> list[Array]:
        return [visible, self.estimator_._hidden(visible)[1]] if self._has_feedback else [visible]

    def _randomise_stack(self) -> None:
        """An RBM's tiny first weights would handicap a network that is not pretrained."""
        layers = self.estimator_.layers_
        for layer in layers:
            n_in, n_out = layer.weights.shape
            layer.weights = _glorot(n_in, n_out, self._dtype, self._rng)
            layer.visible_bias[:] = 0
        if isinstance(self.estimator_, DBM):
            self.estimator_.stack_ = Stack.compose(layers)

    def _unroll(self) -> Network:
        if isinstance(self.estimator_, DBM):
            weights, biases = self.estimator_.stack_.weights, self.estimator_.stack_.biases[1:]
            feedback = [matrix.T.copy() for matrix in weights[1:2]]
            # Layers between the first and the top lose their input from above, so they double.
            gains = [2 if 0 < i < len(weights) - 1 else 1 for i in range(len(weights))]
            weights = [gain * matrix for gain, matrix in zip(gains, weights, strict=True)]
        else:
            weights = [layer.weights.copy() for layer in self.estimator_.layers_]
            biases, feedback = [layer.hidden_bias for layer in self.estimator_.layers_], []
        n_classes = len(self.classes_)
        softmax = _glorot(len(biases[-1]), n_classes, self._dtype, self._rng)
        biases = [*(bias.copy() for bias in biases), np.zeros(n_classes, self._dtype)]
        return Network([weights[0], *feedback], [*weights[1:], softmax], biases)

    def _log_probabilities(self, visible: Array) -> Array:
        return self.network_.activations(self._inputs(visible))[1]

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithms of `predict_proba`."""
        X = self._check_input(X)
        return self._map_rows(self._log_probabilities, X)

    def predict_proba(self, X: Any) -> Array:
        """Each row's probability of each class, in the order of `classes_`."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> Array:
        """Each row's likeliest class."""
        best = self.predict_log_proba(X).argmax(axis=1)
        return self.classes_[best]

    def hidden_activations(self, X: Any) -> Array:
        """All hidden units of the fine-tuned network, side by side."""
        X = self._check_input(X)
        return self._map_rows(
            lambda rows: np.hstack(self.network_.activations(self._inputs(rows))[0]), X
        )
