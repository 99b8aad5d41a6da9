"""Impute and synthesise mixed tables beside the peers: python benchmarks/density_tables.py FOLDER

FOLDER holds penguins.csv and credit.csv. docs/density.md has their sources, and the method.
"""

import argparse
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import forest
import joblib
import numpy as np
import pandas as pd
from harness import WRITE_HELP, Table, cpu_timed, show
from sklearn.datasets import load_diabetes
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from threadpoolctl import threadpool_limits

from csrbm import RBMDensity

HIDDEN_SHARE, N_MASKS, N_DRAWS = 0.15, 5, 19
FIRST_TUNING_MASK = 100


def numbers_of(table: pd.DataFrame) -> list[str]:
    return [name for name in table.select_dtypes("number") if table[name].nunique() > 10]


def holed(table: pd.DataFrame, mask: int) -> pd.DataFrame:
    return table.mask(np.random.default_rng(mask).random(table.shape) < HIDDEN_SHARE)


def errors(table: pd.DataFrame, given: pd.DataFrame, filled: pd.DataFrame) -> np.ndarray:
    """The columns' mean RMSE over their standard deviation, and the share of wrong categories."""
    numbers, is_hidden = numbers_of(table), given.isna() & table.notna()
    squares = ((filled[numbers] - table[numbers]) / table[numbers].std())[is_hidden[numbers]] ** 2
    is_wrong = (filled != table)[is_hidden].drop(columns=numbers).astype(float)
    return np.array([np.sqrt(squares.mean()).mean(), np.nanmean(is_wrong)])


def coverage(table: pd.DataFrame, given: pd.DataFrame, draws: list[pd.DataFrame]) -> np.ndarray:
    """How much of each hidden number lies between the least and the greatest of the 19 draws.

    A number that ties with some draws takes every rank among them alike, and so counts in part.
    The second value counts it whole if it touches the interval.
    """
    numbers = numbers_of(table)
    is_hidden = (given.isna() & table.notna())[numbers].to_numpy()
    truth = table[numbers].to_numpy(float)[is_hidden]
    drawn = np.array([draw[numbers].to_numpy(float)[is_hidden] for draw in draws])
    first, last = (drawn < truth).sum(axis=0), (drawn <= truth).sum(axis=0)
    inside = np.clip(np.minimum(last, N_DRAWS - 1) - np.maximum(first, 1) + 1, 0, None)
    return np.array([np.mean(inside / (last - first + 1)), np.mean(inside > 0)])


def told_apart(real: pd.DataFrame, synthetic: pd.DataFrame) -> float:
    """A boosted classifier's AUC, by five-fold cross-validation. 0.5 is a toss of a coin."""
    rows = pd.get_dummies(pd.concat([real, synthetic]))
    labels = np.repeat([0, 1], [len(real), len(synthetic)])
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    judge = HistGradientBoostingClassifier(random_state=0)
    return cross_val_score(judge, rows, labels, cv=folds, scoring="roc_auc").mean()


@dataclass
class Benchmark:
    tables: dict[str, pd.DataFrame]
    miss_forest: Callable[..., pd.DataFrame] | None

    def forest_errors(self, table: pd.DataFrame) -> np.ndarray:
        """With the settings that do best on other masks, of which a small table gets several."""

        def run(mask: int, settings: dict) -> np.ndarray:
            given = holed(table, mask)
            return errors(table, given, self.miss_forest(given, numbers_of(table), settings))

        masks = FIRST_TUNING_MASK + np.arange(max(1, 1500 // len(table)))
        best = min(forest.SETTINGS, key=lambda each: sum(run(mask, each).sum() for mask in masks))
        return np.mean([run(mask, best) for mask in range(N_MASKS)], axis=0)

    def imputed(self) -> Table:
        rows = [["Table", "Method", "Error on numbers", "Wrong categories", "In the 90% interval"]]
        for name, table in self.tables.items():
            ours, plain = [], []
            for mask in range(N_MASKS):
                given = holed(table, mask)
                model = RBMDensity(random_state=mask).fit(given)
                inside = coverage(table, given, model.draw_imputations(given, N_DRAWS))
                ours.append([*errors(table, given, model.impute(given)), *inside])
                plain.append(errors(table, given, forest.simple(given, numbers_of(table))))
            results = {"RBMDensity": np.mean(ours, axis=0)}
            if self.miss_forest:
                results["missForest"] = self.forest_errors(table)
            results["Mean or commonest"] = np.mean(plain, axis=0)
            for method, (numbers, categories, *inside) in results.items():
                interval = "{:.1%} ({:.1%})".format(*inside) if inside else ""
                rows.append([name * bool(inside), method, f"{numbers:.3f}", f"{categories:.1%}"])
                rows[-1].append(interval)
        return rows

    def synthetic(self) -> Table:
        """On complete rows, since a gap would give a real row away."""
        rows = [["Table", "RBMDensity", "Independent columns", "Training rows"]]
        for name, table in self.tables.items():
            train, real = train_test_split(table, test_size=1 / 3, random_state=0)
            model, rng = RBMDensity(random_state=0).fit(train), np.random.default_rng(0)
            train, real = train.dropna(), real.dropna()
            independent = {column: rng.choice(cells, len(real)) for column, cells in train.items()}
            others = model.sample(len(real)), pd.DataFrame(independent), train[: len(real)]
            rows.append([name, *(f"{told_apart(real, other):.2f}" for other in others)])
        return rows

    def fit_times(self) -> Table:
        first = next(iter(self.tables.values()))
        RBMDensity(32, max_updates=30, weight_decay=1).fit(holed(first, 0))  # compiles
        rows = [["Table", "Rows", "Columns", "Seconds", "With 15% hidden"]]
        for name, table in self.tables.items():
            rows.append([name, f"{len(table):,}", str(table.shape[1])])
            for given in (table, holed(table, 0)):
                _, seconds = cpu_timed(partial(RBMDensity(random_state=0).fit, given))
                rows[-1].append(f"{seconds:.0f}")
        return rows

    def growth(self) -> Table:
        """On the longest table. Tracing memory slows all steps."""
        table = max(self.tables.values(), key=len)
        rows = [["Rows", "Fit, s", "Fit, MB", "Impute, s", "Impute, MB"]]
        for n_rows in (len(table), 10 * len(table)):
            given, model = (
                holed(table.sample(n_rows, replace=True, random_state=0, ignore_index=True), 0),
                RBMDensity(random_state=0),
            )
            rows.append([f"{n_rows:,}"])
            for step in (model.fit, model.impute):
                tracemalloc.start()
                _, seconds = cpu_timed(partial(step, given))
                rows[-1] += [f"{seconds:.1f}", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}"]
                tracemalloc.stop()
        return rows


def read_tables(folder: Path) -> dict[str, pd.DataFrame]:
    return {
        "Penguins": pd.read_csv(folder / "penguins.csv"),
        "Credit": pd.read_csv(folder / "credit.csv"),
        "Diabetes": load_diabetes(as_frame=True, scaled=False).frame,
    }


def main() -> None:
    sections = ["imputed", "synthetic", "fit_times", "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sections", nargs="*", help=f"default: {' '.join(sections)}")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the forests' results")
    parser.add_argument("--alone", action="store_true", help="leave out missForest")
    parser.add_argument("--write", action="store_true", help=WRITE_HELP)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    miss_forest = joblib.Memory(arguments.cache, verbose=0).cache(forest.miss_forest)
    benchmark = Benchmark(read_tables(arguments.folder), None if arguments.alone else miss_forest)
    with threadpool_limits(1):
        for name in arguments.sections or sections:
            page_name = "performance.md" if name == "fit_times" else "density.md"
            show(name, getattr(benchmark, name)(), arguments.write, page_name)


if __name__ == "__main__":
    main()
