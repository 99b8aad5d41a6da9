"""Which tables and figures each target makes, and which per-seed tables they are made from."""

PER_SEED = (
    "sweep",
    "pixels",
    "tuning",
    "deep",
    "filter_runs",
    "baseline_runs",
    "reading_runs",
    "frontier_runs",
    "epochs",
    "likelihood_runs",
    "memory_runs",
)

_EVIDENCE = ["reading_runs.csv", "filter_runs.csv", "deep.csv", "epochs.csv", "frontier_runs.csv"]

# Each name is a function in `summaries`, which takes these files in this order.
TABLES = {
    "claims": _EVIDENCE,
    "readings": _EVIDENCE,
    "fig2": ["sweep.csv", "pixels.csv"],
    "lambdas": ["tuning.csv"],
    "fig3": ["filter_runs.csv"],
    "table1": ["deep.csv"],
    "table2": ["deep.csv"],
    "baselines": ["baseline_runs.csv"],
    "frontier": ["frontier_runs.csv"],
    "equal_accuracy": ["frontier_runs.csv"],
    "dynamics": ["epochs.csv"],
    "likelihood": ["likelihood_runs.csv"],
    "memory": ["memory_runs.csv"],
}

# Likewise in `drawing`.
FIGURES = {
    "fig2": ["sweep.csv", "pixels.csv"],
    "fig3": ["filter_pictures.json"],
    "frontier": ["frontier_runs.csv"],
    "readings": ["reading_runs.csv"],
    "dynamics": ["epochs.csv", "../timings/epoch_seconds.csv"],
    "memory": ["memory_runs.csv", "memory_pictures.json"],
    "samples": ["sample_pictures.json"],
}

_FURTHER_TABLES = {"fig2": ["lambdas"], "frontier": ["equal_accuracy"]}


def tables_of(target: str) -> list[str]:
    return [name for name in (target, *_FURTHER_TABLES.get(target, [])) if name in TABLES]


def files_of(target: str, root: str) -> list[str]:
    tables = [f"tables/{name}.{end}" for name in tables_of(target) for end in ("csv", "md", "tex")]
    figures = [f"figures/{target}.{end}" for end in ("png", "pdf") if target in FIGURES]
    return [f"{root}/{path}" for path in (*figures, *tables)]
