"""The ranking, its answer in words, and its figures."""

import json
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.core.intervals import half_width
from csrbm.plots.filters import draw_filters
from csrbm.plots.style import WIDTH, look
from csrbm.reporting.typeset import Column, listed

LABELS = {
    "raw": "Raw input",
    "pca": "PCA",
    "nmf": "NMF",
    "plain": "Plain RBM",
    "squared_error": "Squared-error RBM",
    "cross_entropy": "Cross-entropy RBM",
    "sparse_group": "Sparse-group RBM",
    "competitive": "Competitive RBM",
}
Facts = dict[str, Any]
_SHORT_NAMES = {"learning_rate": "rate", "n_components": "components"}
_PHRASES = {"centered True": "centred", "centered False": "not centred"}


def _commonest(settings: pd.Series) -> str:
    chosen = DataFrame(list(settings.map(json.loads))).astype(str)
    modes = {str(name).removeprefix("penalty__"): chosen[name].mode()[0] for name in chosen}
    words = (f"{_SHORT_NAMES.get(name, name)} {value}" for name, value in modes.items())
    return ", ".join(_PHRASES.get(phrase, phrase) for phrase in words)


def ranking(runs: DataFrame, labels: dict[str, str]) -> DataFrame:
    """Best first. Among equals, the method that was entered first."""
    methods = runs.groupby("method", sort=False)
    by_fold = runs.pivot(index=["repeat", "fold"], columns="method", values="accuracy")
    # Rounded, so that the table is the same from the rows in memory and from their CSV.
    by_fold = by_fold[list(methods.groups)].round(7)
    order = by_fold.mean().round(6).sort_values(ascending=False, kind="stable").index
    overlap, is_rbm = 1 / (runs["fold"].nunique() - 1), methods["is_rbm"].first()
    rows = []
    for name in order:
        own, accuracy = methods.get_group(name), by_fold[name]
        behind, gain = by_fold[order[0]] - accuracy, accuracy - by_fold["raw"]
        # Any of several RBMs could beat the raw input by luck, so that test is the stricter.
        sure_gain = gain.mean() - half_width(gain, max(int(is_rbm.sum()), 1), overlap)
        rows.append(
            {
                "method": name,
                "label": LABELS.get(name) or labels.get(name, name),
                "accuracy": accuracy.mean(),
                "accuracy_ci95": half_width(accuracy, overlap=overlap),
                "behind_best": behind.mean(),
                "behind_best_ci95": (spread := half_width(behind, overlap=overlap)),
                "ties_with_best": bool(behind.mean() <= spread + 1e-6),
                "beats_raw": bool(sure_gain > 1e-6),
                "is_rbm": bool(is_rbm[name]),
                "hoyer": own["hoyer"].mean(),
                "features": int(own["features"].mode()[0]),
                "settings": _commonest(own["settings"]),
            }
        )
    return DataFrame(rows)


def answer(table: DataFrame) -> str:
    best, others = table.iloc[0], table.iloc[1:]
    sentences = [f"{best['label']} scores best, with {best['accuracy']:.1%} accuracy."]
    tied = others["label"][others["ties_with_best"]]
    if len(others) and len(tied) == len(others):
        sentences.append("Every other method ties with it: these rows cannot tell them apart.")
    elif len(tied):
        verb = "ties" if len(tied) == 1 else "tie"
        sentences.append(f"{listed(tied)} {verb} with it: these rows cannot tell them apart.")
    elif len(others):
        sentences.append("No other method ties with it.")
    rbms, raw = table[table["is_rbm"]], table["accuracy"][table["method"] == "raw"].iloc[0]
    if len(winners := rbms["label"][rbms["beats_raw"]]):
        verb = "beats" if len(winners) == 1 else "beat"
        sentences.append(f"{listed(winners)} {verb} the raw input, which scores {raw:.1%}.")
    elif len(rbms):
        top = rbms.iloc[0]
        luck = ", a lead that may be chance" if top["accuracy"] > raw + 1e-6 else ""
        sentences.append(
            f"No RBM {'clearly ' * bool(luck)}beats the raw input, which scores {raw:.1%}. The "
            f"best RBM is {top['label']}, with {top['accuracy']:.1%}{luck}."
        )
    return " ".join(sentences)


def for_readers(table: DataFrame) -> DataFrame:
    return table.drop(columns=["method", "is_rbm"])


def treatments(facts: Facts) -> DataFrame:
    return DataFrame(facts["notes"], columns=["column", "treatment", "missing"])


def accuracy_and_sparseness(table: DataFrame) -> Figure:
    figure = Figure((WIDTH, 3.2))
    axes = figure.subplots()
    for row in table.dropna(subset="hoyer").itertuples():
        point, spread = (row.hoyer, 100 * row.accuracy), 100 * row.accuracy_ci95
        bounds = [[min(spread, point[1])], [min(spread, 100 - point[1])]]
        axes.errorbar(*point, bounds, ls="none", lw=0.8, ms=6, **look(row.method))
    axes.set(xlabel="Hoyer sparseness of the features", ylabel="Accuracy (%)")
    names = table.dropna(subset="hoyer")["label"].astype(str)
    figure.legend([bar[0] for bar in axes.containers], names, loc="outside right upper")
    return figure


def best_filters(table: DataFrame, facts: Facts) -> Figure:
    rbms = table[table["is_rbm"]]
    if rbms.empty:
        figure = Figure((WIDTH, 0.5))
        figure.suptitle("No RBM took part.")
        return figure
    filters = np.array(facts["filters"][rbms["method"].iloc[0]])
    figure = draw_filters(filters, facts["image_shape"], facts["feature_names"])
    figure.axes[0].set_title(str(rbms["label"].iloc[0]))
    return figure


def data_facts(facts: Facts, runs: DataFrame) -> DataFrame:
    counts = facts["rows_per_class"]
    classes = ", ".join(f"{name} ({count:,})" for name, count in counts.items())
    height, width = facts["image_shape"] or (0, 0)
    lines = {
        "Rows": f"{sum(counts.values()):,}",
        "Rows dropped for having no label": f"{facts['n_unlabelled']:,}",
        "Classes, and their rows": classes,
        "Inputs": f"{width} by {height} grey pixels" if height else f"{facts['n_features']:,}",
        "Folds": f"{runs['fold'].nunique()} stratified folds"
        + (f", dealt {n} times over" if (n := runs["repeat"].nunique()) > 1 else ""),
    }
    return DataFrame({"matter": list(lines), "found": list(lines.values())})


COLUMNS = {
    "label": Column("Method"),
    "accuracy": Column("Accuracy (%)", digits=1, scale=100),
    "behind_best": Column("Points behind the best", digits=1, scale=100),
    "ties_with_best": Column("Ties with the best"),
    "beats_raw": Column("Beats the raw input"),
    "hoyer": Column("Sparseness", digits=2),
    "settings": Column("Settings most often chosen"),
    "missing": Column("Missing values filled in"),
    "treatment": Column("What was done"),
}
