"""The log partition function of an RBM: by enumeration, or by annealed importance sampling."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import logsumexp, softmax

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch
from csrbm.core.model.categories import Categorical
from csrbm.core.model.layer import Layer, PackedLayer
from csrbm.core.model.units import Discrete
from csrbm.core.sampling.sampler import gibbs_step

MAX_ENUMERATED_UNITS = 25
_BLOCK_BITS = 8


def _bits(numbers: Array, n_bits: int) -> Array:
    return ((numbers[:, None] >> np.arange(n_bits)) & 1).astype(np.float64)


def n_states(layer: Layer) -> tuple[float, int]:
    """Of the visible layer and of the hidden one."""
    units, n_visible = layer.units, len(layer.visible_bias)
    visible = math.prod(units.n_values(n_visible)) if isinstance(units, Discrete) else math.inf
    return visible, 2 ** len(layer.hidden_bias)


def can_enumerate(layer: Layer, n_bits: int = MAX_ENUMERATED_UNITS) -> bool:
    return min(n_states(layer)) <= 2**n_bits


def _summed_over_categories(layer: Layer, units: Categorical) -> float:
    total, count = -np.inf, math.prod(units.sizes)
    for start in range(0, count, 2**12):
        numbers = np.arange(start, min(start + 2**12, count))
        rows = units.from_codes(np.column_stack(np.unravel_index(numbers, units.sizes)), "float64")
        total = np.logaddexp(total, logsumexp(-layer.free_energy(rows)))
    return float(total)


def _summed_over_hidden(layer: Layer, units: Categorical) -> float:
    """Each variable's sum of exp(a + b), for all states of two halves of h, is a matrix product."""
    n_hidden = len(layer.hidden_bias)
    log_scales, odds = [], []
    for half, bias in zip(np.array_split(range(n_hidden), 2), (layer.visible_bias, 0), strict=True):
        hidden = _bits(np.arange(2 ** len(half)), len(half))
        inputs = np.split(hidden @ layer.weights.T[half] + bias, units.bounds[1:-1], axis=1)
        log_scales.append(hidden @ layer.hidden_bias[half] + sum(logsumexp(x, 1) for x in inputs))
        odds.append([softmax(x, axis=1) for x in inputs])
    total = -np.inf
    for start in range(0, len(log_scales[0]), 2**5):
        block = slice(start, start + 2**5)
        terms = sum(np.log(first[block] @ second.T) for first, second in zip(*odds, strict=True))
        total = np.logaddexp(total, logsumexp(terms + log_scales[0][block, None] + log_scales[1]))
    return float(total)


def exact_log_partition(layer: Layer) -> float:
    """Enumerate the layer with fewer states, a block of them at a time, and sum out the other."""
    n_visible, n_hidden = n_states(layer)
    if isinstance(layer.units, Categorical) and n_visible < n_hidden and can_enumerate(layer):
        return _summed_over_categories(layer, layer.units)
    weights, own_bias, other_bias = layer.weights.T, layer.hidden_bias, layer.visible_bias
    if layer.units.is_binary and len(other_bias) < len(own_bias):
        weights, own_bias, other_bias = layer.weights, other_bias, own_bias
    if len(own_bias) > MAX_ENUMERATED_UNITS:
        raise ValueError(
            f"The exact sum would run over 2^{len(own_bias)} states, and the limit is "
            f'2^{MAX_ENUMERATED_UNITS}. Use method="ais".'
        )
    if isinstance(layer.units, Categorical):
        return _summed_over_hidden(layer, layer.units)
    n_low = min(len(own_bias), _BLOCK_BITS)
    n_high = len(own_bias) - n_low
    low = _bits(np.arange(2**n_low), n_low)
    low_inputs, low_terms = low @ weights[:n_low] + other_bias, low @ own_bias[:n_low]
    total = -np.inf
    for number in range(2**n_high):
        high = _bits(np.array([number]), n_high)
        terms = layer.units.log_normaliser(low_inputs + high @ weights[n_low:])
        terms += low_terms + high @ own_bias[n_low:]
        total = np.logaddexp(total, np.logaddexp.reduce(terms))
    return float(total)


@dataclass
class Annealing:
    """The path between a layer and independent visible units with `base_bias`."""

    layer: Layer
    base_bias: Array
    n_temperatures: int

    @property
    def betas(self) -> Array:
        """From 0 to 1. The steps shrink toward the end, where the distribution changes fastest."""
        return 1 - np.linspace(1, 0, self.n_temperatures + 1) ** 1.5

    @property
    def log_base(self) -> float:
        """log Z at beta = 0."""
        visible = self.layer.units.log_normaliser(self.base_bias.astype(np.float64)[None])[0]
        return visible + len(self.layer.hidden_bias) * np.log(2)

    def from_base(self, n_rows: int, dtype: str, rng: np.random.Generator) -> Array:
        units, zeros = self.layer.units, np.zeros((n_rows, len(self.base_bias)), dtype)
        return units.sample(units.means(zeros, 0.0, self.base_bias.astype(dtype)), rng)

    def run(self, start: Array, betas: Array, rng: np.random.Generator) -> Array:
        """Take each row through `betas`, in its dtype. Returns the log weights."""
        layer, dtype = self.layer, start.dtype
        weights = np.ascontiguousarray(layer.weights, dtype)
        hidden_bias, base_bias = layer.hidden_bias.astype(dtype), self.base_bias.astype(dtype)
        shift = layer.visible_bias.astype(dtype) - base_bias
        visible, packed = Batch(start), kernels.packed(weights, len(start))
        log_weights = np.zeros(len(start))
        for previous, beta in pairwise(betas.tolist()):
            drive = kernels.product(visible, packed)
            inputs = drive + hidden_bias
            log_weights += (beta - previous) * (visible.values @ shift)
            log_weights += kernels.softplus_sum(beta * inputs) - kernels.softplus_sum(
                previous * inputs
            )
            biases = base_bias + beta * shift, beta * hidden_bias
            tempered = Layer(weights, *biases, layer.units, beta, beta)
            machine = PackedLayer(tempered, packed)
            visible = gibbs_step(machine, tempered.activate(drive), rng).visible
        return log_weights


def annealed_log_partition(
    layer: Layer, base_bias: Array, n_runs: int, n_temperatures: int, rng: np.random.Generator
) -> tuple[float, float]:
    """Anneal from independent visible units with `base_bias`. Returns log Z and its error."""
    path = Annealing(layer, base_bias, n_temperatures)
    log_weights = path.run(path.from_base(n_runs, "float64", rng), path.betas, rng)
    log_mean = logsumexp(log_weights) - np.log(n_runs)
    # The delta method: the error of a logarithm is the relative error of its argument.
    error = np.exp(log_weights - log_mean).std(ddof=1) / np.sqrt(n_runs)
    return float(path.log_base + log_mean), float(error)


def reverse_log_partition(
    layer: Layer, base_bias: Array, rows: Array, n_temperatures: int, rng: np.random.Generator
) -> tuple[float, float]:
    """Anneal from rows of data to the base (Burda, Grosse and Salakhutdinov 2015).

    Returns the mean of the runs' estimates of log Z, which tends to be too high, and its error.
    """
    path = Annealing(layer, base_bias, n_temperatures)
    start = layer.gibbs(rows, rng).astype(np.float64)
    estimates = path.log_base - path.run(start, path.betas[::-1], rng)
    return float(estimates.mean()), float(estimates.std(ddof=1) / np.sqrt(len(rows)))
