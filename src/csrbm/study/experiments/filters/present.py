"""Figure 3, and the measures of its filters."""

from matplotlib.figure import Figure
from pandas import DataFrame

from csrbm.plots.pictures import Pictures, filters
from csrbm.reporting.typeset import Column
from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.statistics import over_seeds


def measures(context: Context, filter_runs: DataFrame) -> DataFrame:
    runs = filter_runs.drop_duplicates(["method", "seed"])
    names = ["near_duplicates", "noise_like", "homogeneity", "dead_units", "hoyer"]
    counts = runs.groupby("method", sort=False)["near_duplicates"]
    by_seed = counts.agg(lambda found: ", ".join(map(str, found))).to_numpy()
    return over_seeds(runs, ["method"], names).assign(by_seed=by_seed)


def filter_grids(context: Context, filter_pictures: Pictures, filter_runs: DataFrame) -> Figure:
    """A baseline at lambda = 0 has the plain RBM's filters, so its title says why."""
    labels = context.labels
    for method, strength in filter_runs.groupby("method")["strength"].max().fillna(0).items():
        if context.config["methods"][method]["tune"] == "strength" and strength == 0:
            labels[method] += "\n(validation chose λ = 0: no penalty)"
    return filters(filter_pictures, labels)


_COLUMNS = {
    "by_seed": Column("Near-duplicates by seed"),
    "noise_like": Column("Noise-like filters", digits=1),
}
_TABLE = Table("fig3", measures, _COLUMNS)
TARGETS = Target("fig3", "Figure 3: filters", [_TABLE], {"fig3": filter_grids}).in_both_trials()
