# The claims' evidence again, with every reading. Further readings run at two sizes only.


use rule collect_sweep as collect_reading_runs with:
    input:
        replicates("{prefix}scores", plan.judged_methods, JUDGED_SIZES),
        replicates("{prefix}scores", plan.readings, plan.two_sizes),
    output:
        table="tables/{prefix}reading_runs.csv",
    log:
        "logs/tables/{prefix}reading_runs.log",


use rule collect_sweep as collect_reading_epochs with:
    input:
        replicates(
            "{prefix}histories",
            plan.compared_methods + plan.readings,
            [cfg.comparison.hidden_units],
        ),
    output:
        table="tables/{prefix}reading_epochs.csv",
    log:
        "logs/tables/{prefix}reading_epochs.log",


use rule collect_sweep as collect_reading_inhibition with:
    input:
        replicates("{prefix}inhibition", plan.readings, [cfg.comparison.hidden_units]),
    output:
        table="tables/{prefix}reading_inhibition.csv",
    log:
        "logs/tables/{prefix}reading_inhibition.log",


rule readings:
    """Every verdict under each reading of the rule."""
    input:
        "provenance/data.json",
        expand(
            "tables/{prefix}reading_{name}.csv",
            prefix=trials,
            name=["runs", "epochs", "inhibition"],
        ),
        expand("tables/{prefix}{name}.csv", prefix=trials, name=EVIDENCE),
    output:
        tables("readings"),
        figures("matched_readings", "readings"),
    log:
        "logs/tables/readings.log",
    localrule: True
    params:
        **presented_by("readings"),
    run:
        run_step(input, output, params, log)
