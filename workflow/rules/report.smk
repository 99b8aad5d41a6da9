REPORTED = [file for name in cfg.targets for file in getattr(rules, name).output]


rule write_report:
    """Put the config's targets on one page."""
    input:
        key=key("write_report"),
        summary="provenance/data.json",
        results=REPORTED,
    output:
        page="report.html",
        timings="timings/compute.csv",
    log:
        "logs/write_report.log",
    localrule: True
    params:
        step=step("report.page:write", "study/**/*.jinja", "reporting/*.jinja", "reporting/*.css"),
        targets=cfg.targets,
        costly_logs=lambda w: plan.graph.costly_logs(REPORTED),
        config=plan.settings,
    run:
        run_step(input, output, params, log)


rule retired_target:
    """Say what has replaced a target of an earlier release."""
    input:
        refuse_target,
    output:
        "{name}",
    wildcard_constraints:
        name=retired.TARGET_PATTERN,
