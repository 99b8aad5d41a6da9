# Gather the jobs' rows into one per-seed table.
rule collect:
    input:
        scores=lambda w: plan.scores(w.table),
        code=source_files("collect"),
    output:
        table=f"{RUN}/tables/{{table}}.csv",
    log:
        f"{RUN}/logs/tables/{{table}}.log",
    wildcard_constraints:
        table="|".join(artefacts.PER_SEED),
    localrule: True
    params:
        settings=as_json(),
        # Snakemake sees which files there are, but not their order.
        order=lambda w: plan.scores(w.table),
    shell:
        step("collect.collect", "scores", "table")


# Timings differ from run to run, so they stay out of tables/.
rule collect_seconds:
    input:
        scores=plan.scores("epochs"),
        code=source_files("collect"),
    output:
        table=f"{RUN}/timings/epoch_seconds.csv",
    log:
        f"{RUN}/logs/tables/epoch_seconds.log",
    localrule: True
    params:
        settings=as_json(),
    shell:
        step("collect.collect_seconds", "scores", "table")


rule collect_filters:
    input:
        summary=SUMMARY,
        models=expand(
            rules.train.output.model,
            method=cfg.sweep.methods,
            units=cfg.comparison.filter_units,
            seed=FIRST_SEED,
        ),
        code=source_files("pictures"),
    output:
        pictures=f"{RUN}/tables/filter_pictures.json",
    log:
        f"{RUN}/logs/tables/filter_pictures.log",
    localrule: True
    params:
        settings=as_json(names=cfg.sweep.methods),
    shell:
        step("pictures.filters", "summary models", "pictures")


# Make one of the tables that readers see.
rule summarise:
    input:
        summary=SUMMARY,
        sources=lambda w: sources_in(RUN, artefacts.TABLES[w.table]),
        code=source_files("summaries"),
    output:
        csv=report(f"{RUN}/tables/{{table}}.csv", category="Tables", labels={"table": "{table}"}),
        readable=multiext(f"{RUN}/tables/{{table}}", ".md", ".tex"),
    log:
        f"{RUN}/logs/tables/{{table}}.log",
    wildcard_constraints:
        table="|".join(artefacts.TABLES),
    localrule: True
    params:
        settings=lambda w: as_json(labels=cfg.labels, context=plan.table_context),
    shell:
        step("summaries.summarise", "summary sources", "csv")
