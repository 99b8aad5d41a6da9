"""How good a distribution that was learnt by tempering is, and how far that can be known."""

from dataclasses import dataclass

import numpy as np

from csrbm.core.arrays import Array, drawn_rows
from csrbm.core.likelihood import partition
from csrbm.core.likelihood.completion import Completion, complete
from csrbm.core.model.layer import Layer
from csrbm.core.sampling import mixing
from csrbm.core.sampling.tempering import Ladder
from csrbm.core.training.coded_rows import CodedRows

_N_RUNS, _N_TEMPERATURES = 100, 14_500  # of AIS
_N_ROUGH_TEMPERATURES, _N_ROUGH_BITS = 2500, 20
_N_CHAINS_FROM_DATA = 15


@dataclass
class Assessment:
    layer: Layer
    ladder: Ladder
    data: CodedRows  # what it was trained on
    rng: np.random.Generator

    def _complete(self, codes: Array) -> Completion:
        return complete(self.layer, codes, self.ladder.base_bias, self.rng)

    def _whole_rows(self, count: int) -> Array:
        drawn = self.data.codes[drawn_rows(self.data.shares, count, self.rng)]
        return self.layer.units.sample(self._complete(drawn).means.astype(np.float32), self.rng)

    def log_partitions(self, is_rough: bool = False) -> tuple[float, float]:
        """log Z by AIS and by reverse AIS, or twice its exact value."""
        layer, base, rng = self.layer, self.ladder.base_bias, self.rng
        n_bits = _N_ROUGH_BITS if is_rough else partition.MAX_ENUMERATED_UNITS
        if partition.can_enumerate(layer, n_bits):
            return (partition.exact_log_partition(layer),) * 2
        length = _N_ROUGH_TEMPERATURES if is_rough else _N_TEMPERATURES
        rows = self._whole_rows(_N_RUNS)
        forward, _ = partition.annealed_log_partition(layer, base, _N_RUNS, length, rng)
        reverse, _ = partition.reverse_log_partition(layer, base, rows, length, rng)
        return max(forward, self.data.shortcuts(rng).log_mass(layer)), reverse

    def held_out_score(self, shares: Array) -> float:
        """Short runs of AIS tell trials apart, and the less flattering one counts."""
        rows = np.flatnonzero(shares)
        log_mass = np.average(self._complete(self.data.codes[rows]).log_mass, weights=shares[rows])
        return float(log_mass) - max(self.log_partitions(is_rough=True))

    def r_hat(self) -> float:
        return mixing.r_hat(
            self.layer, self.ladder, self._whole_rows(_N_CHAINS_FROM_DATA), self.rng
        )
