"""What the two phases of an update find, and the gradient that follows from it."""

from dataclasses import dataclass

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch, Term
from csrbm.core.training.optimisers import Gradient, Offsets
from csrbm.core.training.thinning import Thinned


@dataclass
class Phases:
    machine: Thinned
    data: Batch  # v
    drive: Array  # vW
    hidden: Array  # q
    fantasy: Batch  # v_k
    negative: Array  # q_k
    error: float  # of the reconstructions, squared and summed
    activation: float  # the sum of q

    def gradient(self, positive: Array, offsets: Offsets | None) -> Gradient:
        """g_W = <v q> - <v_k q_k>, g_b = <v - v_k> and g_c = <q - q_k>, with `positive` for q."""
        positive, negative = self.machine.kept(positive), self.machine.kept(self.negative)
        if offsets:
            positive, negative = positive - offsets.hidden, negative - offsets.hidden
        up, down = scales = 1 / len(self.data), -1 / len(self.fantasy)
        terms = [Term(self.data, positive, up), Term(self.fantasy, negative, down)]
        visible = kernels.column_sums(self.data.values, self.fantasy.values, scales=scales)
        hidden = kernels.column_sums(positive, negative, scales=scales)
        if offsets:
            terms.append(Term(Batch(offsets.visible[None]), -hidden[None]))
        return Gradient(terms, visible, hidden, offsets)
