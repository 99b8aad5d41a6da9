"""How good a distribution that was learnt by tempering is, and how far that can be known."""

from dataclasses import dataclass

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.likelihood import partition
from csrbm.core.likelihood.completion import Completer
from csrbm.core.model.layer import Layer
from csrbm.core.sampling import jumps, mixing
from csrbm.core.sampling.tempering import Ladder
from csrbm.core.training.coded_rows import CodedRows, FilledRows

_N_RUNS, _LENGTHS = 100, (600, 2500, 14_500)  # of AIS, which stops once its two values are close
_CLOSE = 0.05  # nats
_N_ROUGH_BITS = 20  # a trial's log Z is exact up to 2^20 states
_N_CHAINS_FROM_DATA, _MIXED_R_HAT = 15, 1.15
_N_ROWS, _N_SAMPLES = 5000, 4500  # whose means are compared


@dataclass
class Assessment:
    layer: Layer
    ladder: Ladder
    data: CodedRows  # what it was trained on
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self._filled = FilledRows(self.data, self.layer, _N_ROWS, self.rng)

    def _whole_rows(self, count: int) -> Array:
        return self.data.states(self._filled.take(slice(count)))

    def log_partitions(self, is_rough: bool = False) -> tuple[float, float]:
        """log Z by AIS and by reverse AIS, or twice its exact value."""
        layer, base, rng = self.layer, self.ladder.base_bias, self.rng
        n_bits = _N_ROUGH_BITS if is_rough else partition.MAX_ENUMERATED_UNITS
        if partition.can_enumerate(layer, n_bits):
            return (partition.exact_log_partition(layer),) * 2
        rows, least = self._whole_rows(_N_RUNS), self._filled.narrow_modes().log_mass(layer)
        for length in _LENGTHS[:-1] if is_rough else _LENGTHS:
            forward, error = partition.annealed_log_partition(layer, base, _N_RUNS, length, rng)
            reverse, other = partition.reverse_log_partition(layer, base, rows, length, rng)
            if max(abs(reverse - forward), least - forward, 2 * error, 2 * other) < _CLOSE:
                break
        return max(forward, least), reverse

    def held_out_score(self, rows: CodedRows) -> float:
        """Short runs of AIS tell trials apart, and the less flattering one counts."""
        log_partition = max(self.log_partitions(is_rough=True))
        completer = Completer(self.layer, self.ladder, log_partition, self.rng)
        return float(np.average(completer.log_probabilities(rows.codes), weights=rows.counts))

    def r_hat(self) -> float:
        """Chains that agree after a short run need no long one."""
        rows = self._whole_rows(_N_CHAINS_FROM_DATA)
        short = mixing.r_hat(self.layer, self.ladder, rows, self.rng, is_short=True)
        if short < _MIXED_R_HAT:
            return short
        return mixing.r_hat(self.layer, self.ladder, rows, self.rng)

    def mean_gap(self) -> float:
        """The largest difference, beyond noise, between a unit's mean in samples and in data.

        Where the likelihood is greatest there is none, whatever the weight decay.
        """
        rows = self.data.states(self.data.smoothed(self._filled.take(slice(None)), self.rng))
        drawn = jumps.sample(self.layer, self.ladder, _N_SAMPLES, jumps.JUMP_STEPS, self.rng)
        by_chain = drawn.mean(axis=0)
        noise = np.sqrt(by_chain.var(axis=0) / len(by_chain) + rows.var(axis=0) / len(rows))
        return float(
            np.max(np.abs(by_chain.mean(axis=0) - rows.mean(axis=0)) - 2 * noise, initial=0)
        )
