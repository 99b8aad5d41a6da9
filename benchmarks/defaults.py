"""Score the default settings: python benchmarks/defaults.py [SECTION ...]

It needs `pip install rdata`, and Debian's r-cran-mlbench and dataset-fashion-mnist.
docs/library.md has the method.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import labelled_sets
import numpy as np
from harness import WRITE_HELP, Table, mnist, show
from labelled_sets import LabelledSet, Split
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import BernoulliRBM
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import csrbm
from csrbm import DBM, DBN, RBM, hoyer_sparseness

UNITS = (16, 100)
# The defaults of release 0.4.0, which do not depend on the data.
FIXED_SETTINGS: dict[str, Any] = {
    "learning_rate": 0.01,
    "batch_size": 100,
    "n_iter": 10,
    "sample_visible": True,
    "centered": False,
}
PENALTIES = ("SquaredError", "CrossEntropy", "SparseGroup", "Competitive", "UniformInhibition")


def _accuracy(model: Any, data: Split) -> float:
    """Fit the model, and score a logistic regression on its features, in per cent."""
    classifier = LogisticRegression(max_iter=1000).fit(model.fit_transform(data.X), data.y)
    return 100 * classifier.score(model.transform(data.X_test), data.y_test)


def _contenders(units: int, seed: int) -> list[Any]:
    return [
        RBM(units, random_state=seed),
        BernoulliRBM(units, random_state=seed),
        RBM(units, random_state=seed, **FIXED_SETTINGS),
    ]


def _deep_contenders(units: int, seed: int) -> list[Any]:
    stacked = make_pipeline(*(BernoulliRBM(size, random_state=seed) for size in (100, units)))
    return [
        DBN((100, units), random_state=seed),
        DBM((100, units), random_state=seed),
        stacked,
        DBN((100, units), random_state=seed, **FIXED_SETTINGS),
        DBM((100, units), random_state=seed, **FIXED_SETTINGS),
    ]


def _accuracies(sets: list[LabelledSet], seeds: range, contenders: Any, names: list[str]) -> Table:
    table, means = [["Data", "Size", *names]], []
    for labelled in sets:
        scores = []
        for seed in seeds:
            data = labelled.split(seed)
            scores.append([[_accuracy(m, data) for m in contenders(n, seed)] for n in UNITS])
        means.append(np.mean(scores, axis=0).T)
        size = f"{labelled.n_rows:,}x{labelled.values.shape[1]:,}"
        table.append([labelled.name, size, *(f"{a:.1f}/{b:.1f}" for a, b in means[-1])])
    return [*table, ["Mean", "", *(f"{a:.1f}/{b:.1f}" for a, b in np.mean(means, axis=0))]]


def features(sets: list[LabelledSet], seeds: range) -> Table:
    return _accuracies(sets, seeds, _contenders, ["RBM", "BernoulliRBM", "0.4.0"])


def deep(sets: list[LabelledSet], seeds: range) -> Table:
    """Two layers, of which the lower has 100 units."""
    names = ["DBN", "DBM", "Two BernoulliRBMs", "0.4.0's DBN", "0.4.0's DBM"]
    return _accuracies(sets, seeds, _deep_contenders, names)


def penalties(sets: list[LabelledSet], seeds: range) -> Table:
    """Accuracy and Hoyer's sparseness, at 100 units."""
    table = [["Data", "None", *PENALTIES]]
    for labelled in sets:
        table.append([labelled.name])
        for penalty in [None, *(getattr(csrbm, name)() for name in PENALTIES)]:
            scores = []
            for seed in seeds:
                data, rbm = labelled.split(seed), RBM(100, penalty=penalty, random_state=seed)
                accuracy = _accuracy(rbm, data)
                scores.append([accuracy, hoyer_sparseness(rbm.transform(data.X_test)).mean()])
            table[-1].append("{:.1f}, {:.2f}".format(*np.mean(scores, axis=0)))
    return table


def _generation_errors(rbm: RBM, data: Split, seed: int) -> list[float]:
    rows = data.X_test[:500] > 0.5
    samples = rbm.fit(data.X > 0.5).sample(500, n_steps=300)
    distances = cdist(samples, rows, "hamming")
    known = np.random.default_rng(seed).random(rows.shape) < 0.7
    return [
        distances.min(axis=1).mean(),
        distances.min(axis=0).mean(),
        np.abs(samples.mean(axis=0) - rows.mean(axis=0)).mean(),
        (rbm.recall(rows & known, known=known) != rows)[~known].mean(),
    ]


def samples(sets: list[LabelledSet], seeds: range) -> Table:
    """Errors in per cent on binarised rows, at 100 units: the defaults' / those of 0.4.0."""
    table = [["Data", "Sample to nearest row", "Row to nearest sample", "Column means", "Recall"]]
    for labelled in sets:
        errors = []
        for seed in seeds:
            ours, _, fixed = _contenders(100, seed)
            errors.append(
                [_generation_errors(m, labelled.split(seed), seed) for m in (ours, fixed)]
            )
        means = 100 * np.mean(errors, axis=0).T
        table.append([labelled.name, *(f"{a:.1f}/{b:.1f}" for a, b in means)])
    return table


def _cpu_seconds(model: Any, X: Any) -> float:
    start = time.process_time()
    model.fit(X)
    return time.process_time() - start


def speed(sets: list[LabelledSet], seeds: range) -> Table:
    """Median CPU seconds of a default fit on 20,000 MNIST rows, with the kernels compiled."""
    X, table = mnist()[0][:20_000], [["Units", "RBM", "BernoulliRBM", "Ratio"]]
    for units in UNITS:
        RBM(units).fit(X)
        rounds = [[_cpu_seconds(m, X) for m in _contenders(units, seed)[:2]] for seed in seeds]
        ours, theirs = np.median(rounds, axis=0)
        table.append([str(units), f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"])
    return table


def main() -> None:
    sections = {f.__name__: f for f in (features, speed, deep, penalties, samples)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"default: {' '.join(sections)}")
    parser.add_argument("--mlbench", type=Path, default="/usr/lib/R/site-library/mlbench/data")
    parser.add_argument("--fashion", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--max-rows", type=int, default=20_000, help="leave out larger sets")
    parser.add_argument("--write", action="store_true", help=WRITE_HELP)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    sets = labelled_sets.choosing(arguments.mlbench, arguments.fashion)
    for labelled in labelled_sets.confirming(arguments.mlbench):
        labelled.name += "†"
        sets.append(labelled)
    sets = [labelled for labelled in sets if labelled.n_rows <= arguments.max_rows]
    with threadpool_limits(1):
        for name in arguments.sections or sections:
            table = sections[name](sets, range(arguments.seeds))
            show(name, table, arguments.write, "library.md")


if __name__ == "__main__":
    main()
