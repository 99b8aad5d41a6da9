"""Every method at one size."""

from pandas import DataFrame

from csrbm.study.shared.artefacts import Context, Table, Target
from csrbm.study.shared.statistics import over_seeds


def accuracies(context: Context, baseline_runs: DataFrame) -> DataFrame:
    measures = ["accuracy", "hoyer", "mean_activation", "dead_units"]
    return over_seeds(baseline_runs, ["kernel", "method"], measures).sort_values(
        "kernel", kind="stable"
    )


TARGETS = [Target("baselines", "More baselines", [Table("baselines", accuracies)])]
