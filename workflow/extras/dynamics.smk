rule dynamics:
    """Error, sparseness, inhibition and cost, epoch by epoch."""
    input:
        key=key("dynamics"),
        summary="provenance/data.json",
        epochs="tables/epochs.csv",
        seconds="timings/epoch_seconds.csv",
    output:
        table=csv_md_tex("tables/dynamics"),
        figure=png_and_pdf("figures/dynamics"),
    log:
        "logs/dynamics.log",
    localrule: True
    params:
        step=step("extras.dynamics.present:dynamics"),
        config=plan.settings,
    run:
        run_step(input, output, params, log)


rule collect_seconds:
    """Gather how long the epochs took. That differs from run to run, so it is no table."""
    input:
        key=key("collect_seconds"),
        histories=replicates(
            "histories", [*PAPER_METHODS, *cfg.sweep.methods], [cfg.claims.hidden_units]
        ),
    output:
        table="timings/epoch_seconds.csv",
    log:
        "logs/collect_seconds.log",
    localrule: True
    params:
        step=step("shared.collect:collect_seconds"),
    run:
        run_step(input, output, params, log)
