"""`compare`: rank methods on a user's data."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import matplotlib
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.utils import check_scalar
from tqdm.auto import tqdm

from csrbm.atomic import write_text
from csrbm.data import in_memory, missing_codes, own
from csrbm.data.raw import PYTHON, OptionNames, Options, RawData
from csrbm.plots import style
from csrbm.reporting import page, typeset
from csrbm.tables.comparison import candidates, folds, present, scoring, standings
from csrbm.tables.comparison.predictor import Predictor


def cells(table: pd.DataFrame) -> list[list[str]]:
    return typeset.cells(table, {}, present.COLUMNS)


@dataclass
class Comparison:
    """What `compare` found.

    Attributes
    ----------
    ranking : DataFrame
        A row for each method, best first.
    summary : str
        The answer in a few sentences, what was left out, and how the folds were grouped.
    folds : DataFrame
        Each method's scores and settings on each fold.
    recall : DataFrame
        For each class and method, the proportion of the class's rows that were classified rightly.
    best_estimator_ : Predictor
        The first of the ranking, refitted on all rows with the settings most often chosen.
    """

    ranking: pd.DataFrame = field(repr=False)
    summary: str
    folds: pd.DataFrame = field(repr=False)
    recall: pd.DataFrame = field(repr=False)
    best_estimator_: Predictor = field(repr=False)
    _facts: present.Facts = field(repr=False)

    def __str__(self) -> str:
        return self.summary

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """The report, as one self-contained page. It is also written to `path`, if given."""
        if "ranked_by" not in self.ranking:
            raise ValueError("This result is from csrbm 0.2.0. For a report, run compare again.")
        known = self._facts, self.folds, self.ranking
        with matplotlib.rc_context(style.RC):
            figures = {
                "ranking": style.png(present.accuracy_and_sparseness(self.ranking)),
                "filters": style.png(present.best_filters(self.ranking, self._facts)),
            }
        recalls = present.recall_for_readers(present.recall(*known))
        tables = {
            "ranking": cells(present.for_readers(self.ranking)),
            "recall": typeset.cells(recalls, {}, present.RECALL_COLUMNS),
            "data": cells(present.data_facts(self._facts, self.folds)),
            "columns": cells(present.treatments(self._facts)),
        }
        html = page.render(
            "tables/comparison/page.html.jinja",
            figures,
            name=self._facts["name"],
            answer=present.answer(self.ranking),
            remarks=present.remarks(*known),
            ranked_by=self.ranking["ranked_by"].iloc[0],
            tables=tables,
        )
        if path is not None:
            write_text(Path(path), html)
        return html


def _all_methods(
    methods: Mapping[str, Any], sizes: candidates.Sizes
) -> dict[str, candidates.Candidate]:
    """Lists the built-in methods, and then the user's."""
    for name, method in methods.items():
        if name in candidates.YARDSTICKS:
            raise ValueError(f'"{name}" is a reference in every ranking. Choose another name.')
        if method is None and name not in candidates.BUILT_IN:
            raise ValueError(f"None leaves out one of {candidates.BUILT_IN[1:]}, not {name!r}")
    ours = [name for name in (*candidates.YARDSTICKS, *candidates.BUILT_IN) if name not in methods]
    return {name: candidates.built_in(name, sizes) for name in ours} | {
        str(name): candidates.from_method(name, method, sizes)
        for name, method in methods.items()
        if method is not None
    }


def rank(
    data: RawData,
    name: str,
    names: OptionNames,
    methods: Mapping[str, Any],
    n_components: int | None = None,
    max_updates: int | None = None,
    n_jobs: int | None = -1,
    random_state: int = 0,
    verbose: bool = True,
) -> Comparison:
    rows, facts = scoring.prepare(data, name, names)
    compared = _all_methods(methods, candidates.Sizes.of(rows.values, n_components, max_updates))
    jobs = [
        delayed(scoring.run)(key, compared[key], rows, repeat, fold, random_state)
        for repeat in range(folds.n_repeats(len(rows.y)))
        for fold in range(folds.N_FOLDS)
        for key in reversed(compared)  # the user's first, so that a mistake in one shows at once
    ]
    running = Parallel(n_jobs, return_as="generator", batch_size=1)(jobs)
    disable = None if verbose else True  # None draws the bar only on a terminal
    results = list(tqdm(running, "Comparing", len(jobs), unit="fit", smoothing=0, disable=disable))
    order = list(compared)
    runs = pd.DataFrame(sorted((row for row, _ in results), key=lambda r: order.index(r["method"])))
    facts["filters"] = {row["method"]: found for row, found in results[: len(order)] if found}
    table = standings.ranking(runs)

    winner = table["method"].iloc[0]
    if verbose:
        print(f"Refitting {table['label'].iloc[0]} on all rows", file=sys.stderr)
    choices = standings.commonest_choices(runs[runs["method"] == winner])
    stages = scoring.refit(compared[winner], choices, rows, random_state)
    best = Predictor(winner, np.unique(data.labels), data.values.shape[1:], data.recipe, *stages)
    summary = [present.answer(table), *present.remarks(facts, runs, table)]
    recall = present.recall(facts, runs, table).iloc[:, 2:].set_axis(best.classes_)
    return Comparison(table, "\n".join(summary), runs, recall, best, facts)


def _names(columns: Any) -> list[str]:
    return [str(columns)] if np.isscalar(columns) else list(map(str, columns))


def compare(
    X: Any,
    y: Any = None,
    *,
    methods: Mapping[str, Any] | None = None,
    groups: str | Literal[False] | None = None,
    ignore: Sequence[str] = (),
    categorical: Sequence[str] = (),
    missing: Any = None,
    na: Literal["gap", "value"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    header: bool = True,
    encoding: str | None = None,
    n_components: int | None = None,
    max_updates: int | None = None,
    n_jobs: int | None = -1,
    random_state: int = 0,
    verbose: bool = True,
) -> Comparison:
    """Rank RBMs, the raw input, PCA and NMF by how well an SVM classifies their features.

    Parameters
    ----------
    X : DataFrame, array or path
        A pandas or polars frame, an array of rows or of pictures, or a file or folder.
    y : array or str
        The labels, or the name of their column.
    methods : dict, default None
        Further methods by name. Each is a scikit-learn transformer or a `Penalty`, or a pair of
        one and a dict of the values to try for its parameters. An `RBM` gets the same size, budget
        and search as the built-in ones, but for parameters that you moved from their defaults.
        None under a built-in method's name leaves that one out.
    groups : str or False, default None
        The column that says which rows come from one subject. They stay in one fold, as equal rows
        do. By default it is any identifier that repeats. False groups no rows.
    ignore, categorical : list of str, default ()
        Columns to leave out, and columns whose values are categories whatever they look like.
    missing : list or False, default None
        Codes for a missing value, such as -999. By default it stops at a number that looks like
        one. False says that there are none.
    na : "gap" or "value", default None
        What `NA` is in a column of text. By default it is missing, except among codes like `EU`.
    decimal : "point" or "comma", default None
        The decimal mark of numbers that are written as text. By default they show it themselves.
    header : bool, default True
        Whether a file's first row names its columns. If not, they are called "1", "2" and so on.
    encoding : str, default None
        Of a text file that is not UTF-8.
    n_components, max_updates : int, default None
        The RBMs' size and budget. By default the data's size decides.
    n_jobs : int, default -1
        Processes. -1 is every core. The result does not depend on it.
    random_state : int, default 0
        Seeds the folds, and every method that has no seed of its own.
    verbose : bool, default True
        Show a progress bar.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from csrbm import compare
    >>> iris = load_iris(as_frame=True).frame
    >>> result = compare(iris, "target", max_updates=20, n_jobs=1, verbose=False)
    >>> result.best_estimator_.predict(iris.head(3)).tolist()
    [0, 0, 0]
    """
    check_scalar(random_state, "random_state", (int, np.integer), min_val=0)
    for name, value in (("n_components", n_components), ("max_updates", max_updates)):
        if value is not None:
            check_scalar(value, name, (int, np.integer), min_val=1)
    if groups is True or not (groups is None or np.isscalar(groups)):
        raise TypeError("groups must name a column of X, or be False. Add the groups to X.")
    options = Options(
        ignore=_names(ignore),
        encoding=encoding,
        encode=True,
        names=PYTHON,
        categorical=_names(categorical),
        groups=groups if groups is None or groups is False else str(groups),
        header=header,
        decimal=decimal,
        na=na,
        missing=missing_codes.of(missing),
    )
    if isinstance(X, str | os.PathLike):
        label = None if y is None else str(y)
        data, name = own.read(Path(X), replace(options, label=label)), Path(X).name
    else:
        data, name = in_memory.read(X, y, options), "this data"
    seed = int(random_state)
    return rank(data, name, PYTHON, methods or {}, n_components, max_updates, n_jobs, seed, verbose)
