"""The settings of a layer's training."""

from dataclasses import dataclass

from csrbm.core.training.basis import Basis
from csrbm.core.training.penalties import Penalty

# The rate is multiplied by this power of the share of the updates that remain.
SCHEDULES = {"constant": 0, "linear": 1, "quadratic": 2}


@dataclass(frozen=True)
class TrainingSettings:
    """How to learn. The RBM estimator documents each field."""

    learning_rate: float = 0.01
    momentum: float = 0.9
    weight_decay: float = 0.0
    batch_size: int = 100
    gibbs_steps: int = 1
    sample_visible: bool = True
    persistent: bool = False
    centered: bool = False
    dropout: float = 0.0
    corruption: float = 0.0
    penalty: Penalty | None = None
    optimizer: str = "sgd"
    n_temperatures: int = 1
    n_persistent: int | None = None  # chains at each temperature. None is the batch size.
    schedule: str = "constant"
    last_update: int | None = None  # after which a falling rate is zero
    basis: Basis | None = None  # in which Adam steps and the weights decay
    decay_scale: float | None = None  # above it Adam's decay fades, as under Cauchy's prior

    @property
    def chain_count(self) -> int:
        return self.n_persistent or self.batch_size

    @property
    def has_plain_chains(self) -> bool:
        """One for each row of a batch, with no tempering or corruption."""
        is_one_each = self.chain_count == self.batch_size and self.n_temperatures == 1
        return is_one_each and not self.corruption

    @property
    def n_draws(self) -> int:
        """How many times one update with plain chains samples a layer, or dropout's mask."""
        return self.gibbs_steps * (1 + self.sample_visible) + self.persistent + bool(self.dropout)

    def rate_after(self, n_updates: int) -> float:
        if self.last_update is None:
            return self.learning_rate
        remaining = max(1 - n_updates / self.last_update, 0)
        return remaining ** SCHEDULES[self.schedule] * self.learning_rate
