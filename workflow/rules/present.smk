# The tables, figures and targets that the experiments declare in their present.py, and the report.

from csrbm.study.experiments import registry

TARGETS, TABLES, FIGURES = registry.targets(), registry.tables(), registry.figures()


# Gather the jobs' rows into one per-seed table.
rule collect:
    input:
        scores=lambda w: plan.per_seed_tables[w.table],
    output:
        table=f"{RUN}/tables/{{table}}.csv",
    log:
        f"{RUN}/logs/tables/{{table}}.log",
    wildcard_constraints:
        table="|".join(plan.per_seed_tables),
    localrule: True
    params:
        step=plan.step("shared.collect:collect"),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --scores {input.scores:q}"
        " --table {output.table:q}"


# Pictures stand beside the tables, so that figures can be redrawn from that folder alone.
rule copy_pictures:
    input:
        pictures=lambda w: plan.pictures[w.name],
    output:
        pictures=f"{RUN}/tables/{{name}}.json",
    log:
        f"{RUN}/logs/tables/{{name}}.log",
    wildcard_constraints:
        name="|".join(plan.pictures),
    localrule: True
    shell:
        "cp {input.pictures:q} {output.pictures:q} 2>{log:q}"


# Make one of the tables that readers see.
rule summarise:
    input:
        summary=rules.prepare_data.output.summary,
        sources=lambda w: TABLES[w.table].source_files(RUN),
    output:
        csv=report(f"{RUN}/tables/{{table}}.csv", category="Tables", labels={"table": "{table}"}),
        readable=multiext(f"{RUN}/tables/{{table}}", ".md", ".tex"),
    log:
        f"{RUN}/logs/tables/{{table}}.log",
    wildcard_constraints:
        table="|".join(TABLES),
    localrule: True
    params:
        step=lambda w: plan.step("report.files:tabulate", TABLES[w.table].module),
        module=lambda w: TABLES[w.table].module,
        context=lambda w: plan.context(TABLES[w.table]),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --summary {input.summary:q}"
        " --sources {input.sources:q} --csv {output.csv:q} --module {params.module:q}"
        " --context {params.context:q}"


# Draw one figure from the run's tables.
rule draw:
    input:
        summary=rules.prepare_data.output.summary,
        sources=lambda w: FIGURES[w.figure].source_files(RUN),
    output:
        png=report(
            f"{RUN}/figures/{{figure}}.png", category="Figures", labels={"figure": "{figure}"}
        ),
        pdf=f"{RUN}/figures/{{figure}}.pdf",
    log:
        f"{RUN}/logs/figures/{{figure}}.log",
    wildcard_constraints:
        figure="|".join(FIGURES),
    localrule: True
    params:
        step=lambda w: plan.step("report.files:draw", FIGURES[w.figure].module),
        module=lambda w: FIGURES[w.figure].module,
        context=lambda w: plan.context(FIGURES[w.figure]),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --summary {input.summary:q}"
        " --sources {input.sources:q} --png {output.png:q} --pdf {output.pdf:q}"
        " --module {params.module:q} --context {params.context:q}"


# Put the configured targets on one page.
rule write_report:
    input:
        summary=rules.prepare_data.output.summary,
        results=[TARGETS[name].files(RUN) for name in cfg.targets],
    output:
        page=f"{RUN}/report.html",
        timings=f"{RUN}/timings/compute.csv",
    log:
        f"{RUN}/logs/report.log",
    localrule: True
    params:
        step=plan.step("report.page:write", "**/present.py", "**/*.jinja", "**/*.css"),
        context=lambda w: plan.context(),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --summary {input.summary:q}"
        " --page {output.page:q} --timings {output.timings:q} --context {params.context:q}"


for target in TARGETS.values():

    rule:
        name:
            target.name
        input:
            target.files(RUN),
