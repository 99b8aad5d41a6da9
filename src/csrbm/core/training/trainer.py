"""The one learning rule of every RBM and of every pretrained layer."""

import math
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array, Matrix, dense_rows, shuffled_rows
from csrbm.core.kernels import Batch
from csrbm.core.model.layer import Layer, PackedLayer
from csrbm.core.training import compiled, fused, negative
from csrbm.core.training.divergence import check_error, check_finite
from csrbm.core.training.negative import NegativePhase
from csrbm.core.training.optimisers import OPTIMISERS, Momentum, Offsets, Optimiser
from csrbm.core.training.penalties import Memory, Penalty, Phase
from csrbm.core.training.phases import Phases
from csrbm.core.training.rule import Rule
from csrbm.core.training.thinning import Thinned

_ROWS_AT_ONCE = 2000  # in compiled code, which Ctrl-C cannot stop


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
        self, data: Matrix, rule: Rule, max_updates: int | None = None, shares: Array | None = None
    ) -> dict[str, float]:
        """One shuffled pass, or the rest of `cut_epoch`, until `n_updates` reaches `max_updates`.

        `shares` weighs the rows. Returns the mean squared reconstruction error and mean activation
        of the pass so far.
        """
        epoch = self.cut_epoch or Epoch(shuffled_rows(data.shape[0], shares, self.rng))
        if epoch.order.max() >= data.shape[0]:  # the kernels check no bounds
            raise ValueError("The data lacks rows of the epoch that is to be finished")
        self.cut_epoch = None
        if self.optimiser.name != rule.optimizer:
            self.optimiser = OPTIMISERS[rule.optimizer].start(self.layer.parameters)
        with np.errstate(over="ignore", invalid="ignore"):  # the checks report it, with the remedy
            if compiled.covers(self.layer, rule):
                self._run_compiled(data, epoch, rule, max_updates)
            if epoch.n_rows_done < len(epoch.order) and self.may_update(max_updates):
                self._run_batches(data, epoch, rule, max_updates)
        check_finite(self.layer.parameters)
        if epoch.n_rows_done < len(epoch.order):
            self.cut_epoch = epoch
        n_visible, n_hidden = self.layer.weights.shape
        return {
            "reconstruction_error": epoch.squared_error / epoch.n_rows_done / n_visible,
            "mean_activation": epoch.activation / epoch.n_rows_done / n_hidden,
        }

    def _run_batches(self, data: Matrix, epoch: Epoch, rule: Rule, max_updates: int | None) -> None:
        layer, size = self.layer, rule.batch_size
        # Gaussian values have no bound, and so nor has the effect of rounding their weights.
        machine = PackedLayer(layer, kernels.packed(layer.weights, size, layer.units.is_binary))
        while (start := epoch.n_rows_done) < len(epoch.order) and self.may_update(max_updates):
            rows = dense_rows(data, epoch.order[start : start + size])
            if fused.covers(machine, rule, rows):
                phases = fused.sample(machine, rows, rule, self._negative_phase(rule), self.rng)
                check_error(phases.error, rows.size)
            else:
                phases = self._sample(machine, rows, rule)
            self._learn(machine, phases, rule.after(self.n_updates))
            epoch.n_rows_done += len(rows)
            epoch.squared_error += phases.error
            epoch.activation += phases.activation

    def _sample(self, whole: PackedLayer, rows: Array, rule: Rule) -> Phases:
        """The first half of an update: up from the data, down again, and on to the fantasies."""
        layer, rng, data = self.layer, self.rng, Batch(rows)
        machine = Thinned.draw(whole, rule, rng)
        drive = kernels.product(data, machine.weights)
        start = q = layer.activate(drive)
        if rule.corruption:
            damaged = layer.units.corrupt(data.values, rule.corruption, rng)
            start = machine.hidden_means(Batch(damaged))
        reconstruction = machine.visible_means(machine.sample_hidden(start, rng))
        error = kernels.squared_distance(data.values, reconstruction)
        check_error(error, layer.units.error_scale(data.values))

        chains = self._negative_phase(rule)
        fantasy, q_k = chains.run(machine, reconstruction, rule.gibbs_steps, rng)
        activation = float(kernels.column_sums(q).sum())
        return Phases(machine, data, drive, q, fantasy, q_k, error, activation)

    def _learn(self, machine: PackedLayer, phases: Phases, rule: Rule) -> None:
        """The second half: add the penalty's signal to q, and step along the gradient."""
        positive = q = phases.hidden
        if rule.penalty is not None:
            seen = Phase(self.layer.weights, phases.drive, q, phases.data.values, self.rng)
            positive = self._penalised(rule.penalty, seen)
        gradient = phases.gradient(positive, self.offsets if rule.centered else None)
        self.optimiser.ascend(machine, gradient, rule)
        if rule.centered:
            self.offsets.follow(phases.data.values, q)
        self.n_updates += 1

    def _run_compiled(
        self, data: Matrix, epoch: Epoch, rule: Rule, max_updates: int | None
    ) -> None:
        """`_run_batches` with many updates to each call of a kernel. It may leave some rows."""
        assert isinstance(self.optimiser, Momentum)
        totals, size = np.array([epoch.squared_error, epoch.activation]), rule.batch_size
        state = self.optimiser.steps, self._negative_phase(rule), totals
        first_batch = dense_rows(data, epoch.order[:size])
        if not (updates := compiled.Updates.prepare(self.layer, rule, *state, first_batch)):
            return
        order = epoch.order
        if not updates.takes_short_batches:
            order = order[: len(order) - (len(order) - epoch.n_rows_done) % size]
        is_at_hand = isinstance(data, np.ndarray) and data.flags.c_contiguous
        stride = -(-_ROWS_AT_ONCE // size) if is_at_hand else 1
        penalised = None if rule.penalty is None else partial(self._penalised, rule.penalty)
        while (start := epoch.n_rows_done) < len(order) and self.may_update(max_updates):
            n_wanted = stride if max_updates is None else min(stride, max_updates - self.n_updates)
            source, index = data, order[start : start + n_wanted * size]
            if not is_at_hand:
                source, index = dense_rows(data, index), np.arange(len(index))
            numbers = range(self.n_updates, self.n_updates + math.ceil(len(index) / size))
            rates = np.array([rule.rate_after(number) for number in numbers], source.dtype)
            updates.run(source, index, rates, self.rng, penalised)
            self.n_updates += len(rates)
            epoch.n_rows_done += len(index)
            epoch.squared_error, epoch.activation = totals.tolist()
            check_error(epoch.squared_error, epoch.n_rows_done * source.shape[1])

    def _penalised(self, penalty: Penalty, phase: Phase) -> Array:
        signal = penalty.signal(phase, self.penalty_memory)
        positive = np.add(phase.hidden, signal, dtype=phase.hidden.dtype)
        if positive.shape != phase.hidden.shape:
            raise ValueError(f"A penalty's signal must fit the shape {phase.hidden.shape}")
        return positive

    def _negative_phase(self, rule: Rule) -> NegativePhase:
        kind = negative.kind_for(rule)
        if kind not in self.negative_phases or not self.negative_phases[kind].suits(rule):
            started = kind.start(self.layer, self.offsets.visible, rule, self.rng)
            self.negative_phases[kind] = started
        return self.negative_phases[kind]


@dataclass
class StoppedLayer:
    """Where a stack's pretraining stood when a limit on the updates first stopped a layer."""

    level: int
    trainer: Trainer
    rng: np.random.Generator  # the stack's own, which starts the layers above
