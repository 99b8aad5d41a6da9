"""The updates that learn a distribution: tempered chains that jump, and incomplete rows."""

import numpy as np

from csrbm.core.sampling import jumps
from csrbm.core.sampling.mixture import Mixture
from csrbm.core.sampling.tempering import Ladder
from csrbm.core.training.coded_rows import CodedRows, FilledRows
from csrbm.core.training.negative import Tempered
from csrbm.core.training.settings import TrainingSettings
from csrbm.core.training.trainer import Trainer

_BLOCK_UPDATES = 25  # which have one filling of the missing entries, and one mixture to jump by
_N_PARTS = 100  # of that mixture
# Noise in the last updates stays in the modes' weights, so after this point each update has a jump.
_ENDING = 0.9


def ladder_of(trainer: Trainer) -> Ladder:
    return trainer.negative_phases[Tempered].ladder


def train(
    trainer: Trainer, data: CodedRows, rule: TrainingSettings, n_updates: int
) -> dict[str, float]:
    """Returns the mean of the trainer's measures."""
    layer, rng, n_rows = trainer.layer, trainer.rng, n_updates * rule.batch_size
    assert rule.last_update is not None
    is_ending = trainer.n_updates + n_updates > _ENDING * rule.last_update
    block_rows = _BLOCK_UPDATES * rule.batch_size
    rows_per_jump = (1 if is_ending else jumps.JUMP_STEPS) * rule.batch_size
    drawn, measures = FilledRows(data, layer, n_rows, rng), []
    narrow_modes = drawn.narrow_modes()
    for first in range(0, n_rows, block_rows):
        codes = data.smoothed(drawn.take(slice(first, first + block_rows)), rng)
        modes = Mixture(layer, data.states(codes[:_N_PARTS]), rng)
        for start in range(0, len(codes), rows_per_jump):
            measures.append(trainer.epoch(data.states(codes[start : start + rows_per_jump]), rule))
            jumps.jump(layer, ladder_of(trainer), modes, rng)
        narrow_modes.jump(layer, ladder_of(trainer), rng)
    return {key: float(np.mean([each[key] for each in measures])) for key in measures[0]}
