"""Time csrbm beside its peers on MNIST: python benchmarks/speed.py [SECTION ...]

Peers that are not installed are named and left out. docs/performance.md has the method.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from harness import Table, installed, main, medians, mnist, seconds
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.neural_network import BernoulliRBM, MLPClassifier
from sklearn.svm import SVC

from csrbm import DBM, RBM, Competitive, DeepClassifier, SquaredError, WorkingSetSVC, log_partition
from csrbm.core.arrays import Array

EPOCHS, BATCH, SIZES = 5, 100, (16, 100, 500)


def ours(units: int, X: Array, epochs: int = EPOCHS, **settings: Any) -> Callable[[], RBM]:
    rbm = RBM(units, n_iter=1, random_state=0, **{"batch_size": BATCH, **settings})
    rbm.fit(X[:5000])  # compile, or load the compiled kernels
    return partial(rbm.set_params(n_iter=epochs).fit, X)


def learnergy_epoch(units: int, X: Array) -> float:
    import torch
    from learnergy.models.bernoulli import RBM as TheirRBM

    torch.set_num_threads(1)
    data = torch.utils.data.TensorDataset(torch.from_numpy(X), torch.zeros(len(X)))
    model = TheirRBM(X.shape[1], units, learning_rate=0.01, momentum=0.9)
    return seconds(lambda: model.fit(data, batch_size=BATCH, epochs=1))


def rbm(repeats: int) -> Table:
    (X, _), has_learnergy = mnist(), installed("learnergy")
    names = ["scikit-learn", *["learnergy"] * has_learnergy]
    table = [["Units", "csrbm", *names, "Fastest peer / csrbm"]]
    for units in SIZES:
        theirs = BernoulliRBM(units, learning_rate=0.01, batch_size=BATCH, n_iter=EPOCHS)
        runs = {"ours": ours(units, X), "theirs": partial(theirs.fit, X)}
        own, *peers = (total / EPOCHS for total in medians(runs, repeats).values())
        if has_learnergy:
            peers.append(learnergy_epoch(units, X))
        table.append([str(units), *(f"{t:.2f}" for t in (own, *peers, min(peers) / own))])
    return table


def batches(repeats: int) -> Table:
    table = [["Units", "Batch", "csrbm (µs)", "scikit-learn (µs)", "Ratio", "Competitive / plain"]]
    for units, size, momentum in ((100, 1, 0), (100, 10, 0), (100, 100, 0.9), (500, 100, 0.9)):
        X, settings = mnist()[0][: 2000 * size], {"batch_size": size, "momentum": momentum}
        theirs = BernoulliRBM(units, learning_rate=0.01, batch_size=size, n_iter=3)
        runs = {
            "plain": ours(units, X, 3, **settings),
            "competitive": ours(units, X, 3, penalty=Competitive(), **settings),
            "theirs": partial(theirs.fit, X),
        }
        own, rule, peer = (1e6 * t * size / len(X) / 3 for t in medians(runs, repeats).values())
        cells = f"{own:,.0f}", f"{peer:,.0f}", f"{peer / own:.1f}", f"{rule / own:.2f}"
        table.append([str(units), str(size), *cells])
    return table


def first_fit(repeats: int) -> Table:
    def from_a_cold_start(model: str) -> None:
        program = (
            f"from sklearn.datasets import load_digits; from {model} as RBM;"
            "RBM(64).fit_transform(load_digits().data / 16)"
        )
        with tempfile.TemporaryDirectory() as empty:
            environment = os.environ | {"NUMBA_CACHE_DIR": empty}
            subprocess.run([sys.executable, "-c", program], env=environment, check=True)

    models = "csrbm import RBM", "sklearn.neural_network import BernoulliRBM"
    own, peer = medians({m: partial(from_a_cold_start, m) for m in models}, repeats).values()
    cells = [f"{value:.1f}" for value in (own, peer, own / peer)]
    return [["csrbm (s)", "scikit-learn (s)", "csrbm / scikit-learn"], cells]


def threads(repeats: int) -> Table:
    X, y = mnist()
    rbm, dbm = ours(500, X, 2)(), DBM((500, 200), n_iter=1, random_state=0).fit(X[:20_000])
    classifier = DeepClassifier(FrozenEstimator(dbm), n_iter=3, random_state=0)
    features = rbm.transform(X[:15_000])

    def fitted(model: Any, n_jobs: int, *data: Array) -> Any:
        return clone(model).set_params(n_jobs=n_jobs).fit(*data)

    jobs: dict[str, Callable[[int], Any]] = {
        "RBM, 500 units": lambda n: fitted(rbm, n, X).components_,
        "DBM, 500-200": lambda n: fitted(dbm, n, X).stack_.weights[1],
        "Fine-tuning it": lambda n: fitted(classifier, n, X[:20_000], y[:20_000]).history_,
        "RBF SVM on 500 features": lambda n: (
            fitted(WorkingSetSVC(), n, features, y[:15_000]).dual_coef_
        ),
        "AIS, 500 units": lambda n: log_partition(rbm, "ais", n_temperatures=500, n_jobs=n),
    }
    table = [["Job", "One thread (s)", "Two (s)", "Gain", "Same bits"]]
    for name, job in jobs.items():
        is_same = np.array_equal(job(1), job(2))
        one, two = medians({n: partial(job, n) for n in (1, 2)}, repeats).values()
        table.append(
            [name, *(f"{t:.2f}" for t in (one, two, one / two)), "yes" if is_same else "no"]
        )
    return table


def options(repeats: int) -> Table:
    X = mnist()[0][:20_000]
    variants = {
        "None": (X, {}),
        "Squared-error penalty": (X, {"penalty": SquaredError()}),
        "Centring": (X, {"centered": True}),
        "Dropout": (X, {"dropout": 0.2}),
        "float64": (X.astype(float), {}),
        "Dense data (MNIST inverted)": (1 - X, {}),
    }
    runs = {name: ours(500, data, 2, **settings) for name, (data, settings) in variants.items()}
    times = medians(runs, repeats)
    return [["Change", "Time"], *([name, f"{t / times['None']:.2f}"] for name, t in times.items())]


def svm(repeats: int) -> Table:
    (X, y), n_fitted = mnist(), 30_000
    features = ours(200, X)().transform(X[: n_fitted + 5000])
    kinds = {"csrbm": WorkingSetSVC, "SVC": SVC}
    if installed("sklearnex"):
        from sklearnex.svm import SVC as IntelSVC

        kinds["scikit-learn-intelex"] = partial(IntelSVC, n_jobs=1)
    table = [["Kernel", "Solver", "Seconds", "Over csrbm's", "Predictions equal to SVC's"]]
    for kernel in ("rbf", "linear"):
        WorkingSetSVC(kernel).fit(features[:2000], y[:2000])
        times, answers = {}, {}
        for name, kind in kinds.items():
            start = time.perf_counter()
            model = kind(kernel=kernel, gamma="auto").fit(features[:n_fitted], y[:n_fitted])
            answers[name] = model.predict(features[n_fitted:])
            times[name] = time.perf_counter() - start
        for name, t in times.items():
            equal = (answers[name] == answers["SVC"]).mean()
            table.append([kernel, name, f"{t:.1f}", f"{t / times['csrbm']:.1f}", f"{equal:.2%}"])
    return table


def fine_tuning(repeats: int) -> Table:
    (X, y), n_epochs = mnist(), 3
    stack = FrozenEstimator(DBM((500, 200), n_iter=1, random_state=0).fit(X))
    classifier = DeepClassifier(stack, n_iter=1, batch_size=BATCH).fit(X[:2000], y[:2000])
    epochs = classifier.set_params(n_iter=n_epochs).fit_epochs(X, y)
    first, *later = (seconds(partial(next, epochs)) for _ in range(n_epochs))
    mlp = MLPClassifier((500, 200), activation="logistic", batch_size=BATCH, max_iter=n_epochs)
    own, theirs = statistics.mean(later), seconds(partial(mlp.fit, X, y)) / n_epochs
    cells = [f"{value:.2f}" for value in (own, theirs, theirs / own, first - own)]
    return [["DeepClassifier", "MLPClassifier", "Ratio", "Mean-field inference, once"], cells]


def scaling(repeats: int) -> Table:
    table = [["Rows", "Seconds", "Input (MB)", "Peak memory beyond it (MB)"]]
    for copies in (1, 10):
        data = np.tile(mnist()[0], (copies, 1))
        run = ours(100, data, 1)
        elapsed = seconds(run)
        tracemalloc.start()
        run()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        table.append(
            [f"{len(data):,}", f"{elapsed:.2f}", f"{data.nbytes / 1e6:.0f}", f"{peak / 1e6:.1f}"]
        )
    return table


if __name__ == "__main__":
    main(__doc__, rbm, batches, first_fit, threads, options, fine_tuning, scaling, svm)
