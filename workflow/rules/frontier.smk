FRONTIER = cfg.comparison.frontier


rule trace_frontier:
    """Train and score a baseline at each lambda of the frontier, in the tuned trial."""
    input:
        data="data.npz",
    output:
        scores="frontier/{method}/h{units}/seed{seed}.json",
    log:
        "logs/trace_frontier/{method}/h{units}/seed{seed}.log",
    resources:
        **plan.resources(
            lambda w: trials[TUNED].fitting_and_scoring(w.units, len(FRONTIER.values[w.method]))
        ),
    params:
        step=step("experiments.frontier.steps:trace_frontier"),
        key=row_key,
        method=method_settings,
        training=trials[TUNED].training,
        svm=SVM,
        strengths=lambda w: sorted(FRONTIER.values[w.method]),
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_frontier_runs with:
    input:
        expand(
            "{folder}/h{units}/seed{seed}.json",
            folder=[f"frontier/{method}" for method in sorted(FRONTIER.values)]
            + [f"scores/{method}" for method in ("plain", *plan.readings)],
            units=cfg.comparison.hidden_units,
            seed=cfg.seeds_at(cfg.comparison.hidden_units)[: FRONTIER.n_seeds],
        ),
    output:
        table="tables/frontier_runs.csv",
    log:
        "logs/tables/frontier_runs.log",
    localrule: True


rule frontier:
    """Accuracy against sparseness, as each baseline's lambda varies."""
    input:
        "provenance/data.json",
        "tables/frontier_runs.csv",
    output:
        tables("frontier", "equal_accuracy"),
        figures("frontier"),
    log:
        "logs/tables/frontier.log",
    localrule: True
    params:
        **presented_by("frontier"),
    run:
        run_step(input, output, params, log)
