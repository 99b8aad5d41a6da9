"""csrbm's plain fit of an RBM, and its fine-tuning, each in a few lines of PyTorch."""

import timeit
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise

import torch

from csrbm.core.arrays import Array

torch.set_num_threads(1)


@cache
def has_quick_bfloat16() -> bool:
    """A CPU without instructions for it is ten times slower than in float32."""
    squares = [torch.rand(256, 256, dtype=dtype) for dtype in (torch.bfloat16, torch.float32)]
    low, full = (min(timeit.repeat(partial(torch.mm, x, x), number=1)) for x in squares)
    if not (is_quick := low < 2 * full):
        print("(bfloat16 is slow on this CPU, and is left out)")
    return is_quick


def precisions(X: Array) -> dict[str, str]:
    """Those that are worth timing on this CPU, by the contender's name."""
    low = {"PyTorch in bfloat16": "bfloat16"} if has_quick_bfloat16() else {}
    return {"PyTorch": X.dtype.name, **low}


@torch.inference_mode()
def fit(
    X: Array,
    precision: str,
    n_components: int,
    n_iter: int,
    batch_size: int,
    learning_rate: float,
    momentum: float,
) -> list[torch.Tensor]:
    """Returns the weights and biases. Only the products have the `precision`, such as bfloat16."""
    data, low = torch.from_numpy(X), getattr(torch, precision)
    weights = 0.01 * torch.randn(X.shape[1], n_components, dtype=data.dtype)
    parameters = [weights, weights.new_zeros(X.shape[1]), weights.new_zeros(n_components)]
    steps = [torch.zeros_like(parameter) for parameter in parameters]
    data = data.to(low)

    def sample(means: torch.Tensor) -> torch.Tensor:
        return torch.rand(means.shape).lt_(means).to(low)

    for _ in range(n_iter):
        for index in torch.randperm(len(data)).split(batch_size):
            v, (W, b, c) = data.index_select(0, index), (p.to(low) for p in parameters)
            q = torch.addmm(c, v, W).sigmoid_()
            v_k = sample(torch.addmm(b, sample(q), W.T).sigmoid_())
            q_k = torch.addmm(c, v_k, W).sigmoid_()
            sums = (v.T @ q).addmm_(v_k.T, q_k, alpha=-1), (v - v_k).sum(0), (q - q_k).sum(0)
            for parameter, step, total in zip(parameters, steps, sums, strict=True):
                parameter += step.mul_(momentum).add_(total, alpha=learning_rate / len(v))
    return parameters


def fine_tune(
    X: Array,
    y: Array,
    precision: str,
    sizes: tuple[int, ...],
    batch_size: int,
    dropout: float,
    input_dropout: float,
) -> Iterator[float]:
    """Train sigmoid layers under a softmax with Adam. Yields the last loss of each epoch."""
    data, labels, nn = torch.from_numpy(X), torch.tensor(y, dtype=torch.long), torch.nn
    network, widths = nn.Sequential(nn.Dropout(input_dropout)), (X.shape[1], *sizes)
    for n_inputs, n_outputs in pairwise(widths):
        network.extend([nn.Linear(n_inputs, n_outputs), nn.Sigmoid(), nn.Dropout(dropout)])
    network.append(nn.Linear(widths[-1], int(labels.max()) + 1))
    optimiser = torch.optim.AdamW(network.parameters(), fused=True)
    while True:
        for index in torch.randperm(len(data)).split(batch_size):
            with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bfloat16"):
                loss = nn.functional.cross_entropy(network(data[index]), labels[index])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        yield loss.item()
