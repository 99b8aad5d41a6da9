"""Which verdicts depend on the reading, and each reading's seeds."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from pandas import DataFrame

from csrbm.plots.curves import in_percent
from csrbm.plots.style import KERNELS, WIDTH, method_style
from csrbm.study.experiments.claims import present as claims
from csrbm.study.experiments.claims.verdict_tables import CLAIM_KEYS, in_readers_words
from csrbm.study.experiments.claims.verdicts import overall
from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.rule_on_trial import formulas

_PART_KEYS = ["setup", *CLAIM_KEYS, "quantity"]


def _with_dependence(by_reading: DataFrame) -> DataFrame:
    """Whether each row's verdicts differ. That is unknown where only one reading ran."""
    differ = (by_reading.nunique(axis=1) > 1).astype(object).where(by_reading.count(axis=1) > 1)
    return by_reading.assign(depends_on_reading=differ).reset_index()


def verdicts(context: Context, **sources: DataFrame) -> DataFrame:
    """Each part's verdict under each reading that ran at its size or depth."""
    columns = {}
    for method in formulas(context.config):
        parts = claims.judge_trials(context, method, sources).set_index(_PART_KEYS)
        ran = parts.groupby(level=["setup", *CLAIM_KEYS])["seeds"].transform("min") > 0
        columns[method] = parts["verdict"].where(ran)
    return _with_dependence(pd.concat(columns, axis=1).reindex(columns["competitive"].index))


def by_claim(readings: DataFrame) -> DataFrame:
    """The table `readings`, with a row for each claim in place of its parts."""
    methods = readings.columns.drop([*_PART_KEYS, "depends_on_reading"])
    parts = readings.groupby(["setup", *CLAIM_KEYS], sort=False)[methods]
    found = parts.agg(lambda v: overall(v) if v.notna().all() else None)
    return in_readers_words(_with_dependence(found))


def every_seed(context: Context, claim_runs: DataFrame) -> Figure:
    """A row of panels for each size at which every method ran."""
    runs = in_percent(claim_runs)
    methods, kernels = list(runs["method"].unique()), sorted(runs["kernel"].unique())
    by_size = runs.groupby("hidden_units")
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
                colour = method_style(method)["color"]
                axes.scatter(values, [place] * len(values), s=12, color=colour, alpha=0.6, lw=0)
                axes.vlines(values.mean(), place - 0.35, place + 0.35, colour, lw=1)
            axes.set_title(f"{title}, {size} units")
            axes.xaxis.set_major_locator(MaxNLocator(4))
    for axes in grid[-1]:
        axes.set_xlabel("Hoyer sparseness" if axes is grid[-1, -1] else context.accuracy_label)
    grid[0, 0].set_yticks(range(len(methods)), [context.labels.get(m, m) for m in methods])
    grid[0, 0].invert_yaxis()
    return figure


_TABLE = Table("readings", verdicts, for_readers=by_claim)
_FIGURES = {"matched_readings": every_seed, "readings": every_seed}
TARGETS = [Target("readings", "The readings of the rule", [_TABLE], _FIGURES)]
