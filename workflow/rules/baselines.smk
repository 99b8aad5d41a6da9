use rule collect_sweep as collect_baseline_runs with:
    input:
        replicates(
            "scores",
            plan.compared_methods + cfg.comparison.baselines,
            [cfg.comparison.hidden_units],
        ),
    output:
        table="tables/baseline_runs.csv",
    log:
        "logs/tables/baseline_runs.log",
    localrule: True


rule baselines:
    """Further methods compared with the paper's four, at one size."""
    input:
        "provenance/data.json",
        "tables/baseline_runs.csv",
    output:
        tables("baselines"),
    log:
        "logs/tables/baselines.log",
    localrule: True
    params:
        **presented_by("baselines"),
    run:
        run_step(input, output, params, log)
