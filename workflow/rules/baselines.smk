# Every method at one size.
plan.add_per_seed_table(
    "baseline_runs",
    plan.each_replicate(
        rules.score.output.scores,
        "",
        [*plan.compared_methods, *cfg.comparison.baselines],
        [cfg.comparison.hidden_units],
    ),
)
