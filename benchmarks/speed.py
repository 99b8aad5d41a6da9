"""Time csrbm beside its peers on MNIST: python benchmarks/speed.py [SECTION ...]

CSRBM_DATA_DIR and CSRBM_FASHION_DIR may name folders that hold MNIST and Fashion-MNIST.
Peers that are not installed are named and left out. docs/performance.md has the method.
"""

import itertools
import operator
import os
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import PLAIN, Table, installed, main, medians, mnist, seconds
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.neural_network import BernoulliRBM, MLPClassifier
from sklearn.svm import SVC

from csrbm import DBM, RBM, Competitive, DeepClassifier, SquaredError, WorkingSetSVC, log_partition
from csrbm.core.arrays import Array, map_in_threads
from csrbm.data import idx, sources

EPOCHS, BATCH, SIZES = 5, PLAIN["batch_size"], (16, 100, 500)
ROWS, SHORT_EPOCHS = 15_000, 3  # for the tables with many rows
FEW_ROWS = 5000  # for fits with small batches


def fashion_mnist() -> Array:
    folder = os.environ.get("CSRBM_FASHION_DIR")
    found = sources.fetch(sources.SOURCES["fashion-mnist"], Path(folder) if folder else None)
    pictures = idx.read_folder(found).values
    return pictures.reshape(len(pictures), -1) / np.float32(255)


def ours(units: int, X: Array, epochs: int = EPOCHS, **settings: Any) -> Callable[[], RBM]:
    rbm = RBM(units, n_iter=1, random_state=0, **PLAIN | settings)
    rbm.fit(X[:5000])  # compile, or load the compiled kernels
    return partial(rbm.set_params(n_iter=epochs).fit, X)


def learnergy_epoch(units: int, X: Array) -> float:
    import torch
    from learnergy.models.bernoulli import RBM as TheirRBM

    torch.set_num_threads(1)
    data = torch.utils.data.TensorDataset(torch.from_numpy(X), torch.zeros(len(X)))
    model = TheirRBM(X.shape[1], units, learning_rate=0.01, momentum=0.9)
    return seconds(lambda: model.fit(data, batch_size=BATCH, epochs=1))


def peers(units: int, X: Array, epochs: int) -> dict[str, Callable[[], Any]]:
    settings = {"n_iter": epochs, "batch_size": BATCH, "learning_rate": PLAIN["learning_rate"]}
    runs = {"scikit-learn": partial(BernoulliRBM(units, **settings).fit, X)}
    if installed("torch"):
        import torch_peer

        fit = partial(torch_peer.fit, n_components=units, momentum=PLAIN["momentum"], **settings)
        for name, precision in torch_peer.precisions(X).items():
            fit(X[:BATCH], precision)  # it chooses its routines on the first call
            runs[name] = partial(fit, X, precision)
    return runs


def rbm(repeats: int) -> Table:
    X, table = mnist()[0], []
    for units in SIZES:
        totals = medians({"csrbm": ours(units, X), **peers(units, X, EPOCHS)}, repeats)
        times = {name: total / EPOCHS for name, total in totals.items()}
        if installed("learnergy"):
            times["learnergy"] = learnergy_epoch(units, X)
        own, *others = times.values()
        table.append([str(units), *(f"{t:.2f}" for t in (own, *others, min(others) / own))])
    return [["Units", *times, "Fastest peer / csrbm"], *table]


def data(repeats: int) -> Table:
    X, fashion = mnist()[0][:ROWS], fashion_mnist()[:ROWS]
    kinds = {
        "MNIST": X,
        "Fashion-MNIST": fashion,
        "Inverted MNIST": 1 - X,
        "Inverted MNIST, float64": (1 - X).astype(float),
        "Grey Fashion-MNIST": 0.1 + 0.8 * fashion,
    }
    table = []
    for (name, rows), units in itertools.product(kinds.items(), (100, 500)):
        runs = {"csrbm": ours(units, rows, SHORT_EPOCHS), **peers(units, rows, SHORT_EPOCHS)}
        times = [1e6 * t * BATCH / ROWS / SHORT_EPOCHS for t in medians(runs, repeats).values()]
        cells = *(f"{t:,.0f}" for t in times), f"{min(times[1:]) / times[0]:.1f}"
        table.append([name, f"{(rows != 0).mean():.0%}", str(units), *cells])
    headings = [f"{name} (µs)" for name in runs]
    return [["Data", "Non-zero", "Units", *headings, "Fastest peer / csrbm"], *table]


def options(repeats: int) -> Table:
    X = mnist()[0][:ROWS]
    changes: dict[str, dict[str, Any]] = {
        "Centring": {"centered": True},
        "Dropout": {"dropout": 0.2},
        "Squared-error penalty": {"penalty": SquaredError()},
        "Competitive rule": {"penalty": Competitive()},
    }
    few, one_row = X[:FEW_ROWS], {"epochs": SHORT_EPOCHS, "batch_size": 1, "momentum": 0}
    columns = []
    for units in (100, 500):
        # Each baseline, and then the fits that are compared with it.
        groups = [
            {
                name: ours(units, X, SHORT_EPOCHS, **change)
                for name, change in ({"Plain": {}} | changes).items()
            },
            {
                "Plain, batches of one": ours(units, few, **one_row),
                "Competitive rule": ours(units, few, penalty=Competitive(), **one_row),
            },
            {
                "BernoulliRBM's defaults": partial(BernoulliRBM(units, random_state=0).fit, few),
                "RBM's defaults": partial(RBM(units, random_state=0).fit(few).fit, few),
            },
        ]
        ratios = {}
        for runs in groups:
            (baseline, unit), *others = medians(runs, repeats).items()
            ratios |= {(name, baseline): f"{t / unit:.2f}" for name, t in others}
        columns.append(ratios)
    rows = [[*names, *(column[names] for column in columns)] for names in columns[0]]
    return [["Fit", "Baseline", "100 units", "500 units"], *rows]


def batches(repeats: int) -> Table:
    table = [["Units", "Batch", "csrbm (µs)", "scikit-learn (µs)", "Ratio"]]
    for size in (1, 10):
        X = mnist()[0][: 2000 * size]
        theirs = BernoulliRBM(100, learning_rate=0.01, batch_size=size, n_iter=3)
        runs = {
            "ours": ours(100, X, 3, batch_size=size, momentum=0),
            "theirs": partial(theirs.fit, X),
        }
        own, peer = (1e6 * t * size / len(X) / 3 for t in medians(runs, repeats).values())
        table.append(["100", str(size), f"{own:,.0f}", f"{peer:,.0f}", f"{peer / own:.1f}"])
    return table


def cores(repeats: int) -> Table:
    """Two separate fits share no memory, so their gain is the most that the machine allows."""
    X, table = mnist()[0][:ROWS], [["Units", "One fit on two threads", "Two fits side by side"]]
    for units in (100, 500):
        fits = [ours(units, X) for _ in range(2)]
        runs = {
            "one": fits[0],
            "shared": ours(units, X, n_jobs=2),
            "separate": partial(map_in_threads, operator.call, fits, 2),
        }
        one, shared, separate = medians(runs, repeats).values()
        table.append([str(units), f"{one / shared:.2f}", f"{2 * one / separate:.2f}"])
    return table


def threads(repeats: int) -> Table:
    X, y = mnist()
    rbm, dbm = ours(500, X, 2)(), DBM((500, 200), n_iter=1, random_state=0, **PLAIN).fit(X[:20_000])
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
    X, y = (array[:ROWS] for array in mnist())
    dbm = DBM((500, 200), n_iter=1, random_state=0, **PLAIN).fit(X)
    noise = {"dropout": 0.2, "input_dropout": 0.2}
    classifier = DeepClassifier(FrozenEstimator(dbm), n_iter=repeats + 1, batch_size=BATCH, **noise)
    mlp = MLPClassifier((500, 200), activation="logistic", batch_size=BATCH)
    epochs = {  # each call runs one more
        "DeepClassifier": partial(next, classifier.fit_epochs(X, y)),
        "MLPClassifier": partial(mlp.partial_fit, X, y, classes=np.unique(y)),
    }
    if installed("torch"):
        import torch_peer

        inputs = np.hstack([X, dbm.transform(X)])
        for name, precision in torch_peer.precisions(X).items():
            run = torch_peer.fine_tune(inputs, y, precision, (500, 200), BATCH, **noise)
            epochs[name] = partial(next, run)
    for first_epoch in epochs.values():  # which compiles, and infers the DBM's extra inputs
        first_epoch()
    times = medians(epochs, repeats)
    own = times["DeepClassifier"]
    rows = [[name, f"{t:.2f}", f"{t / own:.1f}"] for name, t in times.items()]
    return [["Network", "Epoch (s)", "Over csrbm's"], *rows]


def scaling(repeats: int) -> Table:
    table = [["Rows", "Seconds", "Input (MB)", "Peak memory beyond it (MB)"]]
    for copies in (1, 10):
        rows = np.tile(mnist()[0], (copies, 1))
        run = ours(100, rows, 1)
        elapsed = seconds(run)
        tracemalloc.start()
        run()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        table.append(
            [f"{len(rows):,}", f"{elapsed:.2f}", f"{rows.nbytes / 1e6:.0f}", f"{peak / 1e6:.1f}"]
        )
    return table


if __name__ == "__main__":
    of_the_rbm = rbm, data, options, cores, batches, scaling
    main(__doc__, *of_the_rbm, threads, fine_tuning, svm)
