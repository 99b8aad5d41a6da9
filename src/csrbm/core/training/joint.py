"""Joint training of a DBM: mean-field for the data term, persistent chains for the model term."""

import copy
from dataclasses import dataclass, replace

import numpy as np

from csrbm.core import kernels
from csrbm.core.arrays import Array, Matrix, dense_rows, shuffled_batches
from csrbm.core.kernels import Batch, Term
from csrbm.core.model.stack import Stack
from csrbm.core.training.divergence import DivergenceError, check_finite
from csrbm.core.training.settings import TrainingSettings


@dataclass
class JointTrainer:
    """The chains, momentum and generator that joint training carries between batches."""

    rng: np.random.Generator
    chains: list[Array]
    weight_steps: list[Array]
    bias_steps: list[Array]

    @classmethod
    def start(
        cls, stack: Stack, data: Matrix, n_chains: int, rng: np.random.Generator
    ) -> "JointTrainer":
        chains = stack.start_chains(dense_rows(data, rng.choice(data.shape[0], n_chains)), rng)
        weight_steps = [np.zeros_like(weights) for weights in stack.weights]
        return cls(rng, chains, weight_steps, [np.zeros_like(bias) for bias in stack.biases])

    def epoch(
        self, stack: Stack, data: Matrix, settings: TrainingSettings, mean_field_steps: int
    ) -> dict[str, float]:
        """One shuffled pass, without penalty, centring or dropout."""
        # Copies, so that training spares any parameters that a user has kept.
        stack.weights, stack.biases = copy.deepcopy((stack.weights, stack.biases))
        error = 0.0
        rate, momentum = settings.learning_rate, settings.momentum
        packed = [
            kernels.packed(w, settings.batch_size, stack.units.is_binary) for w in stack.weights
        ]
        stack = replace(stack, packed=packed)
        for index in shuffled_batches(data.shape[0], settings.batch_size, self.rng):
            visible = dense_rows(data, index)
            states = [visible, *stack.mean_field(visible, mean_field_steps)]
            error += kernels.squared_distance(visible, stack.conditional(states, 0))
            if not np.isfinite(error):
                raise DivergenceError("the reconstruction error")
            stack.gibbs(self.chains, self.rng, settings.gibbs_steps)
            for i, (weights, step) in enumerate(zip(packed, self.weight_steps, strict=True)):
                terms = [
                    Term(Batch(states[i]), states[i + 1], 1 / len(visible)),
                    Term(Batch(self.chains[i]), self.chains[i + 1], -1 / len(self.chains[i])),
                ]
                kernels.ascend(weights, step, terms, rate, momentum, settings.weight_decay)
            for i, (bias, step) in enumerate(zip(stack.biases, self.bias_steps, strict=True)):
                gradient = states[i].mean(axis=0) - self.chains[i].mean(axis=0)
                kernels.ascend(bias, step, gradient, rate, momentum)
        check_finite([*stack.weights, *stack.biases])
        return {"reconstruction_error": error / data.shape[0] / data.shape[1]}
