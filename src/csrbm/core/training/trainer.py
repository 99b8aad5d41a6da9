"""The training of every RBM, and of every pretrained layer of a stack."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array, Matrix, dense_rows, shuffled_rows
from csrbm.core.kernels import Batch
from csrbm.core.model.layer import Layer
from csrbm.core.training import compiled, negative
from csrbm.core.training.divergence import check_error, check_finite
from csrbm.core.training.dropout import DropoutLayer
from csrbm.core.training.negative import NegativePhase
from csrbm.core.training.optimisers import OPTIMISERS, Gradient, Momentum, Offsets, Optimiser
from csrbm.core.training.penalties import Memory, Penalty, Phase, overrides
from csrbm.core.training.settings import TrainingSettings

_ROWS_AT_ONCE = 2000  # in compiled code, which Ctrl-C cannot stop


def _fitting(array: Array, value: Any, name: str) -> Array:
    """What a penalty returned, in the array's dtype and in a shape that broadcasts to its own."""
    value = np.asarray(value, array.dtype)
    try:
        is_quick = value.shape in (array.shape, array.shape[1:])  # `broadcast_to` is not
        return value if is_quick else np.broadcast_to(value, array.shape)
    except ValueError:
        message = f"A penalty's {name} must fit the shape {array.shape}, and has {value.shape}"
        raise ValueError(message) from None


@dataclass
class Epoch:
    """A shuffled pass over the rows, and how far it has come."""

    order: Array
    n_rows_done: int = 0
    squared_error: float = 0.0  # summed over those rows
    activation: float = 0.0


@dataclass
class Trainer:
    """A layer, with everything that its training carries from one batch to the next."""

    layer: Layer
    rng: np.random.Generator
    optimiser: Optimiser
    offsets: Offsets
    # The kind may change between epochs, and each that has been used keeps its chains.
    negative_phases: dict[type, Any] = field(default_factory=dict)
    penalty_memory: Memory = field(default_factory=dict)
    n_updates: int = 0
    cut_epoch: Epoch | None = None  # one that a limit on the updates stopped before its end

    @classmethod
    def start(cls, layer: Layer, data_mean: Array, rng: np.random.Generator) -> "Trainer":
        offsets = Offsets(data_mean.copy(), np.full_like(layer.hidden_bias, 0.5))
        return cls(layer, rng, Momentum.start(layer.parameters), offsets)

    def may_update(self, max_updates: int | None) -> bool:
        return max_updates is None or self.n_updates < max_updates

    def epoch(
        self,
        data: Matrix,
        settings: TrainingSettings,
        max_updates: int | None = None,
        row_weights: Array | None = None,
    ) -> dict[str, float]:
        """One shuffled pass, or the rest of `cut_epoch`, until `n_updates` reaches `max_updates`.

        Returns the mean squared reconstruction error and mean activation of the pass so far.
        """
        epoch = self.cut_epoch or Epoch(shuffled_rows(data.shape[0], row_weights, self.rng))
        if epoch.order.max() >= data.shape[0]:  # the kernels check no bounds
            raise ValueError("The data lacks rows of the epoch that is to be finished")
        self.cut_epoch = None
        self.layer.renew()
        if self.optimiser.name != settings.optimizer:
            self.optimiser = OPTIMISERS[settings.optimizer].start(self.layer.parameters)
        stop = len(epoch.order)
        if max_updates is not None:
            n_left = int(max_updates) - self.n_updates
            stop = min(stop, epoch.n_rows_done + n_left * settings.batch_size)
        with np.errstate(over="ignore", invalid="ignore"):  # the checks report it, with the remedy
            if compiled.covers(self.layer, settings):  # the usual case; `_update` has its maths
                self._run_compiled(data, epoch, stop, settings)
            if epoch.n_rows_done < stop:
                self._run_batches(data, epoch, stop, settings)
        check_finite(self.layer.parameters)
        if epoch.n_rows_done < len(epoch.order):
            self.cut_epoch = epoch
        n_visible, n_hidden = self.layer.weights.shape
        return {
            "reconstruction_error": epoch.squared_error / epoch.n_rows_done / n_visible,
            "mean_activation": epoch.activation / epoch.n_rows_done / n_hidden,
        }

    def _run_batches(
        self, data: Matrix, epoch: Epoch, stop: int, settings: TrainingSettings
    ) -> None:
        """Update until `stop` of the epoch's rows are done."""
        layer, size = self.layer, settings.batch_size
        # Gaussian values have no bound, and so nor has the effect of rounding their weights.
        weights = kernels.packed(layer.weights, size, may_round=layer.units.is_binary)
        for start in range(epoch.n_rows_done, stop, size):
            batch = Batch(dense_rows(data, epoch.order[start : start + size]))
            machine = DropoutLayer.draw(layer, weights, settings, self.rng)
            self._update(machine, batch, epoch, settings)

    def _update(
        self, machine: DropoutLayer, data: Batch, epoch: Epoch, settings: TrainingSettings
    ) -> None:
        """One step of contrastive divergence. `compiled` does the same for the commonest cases."""
        layer, rng = self.layer, self.rng
        # The positive phase.
        drive = kernels.product(data, machine.weights)
        start = q = layer.activate(drive)

        # The negative phase.
        if settings.corruption:
            damaged = layer.units.corrupt(data.values, settings.corruption, rng)
            start = machine.hidden_means(Batch(damaged))
        reconstruction = machine.visible_means(machine.sample_hidden(start, rng))
        error = kernels.squared_distance(data.values, reconstruction)
        check_error(error, layer.units.error_scale(data.values))
        chains = self._negative_phase(settings)
        fantasy, q_k = chains.run(machine, reconstruction, settings.gibbs_steps, rng)

        # The gradient, with the penalty's part, and the step.
        phase = Phase(layer.weights, drive, q, data.values, rng)
        positive = q if settings.penalty is None else q + self._signal_of(settings.penalty, phase)
        offsets = self.offsets if settings.centered else None
        gradient = Gradient.of(data, machine.kept(positive), fantasy, machine.kept(q_k), offsets)
        if settings.penalty is not None and overrides(settings.penalty, "gradient"):
            gradient.add(*self._gradient_of(settings.penalty, phase))
        self.optimiser.ascend(machine, gradient, settings.rate_after(self.n_updates), settings)
        if offsets:
            offsets.follow(data.values, q)

        self.n_updates += 1
        epoch.n_rows_done += len(data)
        epoch.squared_error += error
        epoch.activation += float(q.sum())

    def _run_compiled(
        self, data: Matrix, epoch: Epoch, stop: int, settings: TrainingSettings
    ) -> None:
        """`_run_batches` with many updates to each call of a kernel. It may leave some rows."""
        assert isinstance(self.optimiser, Momentum)
        layer, size, negative = self.layer, settings.batch_size, self._negative_phase(settings)
        totals = np.array([epoch.squared_error, epoch.activation])
        first_batch = dense_rows(data, epoch.order[:size])
        route = compiled.choose_route(
            layer, settings, self.optimiser, self.offsets, negative, totals, first_batch
        )
        if route is None:
            return
        if isinstance(route, compiled.LaidOut):  # which takes no short batch
            stop -= (stop - epoch.n_rows_done) % size
        # Other data is copied a batch at a time.
        is_readable = isinstance(data, np.ndarray) and data.flags.c_contiguous
        n_rows = size * math.ceil(_ROWS_AT_ONCE / size) if is_readable else size
        signal_of = partial(self._signal_of, settings.penalty)
        for start in range(epoch.n_rows_done, stop, n_rows):
            source, order = data, epoch.order[start : min(start + n_rows, stop)]
            if not is_readable:
                source, order = dense_rows(data, order), np.arange(len(order))
            numbers = range(self.n_updates, self.n_updates + math.ceil(len(order) / size))
            rates = np.array([settings.rate_after(number) for number in numbers], source.dtype)
            compiled.run(route, layer.weights, settings, source, order, rates, self.rng, signal_of)
            self.n_updates += len(rates)
            epoch.n_rows_done += len(order)
            epoch.squared_error, epoch.activation = totals.tolist()
            check_error(epoch.squared_error, epoch.n_rows_done * source.shape[1])

    def _signal_of(self, penalty: Penalty | None, phase: Phase) -> Array:
        assert penalty is not None
        return _fitting(phase.hidden, penalty.signal(phase, self.penalty_memory), "signal")

    def _gradient_of(self, penalty: Penalty, phase: Phase) -> tuple[Array, Array]:
        match penalty.gradient(phase, self.penalty_memory):
            case weights, hidden_bias:
                return (
                    _fitting(self.layer.weights, weights, "gradient of the weights"),
                    _fitting(self.layer.hidden_bias, hidden_bias, "gradient of the hidden biases"),
                )
        raise ValueError("A penalty's gradient must return the pair (weights, hidden_bias)")

    def _negative_phase(self, settings: TrainingSettings) -> NegativePhase:
        kind = negative.kind_for(settings)
        if kind not in self.negative_phases or not self.negative_phases[kind].suits(settings):
            started = kind.start(self.layer, self.offsets.visible, settings, self.rng)
            self.negative_phases[kind] = started
        return self.negative_phases[kind]


@dataclass
class StoppedLayer:
    """Where a stack's pretraining stood when a limit on the updates first stopped a layer."""

    level: int
    trainer: Trainer
    rng: np.random.Generator  # the stack's own, which starts the layers above
