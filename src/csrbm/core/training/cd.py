"""Contrastive divergence: the one learning rule of every RBM and of every pretrained layer."""

from dataclasses import dataclass, field, replace

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array, Matrix, dense_rows, shuffled_rows
from csrbm.core.kernels import Batch, Packed, Term, Weights, phases
from csrbm.core.kernels.phases import BinaryPhases, Sampling
from csrbm.core.model.layer import Layer, PackedLayer
from csrbm.core.model.units import BERNOULLI
from csrbm.core.sampling.sampler import Clamp, Clamped, GibbsSampler
from csrbm.core.sampling.tempering import Ladder
from csrbm.core.training import adam
from csrbm.core.training.penalties import Memory, Phase
from csrbm.core.training.rule import Rule

_OFFSET_RATE = 0.01  # as in Melchior, Fischer and Wiskott 2016
# A reconstruction error this many times the data's own power means divergence.
_RUNAWAY = 1e6
# The gradient of a larger batch may be better left to BLAS.
_MAX_FUSED_ROWS = 300


class DivergenceError(FloatingPointError, ValueError):
    """Training ran off to infinity."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"Training diverged: {what} became non-finite or huge. Lower learning_rate, and "
            "standardise the columns (StandardScaler) if the visible units are Gaussian."
        )


def _check_error(error: float, scale: float) -> None:
    if not error < _RUNAWAY * scale:
        raise DivergenceError("the reconstruction error")


def _masked(hidden: Array, mask: Array | None) -> Array:
    return hidden if mask is None else hidden * mask[: len(hidden)]


@dataclass
class _Thinned(PackedLayer):
    """A layer as one update's chains see it: without the dropped units."""

    mask: Array | None  # 1 for each hidden unit that a row keeps
    samples_visible: bool

    def sample_hidden(self, means: Array, rng: np.random.Generator) -> Batch:
        return super().sample_hidden(_masked(means, self.mask), rng)

    def sample_visible(self, means: Array, rng: np.random.Generator) -> Batch:
        return super().sample_visible(means, rng) if self.samples_visible else Batch(means)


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
    steps: list[Array]  # momentum of the weights, the visible bias and the hidden bias
    visible_offset: Array
    hidden_offset: Array
    chains: Array | None = None  # hidden states where the last negative phase ended
    penalty_memory: Memory = field(default_factory=dict)
    n_updates: int = 0
    cut_epoch: Epoch | None = None  # one that a limit on the updates stopped before its end
    squares: list[Array] | None = None  # Adam's, for which `steps` holds the mean gradients
    ladder: Ladder | None = None  # the tempered chains

    @classmethod
    def start(cls, layer: Layer, data_mean: Array, rng: np.random.Generator) -> "Trainer":
        parameters = layer.weights, layer.visible_bias, layer.hidden_bias
        steps = [np.zeros_like(parameter) for parameter in parameters]
        return cls(layer, rng, steps, data_mean.copy(), np.full_like(layer.hidden_bias, 0.5))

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
        layer = self.layer
        # Gaussian values have no bound, and so nor has the effect of rounding their weights.
        weights = kernels.packed(layer.weights, rule.batch_size, may_round=layer.units.is_binary)
        binary = self._binary_phases(weights, rule)
        with np.errstate(over="ignore", invalid="ignore"):  # reported below, with the remedy
            for start in range(epoch.n_rows_done, len(epoch.order), rule.batch_size):
                if not self.may_update(max_updates):
                    self.cut_epoch = epoch
                    break
                index = epoch.order[start : start + rule.batch_size]
                coming = epoch.order[start + rule.batch_size : start + 2 * rule.batch_size]
                now = rule.after(self.n_updates)
                error, activation = self._learn(data, index, coming, weights, binary, now)
                self.n_updates += 1
                epoch.n_rows_done += len(index)
                epoch.squared_error += error
                epoch.activation += activation
        for parameter in (layer.weights, layer.visible_bias, layer.hidden_bias):
            if not np.isfinite(parameter).all():
                raise DivergenceError("the weights")
        n_visible, n_hidden = layer.weights.shape
        return {
            "reconstruction_error": epoch.squared_error / epoch.n_rows_done / n_visible,
            "mean_activation": epoch.activation / epoch.n_rows_done / n_hidden,
        }

    def _learn(
        self,
        data: Matrix,
        index: Array,
        coming: Array,
        weights: Weights,
        binary: BinaryPhases | None,
        rule: Rule,
    ) -> tuple[float, float]:
        """One update from data[index], by the quicker route. `coming` is the next one's index."""
        if rule.persistent and (self.chains is None or len(self.chains) != rule.chain_count):
            self.chains = np.zeros((rule.chain_count, len(self.layer.hidden_bias)), data.dtype)
        if not (isinstance(data, np.ndarray) and data.flags.c_contiguous):
            data, index, coming = dense_rows(data, index), np.arange(len(index)), coming[:0]
        if binary and len(index) == binary.n_rows and phases.suits(binary.weights, data, index):
            return self._update_binary(data, index, coming, binary, rule)
        return self._update(Batch(data[index]), weights, rule)

    def _update(self, data: Batch, weights: Weights, rule: Rule) -> tuple[float, float]:
        """Learn from one mini-batch. Returns its summed squared error and activation."""
        layer, machine = self.layer, self._thin(len(data), rule, weights)
        if rule.filling_steps:
            data = self._filled(data.values, machine, rule)
        drive = kernels.product(data, weights)
        start = q = layer.activate(drive)
        if rule.corruption:
            damaged = layer.units.corrupt(data.values, rule.corruption, self.rng)
            start = machine.hidden_means(Batch(damaged))
        means = machine.visible_means(machine.sample_hidden(start, self.rng))
        error = kernels.squared_distance(data.values, means)
        _check_error(error, layer.units.error_scale(data.values))
        fantasy, negative = self._run_chains(machine, means, rule)

        positive = self._penalised(Phase(layer.weights, drive, q, data.values), rule)
        positive, negative = _masked(positive, machine.mask), _masked(negative, machine.mask)
        self._ascend(data, q, positive, fantasy, negative, weights, rule)
        return error, float(kernels.column_sums(q).sum())

    def _filled(self, rows: Array, machine: _Thinned, rule: Rule) -> Batch:
        """Missing entries are latent: they are sampled with the others clamped."""
        clamp = Clamp.of_present(rows)
        start, sampler = Batch(clamp(self.visible_offset)), GibbsSampler(self.rng)
        return sampler.run(Clamped(machine, clamp), start, rule.filling_steps).visible

    def _binary_phases(self, weights: Weights, rule: Rule) -> BinaryPhases | None:
        """The fused kernels for whole batches, if they cover this rule."""
        is_plain = self.layer.units == BERNOULLI and not rule.dropout and not rule.corruption
        has_plain_chains = rule.n_temperatures == 1 and rule.chain_count == rule.batch_size
        if (
            not (is_plain and has_plain_chains and isinstance(weights, Packed))
            or rule.filling_steps
        ):
            return None
        is_fused = rule.sample_visible and not rule.centered and rule.optimizer == "sgd"
        is_fused = is_fused and rule.batch_size <= _MAX_FUSED_ROWS
        n_dense = int(rule.penalty is not None) if is_fused else 2
        sampling = Sampling(rule.gibbs_steps, bool(rule.sample_visible), bool(rule.persistent))
        return BinaryPhases(weights, rule.batch_size, sampling, n_dense)

    def _update_binary(
        self, source: Array, index: Array, coming: Array, found: BinaryPhases, rule: Rule
    ) -> tuple[float, float]:
        """`_update`, with the same draws from the generator."""
        layer = self.layer
        if rule.persistent:
            self.chains = np.array(self.chains, order="C")  # a user may hold `h_samples_`
        biases, gains = (layer.visible_bias, layer.hidden_bias), (layer.up_gain, layer.down_gain)
        chains = self.chains if rule.persistent else None
        found.run(source, index, coming, biases, gains, chains, self.rng)
        _check_error(found.error, len(index) * source.shape[1])
        positive = q = found.positive
        if rule.penalty is not None:
            positive = self._penalised(Phase(layer.weights, found.drive, q, found.dense[0]), rule)
        if len(found.dense) == 2:
            data, fantasy = map(Batch, found.dense)
            self._ascend(data, q, positive, fantasy, found.negative, found.weights, rule)
        else:
            rate = rule.learning_rate
            factors = np.array([rule.momentum, rate, rate * rule.weight_decay], q.dtype)
            self._ascend_biases(*found.ascend(positive, self.steps[0], factors), rule)
        return found.error, found.activation

    def _penalised(self, phase: Phase, rule: Rule) -> Array:
        q = phase.hidden
        if rule.penalty is None:
            return q
        return np.add(q, rule.penalty.signal(phase, self.penalty_memory), dtype=q.dtype)

    def _thin(self, n_rows: int, rule: Rule, weights: Weights) -> _Thinned:
        """Draw the dropout mask that both phases of an update share."""
        layer = self.layer
        if not rule.dropout:
            return _Thinned(layer, weights, None, rule.sample_visible)
        shape = max(rule.batch_size, rule.chain_count, n_rows), len(layer.hidden_bias)
        mask = kernels.bernoulli(np.full(shape, 1 - rule.dropout, layer.weights.dtype), self.rng)
        # The kept units speak for the dropped ones, so the whole layer needs no rescaling.
        rescaled = replace(layer, down_gain=layer.down_gain / (1 - rule.dropout))
        return _Thinned(rescaled, weights, mask, rule.sample_visible)

    def _run_chains(self, machine: _Thinned, means: Array, rule: Rule) -> tuple[Batch, Array]:
        """v_k and q_k, starting from the reconstruction `means` or from the persistent chains."""
        if rule.n_temperatures > 1:
            visible = Batch(self._ladder_for(rule).run(machine, rule.gibbs_steps, self.rng))
            return visible, machine.hidden_means(visible)
        if rule.persistent:
            assert self.chains is not None
            means = machine.visible_means(Batch(_masked(self.chains, machine.mask)))
        visible = machine.sample_visible(means, self.rng)  # which ends the first step
        if rule.gibbs_steps > 1:
            visible = GibbsSampler(self.rng).run(machine, visible, rule.gibbs_steps - 1).visible
        q = machine.hidden_means(visible)
        if rule.persistent:
            self.chains = kernels.bernoulli(q, self.rng)
        return visible, q

    def _ladder_for(self, rule: Rule) -> Ladder:
        shape = rule.n_temperatures, rule.chain_count
        if self.ladder is None or self.ladder.visible.shape[:2] != shape:
            units, means = self.layer.units, self.visible_offset
            rows = units.sample(np.tile(means, (rule.chain_count, 1)), self.rng)
            self.ladder = Ladder.start(rows, rule.n_temperatures, units.bias_for(means))
        return self.ladder

    def _ascend(
        self,
        data: Batch,
        q: Array,
        positive: Array,
        fantasy: Batch,
        negative: Array,
        weights: Weights,
        rule: Rule,
    ) -> None:
        """Step along g_W = <v q> - <v_k q_k>, g_b = <v - v_k> and g_c = <q - q_k>."""
        if rule.centered:
            positive, negative = positive - self.hidden_offset, negative - self.hidden_offset
        up, down = scales = 1 / len(data), -1 / len(fantasy)
        terms = [Term(data, positive, up), Term(fantasy, negative, down)]
        visible_gradient = kernels.column_sums(data.values, fantasy.values, scales=scales)
        hidden_gradient = kernels.column_sums(positive, negative, scales=scales)
        if rule.centered:
            terms.append(Term(Batch(self.visible_offset[None]), -hidden_gradient[None]))
        step = self._step_by_adam if rule.optimizer == "adam" else self._step_by_momentum
        step(weights, terms, visible_gradient, hidden_gradient, rule)
        if rule.centered:
            for offset, values in ((self.visible_offset, data.values), (self.hidden_offset, q)):
                offset += _OFFSET_RATE * (kernels.column_sums(values) / len(q) - offset)

    def _step_by_momentum(
        self, weights: Weights, terms: list[Term], visible: Array, hidden: Array, rule: Rule
    ) -> None:
        """The terms make up the weights' gradient. `visible` and `hidden` are the biases'."""
        if rule.centered:
            # The centred model's step, written in the parameters of the ordinary one.
            for batch, signal, scale in terms:
                visible -= (scale * (signal @ self.hidden_offset)) @ batch.values
                hidden -= (scale * (batch.values @ self.visible_offset)) @ signal
        rate, momentum = rule.learning_rate, rule.momentum
        kernels.ascend_outer(weights, self.steps[0], terms, rate, momentum, rule.weight_decay)
        self._ascend_biases(visible, hidden, rule)

    def _step_by_adam(
        self, weights: Weights, terms: list[Term], visible: Array, hidden: Array, rule: Rule
    ) -> None:
        self.squares = self.squares or [np.zeros_like(step) for step in self.steps]
        gradient = kernels.outer(terms) - rule.weight_decay * self.layer.weights
        adam.ascend(
            self.layer,
            [gradient, visible, hidden],
            self.steps,
            self.squares,
            step_number=self.n_updates + 1,
            rate=rule.learning_rate,
            momentum=rule.momentum,
            offsets=(self.visible_offset, self.hidden_offset) if rule.centered else None,
        )
        if isinstance(weights, Packed):
            weights.refresh()

    def _ascend_biases(self, visible_gradient: Array, hidden_gradient: Array, rule: Rule) -> None:
        layer, rate, momentum = self.layer, rule.learning_rate, rule.momentum
        kernels.ascend(layer.visible_bias, self.steps[1], visible_gradient, rate, momentum)
        kernels.ascend(layer.hidden_bias, self.steps[2], hidden_gradient, rate, momentum)


@dataclass
class StoppedLayer:
    """Where a stack's pretraining stood when a limit on the updates first stopped a layer."""

    level: int
    trainer: Trainer
    rng: np.random.Generator  # the stack's own, which starts the layers above
