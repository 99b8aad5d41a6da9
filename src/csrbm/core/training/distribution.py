"""The updates that learn a distribution: tempered chains that jump, and rows with gaps."""

import numpy as np

from csrbm.core.sampling import shortcuts
from csrbm.core.sampling.mixture import Mixture
from csrbm.core.sampling.tempering import Ladder
from csrbm.core.training.coded_rows import CodedRows, FilledRows
from csrbm.core.training.negative import Tempered
from csrbm.core.training.rule import Rule
from csrbm.core.training.trainer import Trainer

_STRETCH_UPDATES = 25  # which share one filling of the gaps, and one mixture to jump by
_N_PARTS = 100
# The chains' noise in the last updates stays in the modes' shares, so past this share of
# the budget every update has a jump.
_SETTLING_SHARE = 0.9


def ladder_of(trainer: Trainer) -> Ladder:
    return trainer.negative_phases[Tempered].ladder


def train(trainer: Trainer, data: CodedRows, rule: Rule, n_updates: int) -> dict[str, float]:
    """Returns the mean of the trainer's measures."""
    layer, rng, n_rows = trainer.layer, trainer.rng, n_updates * rule.batch_size
    assert rule.last_update is not None
    is_ending = trainer.n_updates + n_updates > _SETTLING_SHARE * rule.last_update
    stretch = _STRETCH_UPDATES * rule.batch_size
    hop = (1 if is_ending else shortcuts.JUMP_STEPS) * rule.batch_size
    drawn, measures = FilledRows(data, layer, n_rows, rng), []
    narrow_modes = drawn.shortcuts()
    for first in range(0, n_rows, stretch):
        codes = data.smoothed(drawn.take(slice(first, first + stretch)), rng)
        modes = Mixture(layer, data.states(codes[:_N_PARTS]), rng)
        for start in range(0, len(codes), hop):
            measures.append(trainer.epoch(data.states(codes[start : start + hop]), rule))
            shortcuts.jump(layer, ladder_of(trainer), modes, rng)
        narrow_modes.jump(layer, ladder_of(trainer), rng)
    return {key: float(np.mean([each[key] for each in measures])) for key in measures[0]}
