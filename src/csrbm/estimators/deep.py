"""Stacks of RBMs: the deep belief network and the deep Boltzmann machine."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array, column_means, jumped, map_rows
from csrbm.core.kernels import Batch
from csrbm.core.model.layer import Layer
from csrbm.core.model.stack import Stack
from csrbm.core.model.units import BERNOULLI, Units
from csrbm.core.training.joint import JointTrainer
from csrbm.core.training.trainer import StoppedLayer, Trainer
from csrbm.estimators.base import COUNT, POSITIVE, POSITIVE_COUNT, TrainingSet, generator, split
from csrbm.estimators.generative import GenerativeModel


def _upward(layers: list[Layer], visible: Array) -> list[Array]:
    states = [visible]
    for layer in layers:
        states.append(layer.hidden_means(Batch(states[-1])))
    return states


@dataclass(eq=False, repr=False)
class GreedyStack(GenerativeModel):
    """RBMs trained one after another, each on the hidden probabilities of the one below."""

    hidden_layer_sizes: tuple[int, ...] = (500, 200)

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **GenerativeModel._parameter_constraints,
        "hidden_layer_sizes": ["array-like"],
    }

    def _gains(self, level: int) -> tuple[float, float]:
        """How much the RBM at this level multiplies its upward and its downward input."""
        return 1.0, 1.0

    def _hidden(self, visible: Array) -> list[Array]:
        raise NotImplementedError

    def _planned_epochs(self) -> int:
        if isinstance(self.n_iter, str):
            return 0  # unknown until the layers start, so the progress bar only counts
        return self.n_iter * len(self.hidden_layer_sizes)

    def check_parameters(self) -> None:
        super().check_parameters()
        sizes = list(self.hidden_layer_sizes)
        if not sizes or not all(POSITIVE_COUNT.is_satisfied_by(size) for size in sizes):
            raise ValueError(f"hidden_layer_sizes must list positive integers, not {sizes}")

    def _start(self, data: TrainingSet) -> None:
        self.data_mean_ = column_means(data.X)
        self._rng = generator(self.random_state)
        self._gibbs_rng, self._choices = jumped(self._rng), []
        self.layers_: list[Layer] = []
        self._trainer: Trainer | None = None
        self._stopped: StoppedLayer | None = None
        self.history_: list[dict[str, Any]] = []

    def _epochs(self, data: TrainingSet) -> Iterator[dict[str, Any]]:
        X, stopped = data.X, self._stopped
        if stopped and self._trains_on(stopped.trainer, stopped.level):
            self._return_to(stopped)
        while len(self.layers_) < len(self.hidden_layer_sizes):
            level = len(self.layers_)
            below = map_rows(lambda rows: _upward(self.layers_, rows)[-1], X) if level else X
            if self._trainer is None:
                mean, size = column_means(below), self.hidden_layer_sizes[level]
                layer = self._new_layer(mean, size, BERNOULLI if level else self._units, self._rng)
                layer.up_gain, layer.down_gain = self._gains(level)
                self._trainer = Trainer.start(layer, mean, split(self._rng))
                self._choices.append(self._choose(below, None, layer))
            while self._trains_on(self._trainer, level):
                self._reopen_cut_epoch(self._trainer, below.shape[0])
                record = self._trainer.epoch(
                    below, self._training_settings(level), self.max_updates
                )
                yield self._record(layer=level + 1, **record)
            if not self._stopped and self._has_epochs_left(self._trainer, level):
                self._stopped = StoppedLayer(level, self._trainer, copy.deepcopy(self._rng))
            self.layers_.append(self._trainer.layer)
            self._trainer = None

    def __sklearn_is_fitted__(self) -> bool:
        return super().__sklearn_is_fitted__() and self._trainer is None

    @property
    def _started_layers(self) -> list[Layer]:
        return self.layers_ if self._trainer is None else [*self.layers_, self._trainer.layer]

    @property
    def _fitted_units(self) -> Units:
        return self._started_layers[0].units

    def _check_resumable(self) -> None:
        super()._check_resumable()
        sizes = tuple(self.hidden_layer_sizes)
        fitted = tuple(len(layer.hidden_bias) for layer in self._started_layers)
        gains = [(layer.up_gain, layer.down_gain) for layer in self._started_layers]
        if gains != [self._gains(level) for level in range(len(gains))]:
            raise ValueError(
                f"hidden_layer_sizes is now {sizes}, but this {type(self).__name__} was pretrained "
                "for another depth. Set it back to train on, or call fit to start anew."
            )
        if sizes[: len(fitted)] != fitted:  # layers that have not started are free to change
            self._require_unchanged("hidden_layer_sizes", sizes, fitted)

    def _records_of(self, level: int) -> list[dict[str, Any]]:
        return [record for record in self.history_ if record["layer"] == level + 1]

    def _return_to(self, stopped: StoppedLayer) -> None:
        """Let a layer train on. All above it learnt from its old features, and so starts anew."""
        kept_levels = range(stopped.level + 1)
        self.history_ = [record for level in kept_levels for record in self._records_of(level)]
        self.layers_ = self.layers_[: stopped.level]
        self._choices = self._choices[: stopped.level + 1]
        self._trainer, self._rng, self._stopped = stopped.trainer, stopped.rng, None

    @property
    def _n_features_out(self) -> int:
        return len(self.layers_[-1].hidden_bias)

    def _features(self, visible: Array) -> Array:
        return self._hidden(visible)[-1]

    def _from_features(self, hidden: Array) -> Array:
        for layer in reversed(self.layers_):
            hidden = layer.visible_means(Batch(hidden))
        return hidden

    def transform_layers(self, X: Any) -> list[Array]:
        """The probabilities of every hidden layer, from the bottom up."""
        joined = self._map_rows(lambda rows: np.hstack(self._hidden(rows)), self._check_input(X))
        sizes = [len(layer.hidden_bias) for layer in self.layers_]
        return np.split(joined, np.cumsum(sizes)[:-1], axis=1)


class DBN(GreedyStack):
    """A deep belief network: an RBM on top of directed layers.

    The parameters that are not listed here are `RBM`'s, and apply to each layer.

    Parameters
    ----------
    hidden_layer_sizes : tuple of int, default=(500, 200)
        The hidden layers, from the bottom up.

    Attributes
    ----------
    layers_ : list
        Each RBM's `weights`, `visible_bias` and `hidden_bias`.
    learning_rate_, batch_size_, sample_visible_, centered_ : list
        Each layer's value, since "auto" is chosen from the rows that the layer receives.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from csrbm import DBN
    >>> DBN((32, 8)).fit_transform(load_digits().data / 16).shape
    (1797, 8)
    """

    def _hidden(self, visible: Array) -> list[Array]:
        return _upward(self.layers_, visible)[1:]

    def _generate(self, visible: Array, n_steps: int, rng: np.random.Generator) -> Array:
        *directed, top = self.layers_
        means = top.run_chain(_upward(directed, visible)[-1], n_steps, rng)
        for layer in reversed(directed):
            means = layer.visible_means(Batch(kernels.bernoulli(means, rng)))
        return means


@dataclass(eq=False, repr=False, kw_only=True)
class DBM(GreedyStack):
    """A deep Boltzmann machine (Salakhutdinov and Hinton 2009).

    `fit` pretrains the layers as RBMs with doubled inputs, under `RBM`'s parameters, and then
    trains them together for `joint_iter` epochs. After `fit`, `stack_` holds the parameters.

    Parameters
    ----------
    hidden_layer_sizes : tuple of int, default=(500, 200)
        The hidden layers, from the bottom up.
    mean_field_steps : int, default=10
        Sweeps of mean-field inference after the first upward pass.
    joint_iter : int, default=0
        Epochs of joint training, which uses no penalty and no momentum.
    joint_learning_rate : float, default=0.001
        Its rate.
    joint_gibbs_steps : int, default=5
        Its Gibbs steps per update.
    n_chains : int, default=100
        Its persistent chains.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from csrbm import DBM
    >>> DBM((32, 8)).fit_transform(load_digits().data / 16).shape
    (1797, 8)
    """

    mean_field_steps: int = 10
    joint_iter: int = 0
    joint_learning_rate: float = 0.001
    joint_gibbs_steps: int = 5
    n_chains: int = 100

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **GreedyStack._parameter_constraints,
        "mean_field_steps": [COUNT],
        "joint_iter": [COUNT],
        "joint_learning_rate": [POSITIVE],
        "joint_gibbs_steps": [POSITIVE_COUNT],
        "n_chains": [POSITIVE_COUNT],
    }

    def _gains(self, level: int) -> tuple[float, float]:
        is_top, is_bottom = level == len(self.hidden_layer_sizes) - 1, level == 0
        return (1.0 if is_top else 2.0), (1.0 if is_bottom else 2.0)

    def _planned_epochs(self) -> int:
        return 0 if self.n_iter == "auto" else super()._planned_epochs() + self.joint_iter

    def _start(self, data: TrainingSet) -> None:
        super()._start(data)
        self._joint: JointTrainer | None = None

    def _check_resumable(self) -> None:
        super()._check_resumable()
        if self._joint is not None:
            self._require_unchanged("n_chains", self.n_chains, len(self._joint.chains[0]))

    def _return_to(self, stopped: StoppedLayer) -> None:
        super()._return_to(stopped)
        self._joint = None

    def _epochs(self, data: TrainingSet) -> Iterator[dict[str, Any]]:
        yield from super()._epochs(data)
        if self._joint is None:
            self.stack_ = Stack.compose(self.layers_)
        settings = replace(
            self._training_settings(),
            learning_rate=self.joint_learning_rate,
            gibbs_steps=self.joint_gibbs_steps,
            momentum=0.0,
        )
        while sum(record["layer"] == "joint" for record in self.history_) < self.joint_iter:
            if self._joint is None:
                rng = split(self._rng)
                self._joint = JointTrainer.start(self.stack_, data.X, self.n_chains, rng)
            record = self._joint.epoch(self.stack_, data.X, settings, self.mean_field_steps)
            yield self._record(layer="joint", **record)

    def _hidden(self, visible: Array) -> list[Array]:
        return self.stack_.mean_field(visible, self.mean_field_steps)

    def _from_features(self, hidden: Array) -> Array:
        return self.stack_.downward(hidden)

    def _generate(self, visible: Array, n_steps: int, rng: np.random.Generator) -> Array:
        states = self.stack_.start_chains(visible, rng)
        self.stack_.gibbs(states, rng, n_steps)
        return self.stack_.conditional(states, 0)
