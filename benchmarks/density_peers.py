"""Other ways to fit a distribution. Each gives a `Layer`, so that one code scores them all."""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np
from harness import installed
from sklearn.neural_network import BernoulliRBM

from csrbm.core.arrays import Array
from csrbm.core.model.categories import Categorical
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import BERNOULLI, Discrete

# From 0/1 or one-hot rows, their units, the number of hidden units and a learning rate.
Fit = Callable[[Array, Discrete, int, float], Layer]


def independent(rows: Array, units: Discrete, n_hidden: int, rate: float) -> Layer:
    """With half a row added to each value's count."""
    ones, zeros = rows.sum(axis=0) + 0.5, (1 - rows).sum(axis=0) + 0.5
    bias = np.log(ones / zeros if units == BERNOULLI else ones).astype(np.float32)
    return Layer(np.zeros((len(bias), 1), np.float32), bias, np.zeros(1, np.float32), units)


def scikit_learn(rows: Array, units: Discrete, n_hidden: int, rate: float) -> Layer:
    """About 30,000 updates. It has no categorical units, so one-hot rows are just 0s and 1s."""
    n_epochs = round(30_000 * 20 / len(rows))
    model = BernoulliRBM(
        n_hidden, learning_rate=rate, batch_size=20, n_iter=n_epochs, random_state=0
    )
    model.fit(np.random.default_rng(0).permutation(rows))
    weights = np.ascontiguousarray(model.components_.T)
    return Layer(weights, model.intercept_visible_, model.intercept_hidden_)


def rbms(rows: Array, units: Discrete, n_hidden: int, rate: float) -> Layer:
    """3,000 of its centred PCD-10 updates on 100 rows, without the archive that `train` keeps."""
    import torch
    from rbms.bernoulli_bernoulli.classes import BBRBM
    from rbms.potts_bernoulli.classes import PBRBM
    from rbms.potts_bernoulli.utils import ensure_zero_sum_gauge
    from rbms.training.pcd import fit_batch_pcd

    torch.set_num_threads(1)
    torch.manual_seed(0)
    is_potts = isinstance(units, Categorical)
    data = torch.from_numpy(units.codes(rows)).float()
    kind = PBRBM if is_potts else BBRBM
    model = kind.init_parameters(n_hidden, SimpleNamespace(data=data), "cpu", torch.float32)
    chains = model.init_chains(100)
    for parameter in model.parameters():
        parameter.grad = torch.zeros_like(parameter)
    optimizer = torch.optim.SGD(model.parameters(), lr=rate, maximize=True)
    with torch.no_grad():
        for _ in range(3000):
            optimizer.zero_grad(set_to_none=False)
            batch = data[torch.randint(len(data), (100,))], torch.ones(100)
            chains, _ = fit_batch_pcd(batch, chains, model, gibbs_steps=10, beta=1.0)
            optimizer.step()
            if is_potts:
                ensure_zero_sum_gauge(model)
    weights = model.weight_matrix.numpy().reshape(-1, n_hidden)
    return Layer(weights, model.vbias.numpy().ravel(), model.hbias.numpy(), units)


def available() -> dict[str, tuple[Fit, tuple[float, ...]]]:
    """Each with the rates that it may choose from. rbms scales its gradient to a length of 1."""
    peers: dict[str, tuple[Fit, tuple[float, ...]]] = {
        "Independent columns": (independent, (0,)),
        "BernoulliRBM": (scikit_learn, (0.003, 0.01, 0.05)),
    }
    if installed("rbms"):
        peers["rbms"] = rbms, (0.02, 0.06, 0.2)
    return peers
