rule readings:
    """Every verdict under each reading of the rule."""
    input:
        rules.claims.input,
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
