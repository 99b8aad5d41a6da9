"""The feed-forward classifier that a pretrained stack unrolls into, and its gradients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax

from csrbm.core import kernels
from csrbm.core.arrays import Array
from csrbm.core.kernels import Batch, Term, Weights

# A matrix's gradient stays a sum of products, which the step takes without storing it.
Gradient = Array | list[Term]


@dataclass(frozen=True)
class Noise:
    """What fine-tuning does against overfitting. DeepClassifier documents each field."""

    dropout: float = 0.0
    input_dropout: float = 0.0
    label_smoothing: float = 0.0
    adversarial: float = 0.0


def _drop(values: Array, rate: float, rng: np.random.Generator) -> Array:
    return kernels.drop(values, rate, rng) if rate else values


@dataclass
class Network:
    """Sigmoid layers under a softmax. The first layer may take several inputs.

    A DBM's has two: the data, and the frozen marginals of its second hidden layer.
    """

    input_weights: list[Array]
    weights: list[Array]  # weights[i] leaves hidden layer i
    biases: list[Array]  # of each hidden layer, then of the softmax

    @property
    def parameters(self) -> list[Array]:
        return [*self.input_weights, *self.weights, *self.biases]

    def packed(self, n_rows: int, may_round: bool) -> list[Weights]:
        """`parameters`, with the matrices laid out for training on batches of `n_rows`."""
        first = [kernels.packed(w, n_rows, may_round, transposed=False) for w in self.input_weights]
        others = [kernels.packed(w, n_rows, may_round) for w in self.weights]
        return [*first, *others, *self.biases]

    def _forward(
        self,
        inputs: list[Batch],
        dropout: float,
        rng: np.random.Generator | None,
        parameters: Sequence[Weights],
    ) -> tuple[list[Array], list[Array], Array]:
        """Each hidden layer before dropout and after it, and the log-probabilities."""
        drive = kernels.product(inputs[0], parameters[0])
        for batch, weights in zip(inputs[1:], parameters[1 : len(inputs)], strict=True):
            drive += kernels.product(batch, weights)
        hidden, outputs = [], []
        for weights, bias in zip(parameters[len(inputs) :], self.biases[:-1], strict=False):
            hidden.append(kernels.logistic(drive, 1.0, bias))
            outputs.append(hidden[-1] if rng is None else _drop(hidden[-1], dropout, rng))
            drive = kernels.product(Batch(outputs[-1]), weights)
        return hidden, outputs, log_softmax(drive + self.biases[-1], axis=1)

    def activations(self, inputs: list[Array]) -> tuple[list[Array], Array]:
        """The hidden layers and the log-probabilities of the classes."""
        batches = [Batch(x) for x in inputs]
        hidden, _, log_probabilities = self._forward(batches, 0.0, None, self.parameters)
        return hidden, log_probabilities

    def gradients(
        self,
        inputs: list[Array],
        labels: Array,
        noise: Noise,
        rng: np.random.Generator,
        parameters: Sequence[Weights],
        infer: Callable[[Array], list[Array]],
    ) -> tuple[float, list[Gradient]]:
        """The mean cross-entropy and its gradients. Pass `self.parameters` or `self.packed`.

        `infer` turns rows into `inputs`, so that a row's marginals follow its adversarial move.
        """
        noisy = [_drop(x, noise.input_dropout, rng) for x in inputs]
        if noise.adversarial:
            move = noise.adversarial * self.steepest_ascent(noisy, labels, rng, parameters)
            _, *marginals = infer(inputs[0] + move)
            noisy = [noisy[0] + move, *(_drop(x, noise.input_dropout, rng) for x in marginals)]
        batches = [Batch(x) for x in noisy]
        loss, deltas, outputs = self._backward(batches, labels, noise, rng, parameters)
        of_inputs = [[Term(batch, deltas[0])] for batch in batches]
        of_weights = [[Term(Batch(x), delta)] for x, delta in zip(outputs, deltas[1:], strict=True)]
        of_biases = [kernels.column_sums(delta) for delta in deltas]
        return loss, [*of_inputs, *of_weights, *of_biases]

    def steepest_ascent(
        self,
        inputs: list[Array],
        labels: Array,
        rng: np.random.Generator,
        parameters: Sequence[Weights],
    ) -> Array:
        """For each row of the first input, the unit vector along which its loss rises fastest."""
        _, deltas, _ = self._backward([Batch(x) for x in inputs], labels, Noise(), rng, parameters)
        slopes = deltas[0] @ self.input_weights[0].T
        lengths = np.linalg.norm(slopes, axis=1, keepdims=True)
        return slopes / np.where(lengths > 0, lengths, 1)

    def _backward(
        self,
        inputs: list[Batch],
        labels: Array,
        noise: Noise,
        rng: np.random.Generator,
        parameters: Sequence[Weights],
    ) -> tuple[float, list[Array], list[Array]]:
        """The loss, its slope at each layer's summed input, and each hidden layer's output."""
        hidden, outputs, log_probabilities = self._forward(inputs, noise.dropout, rng, parameters)
        n_rows, n_classes = log_probabilities.shape
        targets = np.full_like(log_probabilities, noise.label_smoothing / n_classes)
        targets[np.arange(n_rows), labels] += 1 - noise.label_smoothing
        deltas = [(np.exp(log_probabilities) - targets) / n_rows]
        for i in reversed(range(len(hidden))):
            deltas.insert(0, kernels.product(Batch(deltas[0]), parameters[len(inputs) + i], True))
            deltas[0] *= outputs[i] * (1 - hidden[i])  # the dropout mask times the sigmoid's slope
        return -float((targets * log_probabilities).sum()) / n_rows, deltas, outputs
