"""One folder per experiment. docs/development.md shows how to add one."""

# In the report's order.
EXPERIMENTS = (
    "ranking",
    "sweep",
    "filters",
    "deep",
    "claims",
    "controls",
    "mechanism",
    "specifications",
    "setups",
    "matched",
    "frontier",
    "readings",
    "dynamics",
    "baselines",
    "likelihood",
    "memory",
    "samples",
)
