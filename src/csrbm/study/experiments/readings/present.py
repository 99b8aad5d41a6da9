"""Which verdicts depend on the reading, and each reading's seeds."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from csrbm.plots.curves import in_percent
from csrbm.plots.style import KERNELS, WIDTH, look
from csrbm.study.experiments.claims import present as claims
from csrbm.study.shared.artefacts import Artefact, Context, Table, Target


def verdicts(context: Context, **evidence: DataFrame) -> DataFrame:
    """Each part's verdict under each reading that ran at its size or depth."""
    comparison, columns = context.config["comparison"], {}
    for method in ["competitive", *comparison["readings"], *comparison["further_readings"]]:
        parts = claims.parts(context, method, **evidence).set_index(claims.PART_KEYS)
        ran = parts.groupby(level=["setup", *claims.CLAIM_KEYS])["seeds"].transform("min") > 0
        columns[method] = parts["verdict"].where(ran)
    table = pd.concat(columns, axis=1).reindex(columns["competitive"].index)
    return claims.with_dependence(table)


def _for_readers(table: DataFrame) -> DataFrame:
    return claims.in_readers_words(claims.readings_by_claim(table))


def every_seed(context: Context, runs: DataFrame) -> Figure:
    """A row of panels for each size at which every method ran."""
    methods, kernels = list(runs["method"].unique()), sorted(runs["kernel"].unique())
    by_size = in_percent(runs).groupby("hidden_units")
    sizes = [(size, rows) for size, rows in by_size if rows["method"].nunique() == len(methods)]
    figure = Figure((WIDTH, len(sizes) * (0.7 + 0.17 * len(methods))))
    grid = figure.subplots(len(sizes), len(kernels) + 1, sharey=True, squeeze=False)
    for panels, (size, rows) in zip(grid, sizes, strict=True):
        shown = [(kernel, "accuracy", KERNELS[kernel]) for kernel in kernels]
        for axes, (kernel, measure, title) in zip(
            panels, [*shown, (kernels[0], "hoyer", "Sparseness")], strict=True
        ):
            for place, method in enumerate(methods):
                values = rows[measure][(rows["method"] == method) & (rows["kernel"] == kernel)]
                colour = look(method)["color"]
                axes.scatter(values, [place] * len(values), s=12, color=colour, alpha=0.6, lw=0)
                axes.vlines(values.mean(), place - 0.35, place + 0.35, colour, lw=1)
            axes.set_title(f"{title}, {size} units")
            axes.xaxis.set_major_locator(MaxNLocator(4))
    for axes in grid[-1]:
        axes.set_xlabel("Hoyer sparseness" if axes is grid[-1, -1] else context.accuracy_label)
    grid[0, 0].set_yticks(range(len(methods)), [context.labels.get(m, m) for m in methods])
    grid[0, 0].invert_yaxis()
    return figure


_TABLE = Table("readings", verdicts, claims.EVIDENCE, ["comparison"], for_readers=_for_readers)
_FIGURE = Artefact("readings", every_seed, {"runs": "reading_runs.csv"})
TARGETS = [
    Target("readings", "The readings of the rule", [_TABLE], [_FIGURE.for_matched_trial(), _FIGURE])
]
