"""The baselines' curves, and where the competitive rule lies beside them."""

from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.plots.curves import in_percent, with_legend
from csrbm.plots.style import KERNELS, WIDTH, method_style
from csrbm.reporting.typeset import Column, percent
from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.statistics import over_seeds


def points(context: Context, frontier_runs: DataFrame) -> DataFrame:
    keys = ["kernel", "method", "value"]
    table = over_seeds(frontier_runs, keys, ["accuracy", "hoyer", "dead_units"])
    return table.sort_values("kernel", kind="stable")


def equal_accuracy(context: Context, frontier_runs: DataFrame) -> DataFrame:
    """For each reading, the sparsest point of each baseline's curve that is no less accurate."""
    means, rows = points(context, frontier_runs), []
    curves = means.dropna(subset="value")
    readings = means[means["value"].isna() & (means["method"] != "plain")]
    for _, ours in readings.iterrows():
        for name, curve in curves[curves["kernel"] == ours["kernel"]].groupby("method"):
            rivals = curve[curve["accuracy"] >= ours["accuracy"]].sort_values("hoyer")
            row = ours[["kernel", "method", "accuracy", "hoyer"]].to_dict() | {"baseline": name}
            for column in ("value", "accuracy", "hoyer"):
                row[f"baseline_{column}"] = rivals[column].iloc[-1] if len(rivals) else float("nan")
            rows.append(row)
    return DataFrame(rows, columns=None if rows else ["kernel", "method", "baseline"])


def curves_and_points(context: Context, frontier_runs: DataFrame) -> Figure:
    """Methods with a `value` are curves, and the others points."""
    figure = Figure((WIDTH, 3.7))
    kernels = in_percent(frontier_runs).groupby("kernel")
    panels = figure.subplots(1, len(kernels), sharey=True, squeeze=False)[0]
    for axes, (kernel, rows) in zip(panels, kernels, strict=True):
        for method, own in rows.groupby("method", sort=False):
            groups = own.groupby("value", dropna=False)[["hoyer", "accuracy"]]
            mean, low, high, style = groups.mean(), groups.min(), groups.max(), method_style(method)
            line = "-" if len(mean) > 1 else "none"
            name = context.labels.get(method, method)
            axes.plot(mean["hoyer"], mean["accuracy"], linestyle=line, label=name, **style)
            axes.vlines(mean["hoyer"], low["accuracy"], high["accuracy"], style["color"], lw=0.8)
            axes.hlines(mean["accuracy"], low["hoyer"], high["hoyer"], style["color"], lw=0.8)
        axes.set(title=KERNELS[kernel], xlabel="Hoyer sparseness")
    panels[0].set_ylabel(context.accuracy_label)
    return with_legend(figure)


_COLUMNS = {
    "baseline_value": Column("Its lambda"),
    "baseline_accuracy": percent("Its accuracy"),
    "baseline_hoyer": Column("Its Hoyer"),
}
_TABLES = [Table("frontier", points), Table("equal_accuracy", equal_accuracy, _COLUMNS)]
_FIGURES = {"frontier": curves_and_points}
TARGETS = [Target("frontier", "Accuracy against sparseness", _TABLES, _FIGURES)]
