rule choose_budget:
    """Choose the matched trial's number of updates, from the plain RBM's filters alone."""
    input:
        data="data.npz",
    output:
        budget="matched_budget.json",
    log:
        "logs/choose_budget/plain.log",
    priority: 1
    resources:
        **plan.resources(
            lambda w: trials[MATCHED].fitting(cfg.comparison.filter_units, cfg.matched.n_seeds)
        ),
    params:
        step=step("experiments.matched.steps:choose_budget"),
        hidden_units=cfg.comparison.filter_units,
        method=cfg.methods["plain"].spec,
        training=trials[MATCHED].training,
        search=cfg.matched.search(cfg),
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_budget_runs with:
    input:
        "matched_budget.json",
    output:
        table="tables/budget_runs.csv",
    log:
        "logs/tables/budget_runs.log",
    localrule: True


rule matched_budget:
    """How the matched trial's number of updates was chosen."""
    input:
        "provenance/data.json",
        "tables/budget_runs.csv",
    output:
        tables("matched_budget"),
    log:
        "logs/tables/matched_budget.log",
    localrule: True
    params:
        **presented_by("matched"),
    run:
        run_step(input, output, params, log)
