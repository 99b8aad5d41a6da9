"""Multiple imputation beside IterativeImputer: python benchmarks/multiple_imputation.py

docs/density.md has the method.
"""

import argparse
from collections.abc import Callable

import numpy as np
from harness import WRITE_HELP, Table, show
from scipy import stats
from scipy.special import expit
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from threadpoolctl import threadpool_limits

from csrbm import RBMDensity
from csrbm.core.arrays import Array

N_ROWS, N_COPIES = 200, 5
# The term that y is regressed on, its mean when x is standard normal, and the number of repeats.
RELATIONS: dict[str, tuple[Callable[[Array], Array], float, int]] = {
    "0.6 x": (lambda x: x, 0.0, 100),
    "0.6 x²": (np.square, 1.0, 40),
}
SLOPE, NOISE = 0.6, 0.8


def made_up(term: Callable[[Array], Array], seed: int) -> Array:
    """About 30% of y is missing, mostly where x is high."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=N_ROWS)
    y = SLOPE * term(x) + NOISE * rng.normal(size=N_ROWS)
    y[rng.random(N_ROWS) < expit(1.3 * x - 1.1)] = np.nan
    return np.column_stack([x, y])


def by_density(X: Array, seed: int) -> list[Array]:
    return RBMDensity(random_state=seed).fit(X).draw_imputations(X, N_COPIES)


def by_iterative_imputer(X: Array, seed: int) -> list[Array]:
    seeds = range(seed * N_COPIES, (seed + 1) * N_COPIES)
    return [IterativeImputer(sample_posterior=True, random_state=s).fit_transform(X) for s in seeds]


def pooled(estimates: Array, errors: Array) -> tuple[float, float]:
    """Rubin's rules: the estimate, and half the width of its 95% interval."""
    within, between = np.mean(errors**2), (1 + 1 / N_COPIES) * np.var(estimates, ddof=1)
    degrees = (N_COPIES - 1) * (1 + within / between) ** 2
    return estimates.mean(), stats.t.ppf(0.975, degrees) * np.sqrt(within + between)


def mean_and_slope(copies: list[Array], term: Callable[[Array], Array]) -> Array:
    y = np.array([copy[:, 1] for copy in copies])
    lines = [stats.linregress(term(x), y) for x, y in (copy.T for copy in copies)]
    slopes, errors = np.array([(line.slope, line.stderr) for line in lines]).T
    return np.array([pooled(y.mean(axis=1), stats.sem(y, axis=1)), pooled(slopes, errors)])


def multiple_imputation() -> Table:
    methods = {"RBMDensity": by_density, "IterativeImputer": by_iterative_imputer}
    table = [["Mean of y", "Method", "Bias of the mean", "Covered", "Bias of the slope", "Covered"]]
    for relation, (term, term_mean, n_repeats) in RELATIONS.items():
        seeds = range(1000, 1000 + n_repeats)  # lower ones chose the method
        for name, impute in methods.items():
            results = [mean_and_slope(impute(made_up(term, seed), seed), term) for seed in seeds]
            estimates, half_widths = np.transpose(results)
            row = [relation, name]
            for truth, estimate, half_width in zip(
                (SLOPE * term_mean, SLOPE), estimates, half_widths, strict=True
            ):
                n_covered = np.sum(np.abs(estimate - truth) < half_width)
                bias = f"{estimate.mean() - truth:+.3f} ± {stats.sem(estimate):.3f}"
                row += [bias, f"{n_covered} of {len(seeds)}"]
            table.append(row)
    return table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help=WRITE_HELP)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        show("multiple_imputation", multiple_imputation(), arguments.write, "density.md")


if __name__ == "__main__":
    main()
