"""An RBM in a few lines of PyTorch, which makes the same update as csrbm's plain fit."""

import timeit
from functools import cache, partial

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
