"""Fit distributions beside the peers: python benchmarks/density.py FOLDER [SECTION ...]

FOLDER holds the data files that docs/density.md names. That page has the method too.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import density_peers
import distributions
import numpy as np
from distributions import Parts
from harness import WRITE_HELP, Table, show
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer
from sklearn.metrics import log_loss
from threadpoolctl import threadpool_limits

from csrbm import RBM, RBMDensity, log_partition
from csrbm.core.arrays import Array
from csrbm.core.likelihood import partition
from csrbm.core.model.categories import Categorical
from csrbm.core.model.layer import Layer
from csrbm.core.model.units import BERNOULLI, Discrete

N_SAMPLES = 2000
# Germain et al. 2015, Table 4, and for NLTCS Rooshenas and Lowd 2014.
PUBLISHED = {
    "Mushrooms": ("-9.81", "-9.55 (DARN)"),
    "DNA": ("-84.81", "-79.66 (MADE)"),
    "NLTCS": ("", "-6.02 (ID-SPN)"),
}
# Chosen on the validation rows, at 60 epochs.
MNIST_MODEL = RBM(
    500,
    persistent=True,
    centered=True,
    gibbs_steps=5,
    optimizer="adam",
    learning_rate=0.005,
    momentum=0.5,
    weight_decay=7e-4,
    schedule="linear",
    n_iter=200,
    n_jobs=2,
    random_state=0,
)


def timed(
    run: Callable[..., Any], *arguments: Any, clock: Callable[[], float] = time.process_time
) -> tuple[Any, str]:
    start = clock()
    return run(*arguments), f"{clock() - start:.0f}"


def bracket(low: float, high: float) -> str:
    return f"{low:.2f}" if low == high else f"{low:.2f} to {high:.2f}"


def mean_log_likelihood(layer: Layer, train: Array, rows: Array, is_rough: bool = False) -> float:
    """Exact, or by forward AIS alone, which can only flatter a peer."""
    if partition.can_enumerate(layer, 16 if is_rough else partition.MAX_ENUMERATED_UNITS):
        log_z = partition.exact_log_partition(layer)
    else:
        base, rng = layer.units.bias_for(train.mean(axis=0)), np.random.default_rng(0)
        n_temperatures = 2000 if is_rough else 14_500
        log_z, _ = partition.annealed_log_partition(layer, base, 100, n_temperatures, rng)
    return -float(layer.free_energy(rows).mean()) - log_z


def gibbs_samples(layer: Layer, train: Array) -> Array:
    rng = np.random.default_rng(0)
    start = BERNOULLI.sample(np.tile(train.mean(axis=0), (N_SAMPLES, 1)), rng)
    return layer.units.sample(layer.run_chain(start, 1000, rng), rng)


@dataclass
class Benchmark:
    folder: Path
    scored_part: str
    with_peers: bool

    def scored(self, parts: Parts) -> Any:
        return getattr(parts, self.scored_part)

    def peers(
        self, train: Array, valid: Array, units: Discrete, n_hidden: int
    ) -> Iterator[tuple[str, Layer, str]]:
        """Each at the rate that is best on the validation rows, and the time of that choice."""

        def best(fit: density_peers.Fit, rates: tuple[float, ...]) -> Layer:
            layers = [fit(train, units, n_hidden, rate) for rate in rates]
            return max(layers, key=lambda layer: mean_log_likelihood(layer, train, valid, True))

        for name, (fit, rates) in density_peers.available().items() if self.with_peers else ():
            yield name, *timed(best, fit, rates)

    def likelihood(self) -> Table:
        table = [["Data", "Units", "Model", "Log-likelihood", "R-hat", "Seconds"]]
        for name, size in (("Mushrooms", 23), ("Mushrooms", 100), ("DNA", 23), ("NLTCS", 23)):
            parts = distributions.binary(self.folder, name.lower())
            model, seconds = timed(RBMDensity(size, random_state=0).fit, parts.train)
            score = bracket(*model.score_bracket(self.scored(parts)))
            table.append([name, str(size), "RBMDensity", score, f"{model.r_hat_:.2f}", seconds])
            for peer, layer, seconds in self.peers(parts.train, parts.valid, BERNOULLI, size):
                value = mean_log_likelihood(layer, parts.train, self.scored(parts))
                table.append(["", "", peer, f"{value:.2f}", "", seconds])
        return table

    def published(self) -> Table:
        table = [["Data", "Units", "Prior", "RBMDensity", "NADE", "The best", "Seconds"]]
        for name, others in PUBLISHED.items():
            parts = distributions.binary(self.folder, name.lower())
            model, seconds = timed(RBMDensity(random_state=0).fit, parts.train)
            size, prior = str(model.rbm_.n_components), model.history_[-1]["prior"].title()
            score = bracket(*model.score_bracket(self.scored(parts)))
            table.append([name, size, prior, score, *others, seconds])
        return table

    def modes(self) -> Table:
        table = [["Missing", "Largest error of a share, for each draw of the data"]]
        for gaps in (0, 0.3):
            errors = []
            for seed in range(5):
                rows, patterns, shares = distributions.six_modes(seed, gaps)
                drawn = RBMDensity(random_state=seed).fit(rows).sample(N_SAMPLES)
                nearest = np.abs(drawn[:, None] - patterns).sum(axis=2).argmin(axis=1)
                errors.append(np.abs(np.bincount(nearest, minlength=6) / N_SAMPLES - shares).max())
            table.append([f"{gaps:.0%}", ", ".join(f"{error:.3f}" for error in errors)])
        return table

    def proteins(self) -> Table:
        parts = distributions.ww(self.folder)
        model, seconds = timed(RBMDensity(16, random_state=0).fit, parts.train)
        train, valid, scored = map(model.encode, (parts.train, parts.valid, self.scored(parts)))
        units = Categorical(tuple(map(len, model.categories_)))
        base = mean_log_likelihood(density_peers.independent(train, units, 1, 0), train, scored)

        def row(name: str, score: float, samples: Array, seconds: str) -> list[str]:
            is_valid = (samples.reshape(N_SAMPLES, len(units.sizes), -1).sum(axis=2) == 1).all(
                axis=1
            )
            return [name, f"{score:.2f}", f"{score - base:+.2f}", f"{is_valid.mean():.1%}", seconds]

        samples = model.encode(model.sample(N_SAMPLES))
        table = [["Model", "Log-likelihood", "Gain", "Valid samples", "Seconds"]]
        table.append(row("RBMDensity", model.score(self.scored(parts)), samples, seconds))
        for name, layer, seconds in self.peers(train, valid, units, 16):
            score = mean_log_likelihood(layer, train, scored)
            table.append(row(name, score, gibbs_samples(layer, train), seconds))
        return table

    def ising(self) -> Table:
        spins, valid = np.split(distributions.ising(12_000, self.scored_part == "test"), [10_000])
        energy, bits = distributions.energy_per_spin(spins), (spins > 0).astype(np.float32)

        def row(name: str, samples: Array, seconds: str) -> list[str]:
            own, up = distributions.energy_per_spin(samples), distributions.share_up(samples)
            return [name, f"{up:.0%}", f"{own:.3f}", f"{own / energy - 1:+.1%}", seconds]

        table = [["Model", "Up", "Energy per spin", "Beside the data's", "Seconds"]]
        table.append(row("The data", spins, ""))
        for seed in range(5):
            model, seconds = timed(RBMDensity(random_state=seed).fit, spins)
            table.append(row(f"RBMDensity, seed {seed}", model.sample(N_SAMPLES), seconds))
        for name, layer, seconds in self.peers(bits, (valid > 0).astype(np.float32), BERNOULLI, 64):
            table.append(row(name, 2 * gibbs_samples(layer, bits) - 1, seconds))
        return table

    def imputing(self) -> Table:
        parts, rng = distributions.binary(self.folder, "mushrooms"), np.random.default_rng(0)
        truth = self.scored(parts)
        train, holed = (
            np.where(rng.random(X.shape) < 0.2, np.nan, X) for X in (parts.train, truth)
        )
        is_hidden = np.isnan(holed)

        def by_density(size: int) -> Array:
            return RBMDensity(size, random_state=0).fit(train).impute(holed, probabilities=True)

        def by_imputer(imputer: Any) -> Array:
            return imputer.fit(train).transform(holed)

        methods = {f"RBMDensity, {size} units": (by_density, size) for size in (23, 100)} | {
            "Independent columns": (by_imputer, SimpleImputer()),
            "KNNImputer": (by_imputer, KNNImputer()),
            "KNNImputer, 20 neighbours": (by_imputer, KNNImputer(n_neighbors=20)),
            "IterativeImputer": (by_imputer, IterativeImputer(random_state=0)),
        }
        table = [["Method", "Log loss", "Errors", "Seconds"]]
        for name, (method, argument) in methods.items():
            chances, seconds = timed(method, argument)
            chances = np.clip(chances[is_hidden], 0.001, 0.999)
            errors = np.mean((chances > 0.5) != truth[is_hidden])
            table.append(
                [name, f"{log_loss(truth[is_hidden], chances):.3f}", f"{errors:.2%}", seconds]
            )
        return table

    def mnist(self) -> Table:
        parts = distributions.sampled_mnist()
        rows = self.scored(parts)
        model, seconds = timed(MNIST_MODEL.fit, parts.train, clock=time.perf_counter)
        scores = [
            -model.free_energy(rows).mean() - log_partition(model, method, start=parts.train)[0]
            for method in ("reverse_ais", "ais")
        ]
        table = [["Model", "Log-likelihood", "Seconds"], ["RBM", bracket(*sorted(scores)), seconds]]
        for name, layer, seconds in self.peers(parts.train, parts.valid, BERNOULLI, 500):
            table.append([name, f"{mean_log_likelihood(layer, parts.train, rows):.2f}", seconds])
        return table


def main() -> None:
    sections = ["likelihood", "published", "modes", "proteins", "ising", "imputing", "mnist"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sections", nargs="*", help=f"default: {' '.join(sections)}")
    parser.add_argument("--validation", action="store_true", help="score no test row")
    parser.add_argument("--alone", action="store_true", help="leave out the other RBMs")
    parser.add_argument("--write", action="store_true", help=WRITE_HELP)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    warnings.filterwarnings("ignore", ".*IterativeImputer")
    part = "valid" if arguments.validation else "test"
    benchmark = Benchmark(arguments.folder, part, not arguments.alone)
    with threadpool_limits(1):
        for name in arguments.sections or sections:
            show(name, getattr(benchmark, name)(), arguments.write, "density.md")


if __name__ == "__main__":
    main()
