"""Whether 16-bit training changes what is learnt: python benchmarks/rounding.py"""

from collections.abc import Callable
from functools import partial
from typing import Any
from unittest import mock

import numpy as np
from harness import PLAIN, Table, main, mnist

from csrbm import RBM, CrossEntropy, WorkingSetSVC, log_likelihood
from csrbm.core.intervals import half_width
from csrbm.core.kernels import fixed_point, products
from csrbm.reporting.typeset import number

N_SEEDS, N_FITTED = 10, 50_000


def plain(units: int, seed: int, **settings: Any) -> RBM:
    return RBM(units, random_state=seed, **PLAIN | settings)


def likelihood(seed: int, is_dense: bool = False) -> float:
    X = (mnist()[0] > 0.5).astype(np.float32)
    if is_dense:
        X = 1 - X.astype(float)
    rbm = plain(16, seed, momentum=0.5, n_iter=10, persistent=True).fit(X[:N_FITTED])
    return float(log_likelihood(rbm, X[N_FITTED:]).mean())


def accuracy(rbm: RBM, is_dense: bool = False) -> float:
    X, y = mnist()
    if is_dense:
        X = 0.1 + 0.8 * X.astype(float)
    rbm.fit(X[:N_FITTED])
    svm = WorkingSetSVC("linear").fit(rbm.transform(X[:10_000]), y[:10_000])
    return 100 * svm.score(rbm.transform(X[N_FITTED:]), y[N_FITTED:])


def rounding(repeats: int) -> Table:
    return compared(
        {
            "Exact log-likelihood, 16 units": likelihood,
            "Accuracy (%), 100 units, cross-entropy penalty": lambda seed: accuracy(
                plain(100, seed, penalty=CrossEntropy(0.01), n_iter=5)
            ),
            "Accuracy (%), 500 units": lambda seed: accuracy(plain(500, seed, n_iter=2)),
        }
    )


def dense_rounding(repeats: int) -> Table:
    """In float64: the likelihood of inverted images, and accuracies on grey ones, with no zeros."""
    return compared(
        {
            "Exact log-likelihood, 16 units": partial(likelihood, is_dense=True),
            "Accuracy (%), 100 units": lambda seed: accuracy(
                plain(100, seed, n_iter=2), is_dense=True
            ),
            "Accuracy (%), 100 units, centred": lambda seed: accuracy(
                plain(100, seed, centered=True, n_iter=2), is_dense=True
            ),
        }
    )


def compared(measures: dict[str, Callable[[int], float]]) -> Table:
    if not fixed_point.is_supported():
        raise SystemExit("This CPU has no AVX2, so nothing is rounded.")
    table = [["Measure", "Full precision", "Rounded", "Paired difference"]]
    for name, measure in measures.items():
        found = []
        for smallest_rounded in (np.inf, 0):
            with mock.patch.object(products, "MIN_ROUNDED_SIZE", smallest_rounded):
                found.append(np.array([measure(seed) for seed in range(N_SEEDS)]))
        found.append(found[1] - found[0])
        table.append([name, *(number(x.mean(), half_width(x), 1, 2) for x in found)])
    return table


if __name__ == "__main__":
    main(__doc__, rounding, dense_rounding)
