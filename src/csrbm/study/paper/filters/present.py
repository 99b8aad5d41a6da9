"""Figure 3, and the measures of its filters."""

from pathlib import Path

from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.plots.pictures import Pictures, filters
from csrbm.reporting.typeset import Column
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import Context, write_figure
from csrbm.study.shared.records import Spec

_MEASURES = ["near_duplicates", "noise_like", "homogeneity", "dead_units", "hoyer"]


def filter_grids(context: Context, pictures: Pictures) -> Figure:
    labels, models = context.labels, DataFrame(pictures["measures"])
    for method in models["method"][context.is_plain_model(models)]:
        labels[method] += "\n(validation chose λ = 0: the plain model)"
    return filters(pictures, labels)


def fig3(
    summary: Path, pictures: Path, figure: list[Path], table: list[Path], config: Spec
) -> None:
    context, shown = Context.read(summary, config), records.read(pictures)
    write_figure(figure, filter_grids, context, shown)
    measures = context.with_notes(DataFrame(shown["measures"]))[["method", *_MEASURES, "note"]]
    context.write_table(table, measures, {"noise_like": Column("Noise-like filters")})
