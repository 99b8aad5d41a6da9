# The claims' evidence again, with every reading. Further readings run at two sizes only.

for trial in plan.trials:
    plan.add_per_seed_table(
        f"{trial}reading_runs",
        plan.per_seed_tables[f"{trial}claim_runs"],
        plan.each_replicate(rules.score.output.scores, trial, plan.readings, plan.two_sizes),
    )
    for table, judged, pattern in (
        ("reading_epochs", "epochs", rules.train.output.history),
        ("reading_inhibition", "inhibition_runs", rules.follow_inhibition.output.scores),
    ):
        plan.add_per_seed_table(
            f"{trial}{table}",
            plan.per_seed_tables[f"{trial}{judged}"],
            plan.each_replicate(pattern, trial, plan.readings, [cfg.comparison.hidden_units]),
        )
