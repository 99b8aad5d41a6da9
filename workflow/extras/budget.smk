rule budget:
    """The number of updates after which the plain RBM has the paper's bad filters."""
    input:
        key=key("budget"),
        summary="provenance/data.json",
        runs="tables/budget_runs.csv",
    output:
        table=csv_md_tex("tables/budget"),
    log:
        "logs/budget.log",
    localrule: True
    params:
        step=step("extras.budget.present:budget"),
        config=plan.settings,
    run:
        run_step(input, output, params, log)


rule count_duplicates:
    """Count the plain RBM's near-duplicate filters as it trains."""
    input:
        key=key("count_duplicates"),
        data="data.npz",
    output:
        scores="scores/budget.json",
    log:
        "logs/count_duplicates/plain.log",
    resources:
        **plan.resources(lambda w: cfg.budget.work(cfg)),
    params:
        step=step("extras.budget.steps:count_duplicates"),
        hidden_units=cfg.filters.hidden_units,
        method=cfg.methods["plain"].spec,
        training=cfg.training.without_length,
        search=cfg.budget.search(cfg),
    run:
        run_step(input, output, params, log)


rule collect_budget:
    """Put those counts in a table."""
    input:
        key=key("collect_budget"),
        scores=["scores/budget.json"],
    output:
        table="tables/budget_runs.csv",
    log:
        "logs/collect_budget.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)
