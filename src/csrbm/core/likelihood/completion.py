"""Rows with missing entries: the probability of what is known, and the distribution of the rest.

Rows are codes, with -1 for a missing entry. There are three ways to sum over those:

- With few ways to fill a row, enumerate them.
- With little known, many of the model's own samples agree with it. Weigh those.
- Otherwise anneal, for as long as the runs disagree.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch
from csrbm.core.model.categories import Categorical
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import BERNOULLI, Discrete
from csrbm.core.sampling import jumps
from csrbm.core.sampling.mixture import Mixture
from csrbm.core.sampling.sampler import Clamp
from csrbm.core.sampling.tempering import Ladder

MAX_COMPLETIONS = 4096
_SAMPLES_TOLERANCE, _MAX_SAMPLED_UNITS = 0.05, 2**23
_ANNEALINGS = ((16, 30), (32, 150), (128, 400))  # runs and temperatures
_N_GIBBS_STEPS = 20
_MAX_ELEMENTS = 2**19  # elements in a working array


class Effort(NamedTuple):
    n_samples: int
    tolerance: float  # the standard error, in nats, at which annealing stops


# Filling a row needs less care than scoring it.
ROUGH, PRECISE = Effort(3000, 0.25), Effort(12_000, 0.03)


class Completion(NamedTuple):
    log_probability: Array  # of each row's known entries
    error: Array  # its standard error
    probabilities: Array  # (rows, values): of each value of each variable, given the known entries
    draws: Array  # (rows, draws, variables): codes of whole rows

    def put(self, rows: Array, part: "Completion") -> None:
        for whole, values in zip(self, part, strict=True):
            whole[rows] = values


def _chunks(rows: Array, width: int) -> list[Array]:
    """Row numbers, so few at a time that arrays with `width` elements for each stay small."""
    size = max(_MAX_ELEMENTS // width, 1)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def _choose(probabilities: Array, n_draws: int, rng: np.random.Generator) -> Array:
    """Column numbers, (rows, draws)."""
    if not n_draws:
        return np.empty((len(probabilities), 0), int)
    return np.array([rng.choice(len(row), n_draws, p=row) for row in probabilities])


def _average(log_weights: Array) -> tuple[Array, Array, Array]:
    """For each row: the log of the mean weight, its standard error, and the normalised weights."""
    count, peaks = log_weights.shape[1], log_weights.max(axis=1, keepdims=True)
    posterior = np.exp(log_weights - peaks).astype(np.float64)
    totals = posterior.sum(axis=1, keepdims=True)
    posterior /= totals
    error = np.sqrt(np.maximum(np.vecdot(posterior, posterior) - 1 / count, 0))
    return (peaks + np.log(totals / count))[:, 0], error, posterior


@dataclass
class Completer:
    layer: Layer
    ladder: Ladder
    log_partition: float
    rng: np.random.Generator
    effort: Effort = ROUGH

    def __post_init__(self) -> None:
        assert isinstance(self.layer.units, Discrete)
        self._units: Discrete = self.layer.units
        self._values = Categorical(self._units.n_values(len(self.layer.visible_bias)))
        self._sizes = np.array(self._values.sizes)
        # The weights and the bias of each value of each variable.
        self._table = np.column_stack([self.layer.weights, self.layer.visible_bias]).astype(float)
        if self._units.is_binary:
            self._table = np.kron(self._table, [[0], [1]])  # a row of zeros for each value 0

    def in_chunks(self, codes: Array, n_draws: int = 0) -> Iterator[tuple[Array, Completion]]:
        """Row numbers, with their completion."""
        width = max(len(self._table), n_draws * codes.shape[1])
        for rows in _chunks(np.arange(len(codes)), width):
            yield rows, self._complete(codes[rows], n_draws)

    def log_probabilities(self, codes: Array) -> Array:
        return np.concatenate([found.log_probability for _, found in self.in_chunks(codes)])

    def _complete(self, codes: Array, n_draws: int) -> Completion:
        is_missing, known = (
            codes < 0,
            np.nan_to_num(self._values.from_codes(codes, "float64"), False),
        )
        # What the known entries give: each hidden unit's input, and last the bias terms less log Z.
        sums = known @ self._table
        sums += np.append(self.layer.hidden_bias, -self.log_partition)
        draws = np.repeat(codes[:, None], n_draws, axis=1)
        log_probability = kernels.softplus_sum(sums[:, :-1].copy()) + sums[:, -1]
        found = Completion(log_probability, np.zeros(len(codes)), known, draws)

        is_hard = is_missing @ np.log2(self._sizes) > np.log2(MAX_COMPLETIONS) + 1e-9
        by_pattern: dict[bytes, list[int]] = {}
        for row in np.flatnonzero(is_missing.any(axis=1) & ~is_hard).tolist():
            by_pattern.setdefault(is_missing[row].tobytes(), []).append(row)
        for group in by_pattern.values():
            self._enumerate(found, np.array(group), np.flatnonzero(is_missing[group[0]]), sums)

        hard = np.flatnonzero(is_hard)
        for rows in _chunks(hard, self.effort.n_samples):
            found.put(rows, self._weighed(codes[rows], n_draws))
        hard = hard[found.error[hard] > _SAMPLES_TOLERANCE]
        is_annealed = np.zeros_like(is_hard)  # a longer annealing always replaces a shorter one
        for n_runs, n_temperatures in _ANNEALINGS:
            for rows in _chunks(hard, 2 * max(n_runs, n_draws) * len(self.layer.weights)):
                annealed = self._annealed(codes[rows], n_draws, n_runs, n_temperatures)
                is_better = is_annealed[rows] | (annealed.error < found.error[rows])
                is_annealed[rows] = is_better
                found.put(rows[is_better], Completion(*(part[is_better] for part in annealed)))
            hard = hard[found.error[hard] > self.effort.tolerance]
        return found

    def _enumerate(self, found: Completion, group: Array, columns: Array, sums: Array) -> None:
        """Sum over all ways to fill these columns, which all rows of the group lack."""
        spans = [slice(*self._values.bounds[i : i + 2]) for i in columns]
        fillings = np.zeros((1, sums.shape[1]))
        for span in spans:
            fillings = (fillings[:, None] + self._table[span]).reshape(-1, sums.shape[1])
        for rows in _chunks(group, fillings.size):
            inputs = (sums[rows, None, :-1] + fillings[:, :-1]).reshape(-1, sums.shape[1] - 1)
            log_masses = kernels.softplus_sum(inputs).reshape(len(rows), -1) + fillings[:, -1]
            log_mean, _, posterior = _average(log_masses)
            found.log_probability[rows] = sums[rows, -1] + log_mean + np.log(len(fillings))
            chosen = _choose(posterior, found.draws.shape[1], self.rng)
            for i, span in zip(columns, spans, strict=True):
                by_value = posterior.reshape(len(rows), self._sizes[i], -1)
                found.probabilities[rows, span], posterior = (
                    by_value.sum(axis=2),
                    by_value.sum(axis=1),
                )
                found.draws[rows, :, i], chosen = np.divmod(chosen, posterior.shape[1])

    def _by_value(self, means: Array) -> Array:
        if self._units.is_binary:
            return np.stack([1 - means, means], axis=2).reshape(len(means), -1)
        return means

    def _drawn(self, means: Array, clamp: Clamp, n_steps: int) -> Array:
        """Codes from means of shape (rows, draws, units). Gibbs steps part draws from one mean."""
        n_rows, n_draws, n_units = means.shape
        if not n_draws:
            return np.empty((n_rows, 0, len(self._sizes)), int)
        clamp = Clamp(*(np.repeat(a, n_draws, axis=0) for a in (clamp.values, clamp.known)))
        visible = clamp(self._units.sample(means.reshape(-1, n_units), self.rng))
        visible = self._units.sample(
            self.layer.run_chain(visible, n_steps, self.rng, clamp), self.rng
        )
        return self._units.codes(clamp(visible)).reshape(n_rows, n_draws, -1)

    @cached_property
    def _samples(self) -> Mixture:
        n_units = len(self.layer.weights)
        n_rows = min(self.effort.n_samples, _MAX_SAMPLED_UNITS // n_units)
        rows = jumps.sample(self.layer, self.ladder, n_rows, jumps.JUMP_STEPS, self.rng)
        return Mixture(self.layer, rows.reshape(-1, n_units), self.rng)

    def _weighed(self, codes: Array, n_draws: int) -> Completion:
        """p(known) is the mean of p(known | h) over the model's samples, and needs no log Z."""
        clamp = Clamp.of_present(self._units.from_codes(codes, "float32"))
        log_probability, error, posterior = _average(self._samples.log_probabilities(clamp.values))
        means = clamp(posterior.astype(np.float32) @ self._samples.means)
        chosen = self._samples.means[_choose(posterior, n_draws, self.rng)]
        return Completion(
            log_probability, error, self._by_value(means), self._drawn(chosen, clamp, 1)
        )

    def _annealed(self, codes: Array, n_draws: int, n_runs: int, n_temperatures: int) -> Completion:
        """Importance weights let runs that end in different modes count for what those are worth.

        At first the missing entries are independent, and the hidden units see their base rates.
        Known entries act in full throughout, and so steer each run toward a mode that suits them.
        """
        layer, units, rng, base = self.layer, self._units, self.rng, self.ladder.base_bias
        given = Clamp.of_present(units.from_codes(codes, "float32"))
        clamp, shift = given.tiled(n_runs), layer.visible_bias - base
        weights = kernels.packed(layer.weights, len(clamp.values))
        means = units.means(np.zeros_like(clamp.values), 0.0, base)
        start = clamp(means) @ layer.weights + layer.hidden_bias
        known = np.nan_to_num(clamp.values)
        log_weights = kernels.softplus_sum(start) - self.log_partition + known @ base.astype(float)
        log_weights += np.tile((codes < 0) @ units.log_normalisers(base.astype(float)), n_runs)
        for previous, beta in pairwise(np.linspace(0, 1, n_temperatures + 1).tolist()):
            visible = clamp(units.sample(means, rng))
            change = kernels.product(Batch(visible), weights) + layer.hidden_bias - start
            inputs = start + beta * change
            log_weights += (beta - previous) * (visible @ shift) + kernels.softplus_sum(inputs)
            log_weights -= kernels.softplus_sum(start + previous * change)
            hidden = BERNOULLI.sample(kernels.logistic(inputs, 1, 0 * layer.hidden_bias), rng)
            drive = kernels.product(Batch(hidden), weights, transposed=True)
            means = units.means(drive, beta, base + beta * shift)
        total = np.zeros_like(means)
        for _ in range(_N_GIBBS_STEPS):
            means = layer.run_chain(clamp(units.sample(means, rng)), 1, rng)
            total += means

        log_probability, error, posterior = _average(log_weights.reshape(n_runs, -1).T)
        means, total = (a.reshape(n_runs, len(codes), -1) for a in (means, total))
        probabilities = self._by_value(
            given(np.einsum("rk,kru->ru", posterior, total) / _N_GIBBS_STEPS)
        )
        chosen = means[_choose(posterior, n_draws, rng), np.arange(len(codes))[:, None]]
        return Completion(
            log_probability, error, probabilities, self._drawn(chosen, given, _N_GIBBS_STEPS)
        )
