"""`compare`: rank methods on a user's data."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.utils import check_scalar
from tqdm.auto import tqdm

from csrbm import own_rules
from csrbm.atomic import write_text
from csrbm.comparison import entrants, present, race
from csrbm.data import columns, own
from csrbm.data.raw import COMMAND_LINE, PYTHON, DataError, Options, RawData, check_size
from csrbm.plots import style
from csrbm.reporting import page, typeset
from csrbm.reporting.tables import write_table


def _cells(table: pd.DataFrame) -> list[list[str]]:
    return typeset.cells(table, {}, present.COLUMNS)


@dataclass
class Comparison:
    """What `compare` found.

    Attributes
    ----------
    ranking : a data frame with a row for each method, best first.
    summary : the answer, in a few sentences.
    folds : a data frame with each method's score and settings on each fold.
    """

    ranking: pd.DataFrame = field(repr=False)
    summary: str
    folds: pd.DataFrame = field(repr=False)
    _facts: present.Facts = field(repr=False)

    def __str__(self) -> str:
        return self.summary

    def to_html(self, path: str | os.PathLike[str] | None = None) -> str:
        """The report, as one self-contained page. It is also written to `path`, if given."""
        with matplotlib.rc_context(style.RC):
            figures = {
                "ranking": style.png(present.accuracy_and_sparseness(self.ranking)),
                "ranking_filters": style.png(present.best_filters(self.ranking, self._facts)),
            }
        tables = {
            "ranking": _cells(present.for_readers(self.ranking)),
            "ranking_data": _cells(present.data_facts(self._facts, self.folds)),
            "ranking_columns": _cells(present.treatments(self._facts)),
        }
        html = page.render(
            "comparison/page.html.jinja",
            figures,
            name=self._facts["name"],
            answer=self.summary,
            tables=tables,
        )
        if path is not None:
            write_text(Path(path), html)
        return html


def _from_memory(X: Any, y: Any, ignore: Sequence[str]) -> RawData:
    if isinstance(X, pd.DataFrame) and np.ndim(y) == 0:
        if y not in X:
            names = columns.shortened(list(map(str, X.columns)))
            raise DataError(f"y must hold the labels, or name one of the columns {names}")
        X, y = X.drop(columns=y), X[y]
    if sparse.issparse(X):
        check_size(X.shape, "X")
        X = X.toarray()
    if not isinstance(X, pd.DataFrame):
        X = np.asarray(X)
    labels = np.asarray(y, object)
    if X.ndim < 2 or labels.shape not in ((len(X),), (len(X), 1)):
        raise DataError(
            f"X must be rows with a label each in y. Their shapes are {X.shape} and {labels.shape}."
        )
    check_size(X.shape, "X")
    places, options = (
        [f"X, row {i}" for i in range(len(X))],
        Options(None, ignore, encode=True, names=PYTHON),
    )
    series = pd.Series(labels.ravel(), places)
    if X.ndim == 2:
        frame = pd.DataFrame(X).infer_objects().set_axis(places)
        if isinstance(y, pd.Series) and y.name in frame and np.array_equal(frame[y.name], y):
            options = replace(options, ignore=[*ignore, str(y.name)])  # the label is no feature
        return columns.read(frame, series, options, "X")
    has_label = series.notna().to_numpy()
    values, names = X[has_label].astype(np.float32), series[has_label].astype(str).to_numpy(object)
    return RawData(values, names, n_unlabelled=int((~has_label).sum()))


def _race(
    data: RawData,
    name: str,
    methods: Mapping[str, Any],
    n_components: int | None = None,
    max_updates: int | None = None,
    n_jobs: int | None = -1,
    random_state: int = 0,
    verbose: bool = True,
) -> Comparison:
    race.check(data)
    terms = entrants.Terms.of(data, n_components, max_updates)
    if "raw" in methods:
        raise ValueError('"raw" is the yardstick of every ranking. Give your method another name.')
    if unknown := [key for key in methods if methods[key] is None and key not in entrants.BUILT_IN]:
        raise ValueError(f"None leaves out one of {entrants.BUILT_IN[1:]}, and not {unknown[0]!r}")
    field = {key: entrants.built_in(key, terms) for key in entrants.BUILT_IN if key not in methods}
    # The user's come first, so that a mistake in one shows at once.
    users = {
        str(k): entrants.enter(k, method, terms)
        for k, method in methods.items()
        if method is not None
    }
    folds = [(r, f) for r in range(race.n_repeats(terms.n_rows)) for f in range(race.N_FOLDS)]
    rows = RawData(data.values, np.unique(data.labels, return_inverse=True)[1])
    jobs = [
        delayed(race.run)(key, entrant, rows, *fold, random_state)
        for fold in folds
        for key, entrant in (users | field).items()
    ]
    running = Parallel(n_jobs, return_as="generator", batch_size=1)(jobs)
    results = list(
        tqdm(running, "Comparing", len(jobs), unit="fit", smoothing=0, disable=not verbose)
    )
    order = [*field, *users]
    runs = pd.DataFrame(sorted((row for row, _ in results), key=lambda r: order.index(r["method"])))
    filters = {row["method"]: found for row, found in results[: len(order)] if found}
    table = present.ranking(runs, {})
    return Comparison(
        table, present.answer(table), runs, race.about(data, name) | {"filters": filters}
    )


def compare(
    X: Any,
    y: Any = None,
    *,
    methods: Mapping[str, Any] | None = None,
    ignore: Sequence[str] = (),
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
    X : a data frame, an array of rows or of grey pictures, or the path of a file or folder.
    y : the labels, or the name of their column.
    methods : further methods by name. Each is a scikit-learn transformer or a `Penalty`, or a pair
        of one and a dict of the values to try for its parameters. An `RBM` gets the same size,
        budget and search as the built-in ones, but for parameters that you moved from their
        defaults. None under a built-in method's name leaves that one out.
    ignore : columns to leave out.
    encoding : of a text file, if it is not UTF-8.
    n_components, max_updates : the RBMs' size and budget. By default the data's size decides.
    n_jobs : processes. -1 is every core. The result does not depend on it.
    random_state : seeds the folds, and every method that has no seed of its own.
    verbose : show a progress bar.
    """
    check_scalar(random_state, "random_state", (int, np.integer), min_val=0)
    for name, value in (("n_components", n_components), ("max_updates", max_updates)):
        if value is not None:
            check_scalar(value, name, (int, np.integer), min_val=1)
    ignore = [ignore] if isinstance(ignore, str) else list(map(str, ignore))
    if isinstance(X, str | os.PathLike):
        data, name = own.read(Path(X), Options(y, ignore, encoding, True, PYTHON)), Path(X).name
    else:
        data, name = _from_memory(X, y, ignore), "this data"
    settings = n_components, max_updates, n_jobs, int(random_state), verbose
    return _race(data, name, methods or {}, *settings)


def compare_files(
    data: Path,
    label: str | None,
    output: Path,
    ignore: list[str],
    penalty: list[str],
    encoding: str | None,
    **settings: Any,
) -> None:
    """The command `csrbm compare`."""
    classes = [own_rules.find(name) for name in dict.fromkeys(penalty)]
    names = [cls.__name__ for cls in classes]
    if len(set(names)) < len(names):
        names = list(dict.fromkeys(penalty))
    methods = {name: own_rules.build(cls, {}) for name, cls in zip(names, classes, strict=True)}
    raw = own.read(data, Options(label, ignore, encoding, True, COMMAND_LINE))
    race.check(raw)
    output.mkdir(parents=True, exist_ok=True)
    found = _race(raw, data.resolve().name, methods, **settings)
    write_table(found.ranking, _cells(present.for_readers(found.ranking)), output / "ranking.csv")
    found.to_html(output / "report.html")
    print(found.summary, f"Report: {output / 'report.html'}", sep="\n")
