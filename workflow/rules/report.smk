rule write_report:
    """Put the config's targets on one page."""
    input:
        summary="provenance/data.json",
        results=[getattr(rules, name).output for name in cfg.targets],
    output:
        page="report.html",
        timings="timings/compute.csv",
    log:
        "logs/report.log",
    localrule: True
    params:
        step=step("report.page:write", "**/present.py", "**/*.jinja", "**/*.css"),
        config_digest=plan.config_digest,
    run:
        run_step(input, output, params, log)
