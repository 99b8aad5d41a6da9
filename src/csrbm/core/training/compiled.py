"""The commonest training, with whole updates in compiled code and the same draws as without."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch, Packed, products
from csrbm.core.kernels.chain import DRIVE, POSITIVE
from csrbm.core.kernels.updates import SAMPLE, STEP, LaidOut, RowByRow, Training
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import BERNOULLI
from csrbm.core.training.negative import NegativePhase, Persistent
from csrbm.core.training.optimisers import Momentum
from csrbm.core.training.penalties import Phase, overrides
from csrbm.core.training.rule import Rule

# The gradient of a larger batch may be better left to BLAS.
MAX_ROWS = 300
# With more rows, it pays to lay the weights out for each batch, unless the layer is small.
FEW_ROWS = 12


def covers(layer: Layer, settings: Rule) -> bool:
    return (
        layer.units == BERNOULLI
        and settings.has_plain_chains
        and settings.optimizer == Momentum.name
        and not settings.centered
        and not overrides(settings.penalty, "gradient")
        and settings.batch_size <= MAX_ROWS
    )


@dataclass
class Updates:
    layer: Layer
    settings: Rule
    route: RowByRow | LaidOut

    @classmethod
    def prepare(
        cls,
        layer: Layer,
        settings: Rule,
        steps: list[Array],
        negative: NegativePhase,
        totals: Array,
        first_batch: Array,
    ) -> "Updates | None":
        """None if separate products are quicker for such batches."""
        size, chains = settings.batch_size, layer.weights[:0]
        if isinstance(negative, Persistent):  # a copy, since a user may hold `h_samples_`
            chains = negative.hidden = np.array(negative.hidden, order="C")
        factors = [layer.up_gain, layer.down_gain, settings.momentum, settings.weight_decay]
        training = Training(
            *(layer.parameters, steps, chains, totals),
            *(
                np.array(factors, layer.weights.dtype),
                size,
                settings.gibbs_steps,
                settings.sample_visible,
            ),
        )
        if size <= FEW_ROWS or layer.is_small:
            return cls(layer, settings, RowByRow(training))
        weights = Packed(layer.weights, may_round=True)
        # The choice must outlast this call, in which the weights may come to be rounded or not.
        density = Batch(first_batch).density
        if settings.sample_visible and (
            weights.may_round or density <= products.MAX_SPARSE_DENSITY
        ):
            may_round = products.may_round_signals(2 * size, density)
            return cls(layer, settings, LaidOut(training, weights, may_round))
        return None

    @property
    def takes_short_batches(self) -> bool:
        return isinstance(self.route, RowByRow)

    def run(
        self,
        source: Array,
        index: Array,
        rates: Array,
        rng: np.random.Generator,
        penalised: Callable[[Phase], Array] | None,
    ) -> None:
        """An update for each rate, on the batches of source[index]."""
        weights, size, n_keys = self.layer.weights, self.settings.batch_size, self.settings.n_draws
        if source.shape[1] != len(weights):
            raise ValueError("The data does not match the weights")
        draw, shape = rng.bit_generator.random_raw, (4, size, weights.shape[1])
        if penalised is None:
            hidden, keys = np.empty(shape, weights.dtype), draw((len(rates), n_keys))
            self.route(SAMPLE | STEP, source, index, rates, keys, hidden, hidden[POSITIVE])
            return
        for i in range(len(rates)):
            hidden, ahead = np.empty(shape, weights.dtype), index[i * size :]
            batch = source, ahead, rates[i : i + 1], draw((1, n_keys)), hidden
            rows = source.take(ahead[:size], axis=0)
            drive, q = hidden[DRIVE, : len(rows)], hidden[POSITIVE, : len(rows)]
            self.route(SAMPLE, *batch, q)
            positive = penalised(Phase(weights, drive, q, rows, rng))
            self.route(STEP, *batch, np.ascontiguousarray(positive))
