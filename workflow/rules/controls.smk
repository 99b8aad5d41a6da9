use rule collect_sweep as collect_control_runs with:
    input:
        replicates("{prefix}scores", [*PAPER_METHODS, *cfg.controls], plan.two_sizes),
    output:
        table="tables/{prefix}control_runs.csv",
    log:
        "logs/tables/{prefix}control_runs.log",
    localrule: True


rule controls:
    """The rule compared with two controls that take the competition out."""
    input:
        "provenance/data.json",
        "tables/matched_control_runs.csv",
        "tables/control_runs.csv",
    output:
        tables("cause", "controls"),
    log:
        "logs/tables/controls.log",
    localrule: True
    params:
        **presented_by("controls"),
    run:
        run_step(input, output, params, log)
