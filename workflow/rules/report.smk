for target in get_args(Target):

    rule:
        name:
            target
        input:
            artefacts.files_of(target, RUN),


rule write_report:
    input:
        artefacts=[artefacts.files_of(target, RUN) for target in cfg.targets],
        template=os.path.relpath(HOME / "workflow/report/report.html.jinja"),
        style=os.path.relpath(HOME / "workflow/report/report.css"),
        code=source_files("report"),
    output:
        page=f"{RUN}/report.html",
        timings=f"{RUN}/timings/compute.csv",
    log:
        f"{RUN}/logs/report.log",
    localrule: True
    params:
        settings=lambda w: as_json(config=cfg.model_dump(exclude=NOT_RESULTS), labels=cfg.labels),
    shell:
        step("report.write", "template", "page timings")


# Comes first, so that a run which cannot be compared fails before it trains.
rule check_same_data:
    input:
        summary=SUMMARY,
        reference=f"{REFERENCE}/provenance/data.json",
    output:
        touch(f"{RUN}/logs/same_data.done"),
    log:
        f"{RUN}/logs/same_data.log",
    priority: 1
    localrule: True
    params:
        settings=as_json(),
    shell:
        step("verify.check_same_data", "summary reference")


rule compare_with_reference:
    input:
        same_data=rules.check_same_data.output,
        tables=sources_in(
            RUN, ["sweep.csv", "deep.csv"] if "table1" in cfg.targets else ["sweep.csv"]
        ),
        references=sources_in(REFERENCE, ["sweep.csv", "deep.csv"]),
        code=source_files("verify"),
    output:
        csv=f"{RUN}/tables/verify.csv",
        readable=multiext(f"{RUN}/tables/verify", ".md", ".tex"),
        verdict=f"{RUN}/tables/verify.txt",
    log:
        f"{RUN}/logs/tables/verify.log",
    localrule: True
    params:
        settings=lambda w: as_json(labels=cfg.labels),
    shell:
        step("verify.verify", "tables references", "csv verdict")


# Say whether this run agrees with the reference within seed noise.
rule verify:
    input:
        rules.compare_with_reference.output.verdict,
    localrule: True
    shell:
        "cat {input:q}"
