"""Step: from per-seed tables to the tables that readers see. `artefacts` lists their sources."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pandas import DataFrame as Frame

from csrbm.study import published, records, typeset
from csrbm.study.claims import TITLES, Evidence, judge
from csrbm.study.collect import read_csv, write_csv
from csrbm.study.statistics import over_seeds, overall


@dataclass
class Context:
    data: dict[str, Any]  # as provenance/data.json
    readings: list[str]
    is_published_setting: bool  # of the likelihood experiment


def claims(context: Context, *evidence: Frame) -> Frame:
    return judge(Evidence("competitive", context.data["is_mnist"], *evidence))


def readings(context: Context, *evidence: Frame) -> Frame:
    """Each part's verdict under each reading. A reading without a deep arm gets none for those."""
    columns = {}
    for method in context.readings:
        table = judge(Evidence(method, context.data["is_mnist"], *evidence))
        columns[method] = table["verdict"].where(table["seeds"] > 0)
    verdicts = pd.DataFrame(columns)
    depends = (verdicts.nunique(axis=1) > 1).rename("depends_on_reading")
    return pd.concat([table[["claim", "quantity", "criterion"]], verdicts, depends], axis=1)


def claim_overview(claims: Frame, readings: Frame | None) -> Frame:
    """One row per claim, with its verdict under each reading if those were run."""
    groups = claims.groupby("claim")["verdict"]
    table = pd.DataFrame({"statement": TITLES, "verdict": groups.agg(overall)})
    table["parts_supported"] = groups.agg(lambda v: f"{(v == 'supported').sum()} of {len(v)}")
    if readings is not None:
        for method in readings.columns[3:-1].drop("competitive", errors="ignore"):
            table[method] = readings.dropna(subset=method).groupby("claim")[method].agg(overall)
    return table.rename_axis("claim").reset_index()


def fig2(context: Context, sweep: Frame, pixels: Frame) -> Frame:
    raw = pixels.assign(method="raw input", hidden_units=context.data["n_features"], seed=0)
    keys = ["kernel", "hidden_units", "method"]
    measures = ["accuracy", "hoyer", "mean_activation", "dead_units"]
    table = over_seeds(pd.concat([sweep, raw]), keys, measures)
    return table.sort_values(keys[:2], kind="stable")


def lambdas(context: Context, tuning: Frame) -> Frame:
    """A choice at the edge of its grid says that a value beyond it might do better."""
    keys = ["method", "hidden_units"]
    values = tuning.groupby(keys)["value"]
    at_edge = tuning["value"].eq(values.transform("min")) | tuning["value"].eq(
        values.transform("max")
    )
    chosen = tuning.assign(at_edge_of_grid=at_edge)[tuning["chosen"].astype(bool)]
    return chosen[[*keys, "value", "validation_accuracy", "at_edge_of_grid"]]


def fig3(context: Context, runs: Frame) -> Frame:
    runs = runs.drop_duplicates(["method", "seed"])
    return over_seeds(runs, ["method"], ["noise_like", "homogeneity", "dead_units", "hoyer"])


def _with_paper(table: Frame, context: Context, column: str, values: dict[str, float]) -> Frame:
    if not context.data["is_mnist"]:
        return table
    return table.assign(**{column: table["method"].map(values).where(table["model"] == "dbm")})


def table1(context: Context, deep: Frame) -> Frame:
    table = over_seeds(deep, ["model", "method", "recipe"], ["accuracy"])
    return _with_paper(table, context, "paper_accuracy", published.DBM_ACCURACY)


def table2(context: Context, deep: Frame) -> Frame:
    measures = ["hoyer", "mean_activation", "dead_units", "hoyer_fine_tuned"]
    return over_seeds(deep, ["model", "method", "recipe"], measures)


def baselines(context: Context, runs: Frame) -> Frame:
    measures = ["accuracy", "hoyer", "mean_activation", "dead_units"]
    return over_seeds(runs, ["kernel", "method"], measures).sort_values("kernel", kind="stable")


def frontier(context: Context, runs: Frame) -> Frame:
    table = over_seeds(runs, ["kernel", "method", "value"], ["accuracy", "hoyer", "dead_units"])
    return table.sort_values("kernel", kind="stable")


def equal_accuracy(context: Context, runs: Frame) -> Frame:
    """For each reading, the sparsest point of each baseline's curve that is no less accurate."""
    points, rows = frontier(context, runs), []
    curves = points.dropna(subset="value")
    for _, ours in points[points["method"].isin(context.readings)].iterrows():
        for name, curve in curves[curves["kernel"] == ours["kernel"]].groupby("method"):
            rivals = curve[curve["accuracy"] >= ours["accuracy"]].sort_values("hoyer")
            row = ours[["kernel", "method", "accuracy", "hoyer"]].to_dict() | {"baseline": name}
            for column in ("value", "accuracy", "hoyer"):
                row[f"baseline_{column}"] = rivals[column].iloc[-1] if len(rivals) else float("nan")
            rows.append(row)
    return pd.DataFrame(rows, columns=None if rows else ["kernel", "method", "baseline"])


def dynamics(context: Context, epochs: Frame) -> Frame:
    last = epochs.groupby(["method", "seed"])["epoch"].transform("max")
    ends = epochs[(epochs["epoch"] == 1) | (epochs["epoch"] == last)]
    measures = ["reconstruction_error", "hoyer", "inhibition", "winners_per_batch", "relative_cost"]
    return over_seeds(ends, ["method", "epoch"], measures)


def likelihood(context: Context, runs: Frame) -> Frame:
    table = over_seeds(runs, ["variant"], ["log_likelihood"])
    if context.data["is_mnist"] and context.data["is_whole"] and context.is_published_setting:
        table["published"] = table["variant"].map(published.LOG_LIKELIHOOD)
    return table


def memory(context: Context, runs: Frame) -> Frame:
    wide = runs.pivot(index=["noise", "seed"], columns="memory", values="exact").reset_index()
    return over_seeds(wide, ["noise"], ["plain_cd", "denoising", "nearest"])


def write_table(table: Frame, csv: Path, labels: dict[str, str]) -> None:
    """As .csv in full, and as .md and .tex for reading."""
    cells = typeset.cells(table, labels)
    write_csv(csv, table)
    records.write_text(csv.with_suffix(".md"), typeset.markdown(cells))
    records.write_text(csv.with_suffix(".tex"), typeset.latex(cells))


def summarise(
    sources: list[Path], summary: Path, csv: Path, labels: dict[str, str], context: dict[str, Any]
) -> None:
    make = globals()[csv.stem]
    write_table(
        make(Context(records.read(summary), **context), *map(read_csv, sources)), csv, labels
    )
