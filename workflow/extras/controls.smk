rule controls:
    """The rule compared with two controls that take the competition out."""
    input:
        key=key("controls"),
        summary="provenance/data.json",
        sweep="tables/sweep.csv",
        further_runs="tables/further_runs.csv",
    output:
        cause=csv_md_tex("tables/cause"),
        table=csv_md_tex("tables/controls"),
    log:
        "logs/controls.log",
    localrule: True
    params:
        step=step("extras.controls.present:controls"),
        config=plan.settings,
    run:
        run_step(input, output, params, log)
