"""The ranking in words, in tables for readers, and in figures."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from pandas import DataFrame, concat

from csrbm.plots.filters import draw_filters
from csrbm.plots.style import WIDTH, method_style
from csrbm.reporting.typeset import Column, listed
from csrbm.tables.comparison import standings

Facts = dict[str, Any]
_MAX_CLASSES, _MAX_PLACES = 10, 20  # in the summary


def _ties(table: DataFrame) -> str:
    others = table.iloc[1:][lambda rows: rows["method"] != "majority"]
    tied = others["label"][others["ties_with_best"]]
    if tied.empty:
        return "No other method ties with it." if len(others) else ""
    who = "Every other method" if len(tied) == len(others) > 1 else listed(tied)
    verb = "ties" if len(tied) in (1, len(others)) else "tie"
    return f"{who} {verb} with it: these rows cannot tell them apart."


def _rbms_against_raw(table: DataFrame, measure: str) -> str:
    rbms, raw = table[table["is_rbm"]], table[measure][table["method"] == "raw"].iloc[0]
    if rbms.empty:
        return ""
    if len(winners := rbms["label"][rbms["beats_raw"]]):
        verb = "beats" if len(winners) == 1 else "beat"
        return f"{listed(winners)} {verb} the raw input, which scores {raw:.1%}."
    top = rbms.iloc[0]
    luck = ", a lead that may be chance" if top[measure] > raw + 1e-6 else ""
    return (
        f"No RBM {'clearly ' * bool(luck)}beats the raw input, which scores {raw:.1%}. The "
        f"best RBM is {top['label']}, with {top[measure]:.1%}{luck}."
    )


def answer(table: DataFrame) -> str:
    best, guess = table.iloc[0], table[table["method"] == "majority"].iloc[0]
    measure = best["ranked_by"]

    def score(row: Any) -> str:
        plain = f"{row['accuracy']:.1%} accuracy"
        return plain if measure == "accuracy" else f"{row[measure]:.1%} balanced accuracy ({plain})"

    if not table["beats_majority"].any():
        if best["method"] == "majority":
            return f"No method beats the majority guess, which scores {score(guess)}."
        return (
            f"No method clearly beats the majority guess, which scores {score(guess)}. "
            f"{best['label']} reaches {best[measure]:.1%}, a lead that may be chance."
        )
    headline = f"{best['label']} scores best, with {score(best)}."
    if best["method"] != "raw" and not best["beats_raw"]:
        headline = f"There is no clear gain over the raw input. {best['label']} has {score(best)}."
    sentences = (
        headline,
        _ties(table),
        _rbms_against_raw(table, measure),
        f"The majority guess scores {guess[measure]:.1%}.",
    )
    return " ".join(filter(None, sentences))


def _spans(places: list[str]) -> list[str]:
    """Row numbers that follow one another become one item."""
    if not all(map(str.isdecimal, places)):
        return places
    numbers = np.array(places, int)
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    return [f"{run[0]}" if len(run) == 1 else f"{run[0]} to {run[-1]}" for run in runs]


def recall(facts: Facts, runs: DataFrame, table: DataFrame) -> DataFrame:
    """The table has a row for each class, and a column for each method, best first."""
    shares = {name: standings.recall(runs[runs["method"] == name]) for name in table["method"]}
    counts = facts["rows_per_class"]
    classes = DataFrame({"label": list(counts), "rows": list(counts.values())})
    return concat([classes, DataFrame(shares)], axis=1)


def recall_for_readers(recalls: DataFrame) -> DataFrame:
    shares = recalls.iloc[:, 2:].map(lambda share: f"{100 * share:.1f}")
    shares.columns = [f"{standings.LABELS.get(name, name)} (%)" for name in shares]
    return DataFrame(
        {"label": recalls.iloc[:, 0].astype(str), "rows": recalls.iloc[:, 1], **shares}
    )


def remarks(facts: Facts, runs: DataFrame, table: DataFrame) -> list[str]:
    """Says what a reader must know besides the answer."""
    shares = recall(facts, runs, table).iloc[:, 2].set_axis(list(facts["rows_per_class"]))
    which = "Recall of each class"
    if len(shares) > _MAX_CLASSES:
        which, shares = "Lowest recalls", shares.nsmallest(_MAX_CLASSES // 2)
    found = ", ".join(f"{name!r} {share:.1%}" for name, share in shares.items())
    lines = [f"{which}, for {table['label'].iloc[0]}: {found}."]
    by_reason: dict[str, list[str]] = {}
    for note in facts["notes"]:
        if note["treatment"].startswith("left out: "):
            reason = note["treatment"].removeprefix("left out: ")
            by_reason.setdefault(reason, []).append(repr(note["column"]))
    lines += [f"Columns left out ({why}): {', '.join(names)}." for why, names in by_reason.items()]
    for reason, places in facts["left_out"].items():
        spans = _spans(places)
        more = ", and more that the report lists" * (len(spans) > _MAX_PLACES)
        lines.append(
            f"{reason}, left out ({len(places):,}): {', '.join(spans[:_MAX_PLACES])}{more}."
        )
    return [*lines, facts["grouping"], *facts["doubts"]]


def for_readers(table: DataFrame) -> DataFrame:
    return table.drop(columns=["method", "is_rbm", "ranked_by"])


def treatments(facts: Facts) -> DataFrame:
    return DataFrame(facts["notes"], columns=["column", "treatment", "missing"])


def accuracy_and_sparseness(table: DataFrame) -> Figure:
    figure = Figure((WIDTH, 3.2))
    axes, measure = figure.subplots(), table["ranked_by"].iloc[0]
    table = table.dropna(subset="hoyer")
    for _, row in table.iterrows():
        score, error = 100 * row[measure], 100 * row[f"{measure}_ci95"]
        bar = [[min(error, score)], [min(error, 100 - score)]]  # within 0 to 100%
        axes.errorbar(
            row["hoyer"], score, bar, ls="none", lw=0.8, ms=6, **method_style(row["method"])
        )
    axes.set(xlabel="Hoyer sparseness of the features", ylabel=COLUMNS[measure].heading)
    markers = [container[0] for container in axes.containers]
    figure.legend(markers, table["label"].astype(str), loc="outside right upper")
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
    height, width = facts["image_shape"] or (0, 0)
    pixels = f"{width} by {height} pixels"
    if facts["is_colour"]:
        pixels = f"{width // 3} by {height} pixels, with their red, green and blue side by side"
    n_repeats = runs["repeat"].nunique()
    repeats = f", dealt {n_repeats} times over" if n_repeats > 1 else ""
    lines = {
        "Rows": f"{sum(facts['rows_per_class'].values()):,}",
        **{f"{why}, left out": ", ".join(_spans(x)) for why, x in facts["left_out"].items()},
        "Inputs": pixels if height else f"{facts['n_features']:,}",
        "Folds": f"{runs['fold'].nunique()} stratified folds{repeats}",
    }
    return DataFrame({"matter": list(lines), "found": list(lines.values())})


COLUMNS = {
    "label": Column("Method"),
    "accuracy": Column("Accuracy (%)", digits=1, scale=100),
    "balanced_accuracy": Column("Balanced accuracy (%)", digits=1, scale=100),
    "behind_best": Column("Points behind the best", digits=1, scale=100),
    "ties_with_best": Column("Ties with the best"),
    "beats_majority": Column("Beats the majority guess"),
    "beats_raw": Column("Beats the raw input"),
    "hoyer": Column("Sparseness", digits=2),
    "settings": Column("Settings most often chosen"),
    "missing": Column("Missing values"),
    "treatment": Column("What was done"),
}
RECALL_COLUMNS = {"label": Column("Class")} | {
    f"{x} (%)": Column(f"{x} (%)") for x in standings.LABELS.values()
}
