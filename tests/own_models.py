"""A user's own classes, which the stored pickles name."""

from dataclasses import dataclass

from csrbm import RBM, Penalty


@dataclass
class Quiet(Penalty):
    strength: float = 0.1

    def signal(self, phase, memory):
        memory["last"] = phase.hidden[0].copy()
        return -self.strength * phase.hidden


class Doubled(RBM):
    def transform(self, X):
        return 2 * super().transform(X)
