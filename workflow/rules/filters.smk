rule collect_filters:
    """Take the filters out of the first seed's models."""
    input:
        summary="provenance/data.json",
        models=[
            f"{{prefix}}models/{method}/h{cfg.comparison.filter_units}/seed{plan.seeds[0]}.npz"
            for method in cfg.sweep.methods
        ],
    output:
        pictures="tables/{prefix}filter_pictures.json",
    log:
        "logs/tables/{prefix}filter_pictures.log",
    localrule: True
    params:
        step=step("experiments.filters.steps:extract"),
        names=cfg.sweep.methods,
        config_digest=plan.config_digest,
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_filter_runs with:
    input:
        replicates("{prefix}scores", plan.compared_methods, [cfg.comparison.filter_units]),
    output:
        table="tables/{prefix}filter_runs.csv",
    log:
        "logs/tables/{prefix}filter_runs.log",
    localrule: True


# The rule `fig3`, and the same with `matched_` in front.
for prefix in trials:

    rule:
        """Figure 3: the filters of small models."""
        name:
            f"{prefix}fig3"
        input:
            "provenance/data.json",
            f"tables/{prefix}filter_runs.csv",
            f"tables/{prefix}filter_pictures.json",
        output:
            tables(f"{prefix}fig3"),
            figures(f"{prefix}fig3"),
        log:
            f"logs/tables/{prefix}fig3.log",
        localrule: True
        params:
            **presented_by("filters"),
        run:
            run_step(input, output, params, log)
