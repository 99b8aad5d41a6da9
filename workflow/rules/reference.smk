# The targets that use the committed results of a full run: `redraw` and `verify`.

import os

from csrbm.study.experiments import registry
from csrbm.study.runner.plan import as_json

REFERENCE = os.path.relpath(f"{HOME}/results/reference")
REFERENCE_FIGURES = {
    name: figure.source_files(REFERENCE)
    for name, figure in registry.figures().items()
    if all(map(os.path.exists, figure.source_files(REFERENCE)))
}
# The tuned trial's sweep is always compared. Each of these joins it if its target is in the run.
FURTHER_TABLES = {
    "table1": "deep",
    "matched_fig2": "matched_sweep",
    "matched_table1": "matched_deep",
}
VERIFIED_TABLES = ["sweep"] + [
    table
    for target, table in FURTHER_TABLES.items()
    if target in cfg.targets and os.path.exists(f"{REFERENCE}/tables/{table}.csv")
]


use rule draw as draw_reference with:
    input:
        summary=f"{REFERENCE}/provenance/data.json",
        sources=lambda w: REFERENCE_FIGURES[w.figure],
    output:
        png=f"{RUN}/redrawn/{{figure}}.png",
        pdf=f"{RUN}/redrawn/{{figure}}.pdf",
    log:
        f"{RUN}/logs/redrawn/{{figure}}.log",


# The reference's figures, from its committed tables, with no training.
rule redraw:
    input:
        expand(rules.draw_reference.output.png, figure=REFERENCE_FIGURES),


# Comes first, so that a run which cannot be compared fails before it trains.
rule check_same_data:
    input:
        summary=rules.prepare_data.output.summary,
        reference=rules.draw_reference.input.summary,
    output:
        done=touch(f"{RUN}/logs/same_data.done"),
    log:
        f"{RUN}/logs/same_data.log",
    priority: 1
    localrule: True
    params:
        step=plan.step("report.verify:check_same_data"),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --summary {input.summary:q}"
        " --reference {input.reference:q}"


# Compare this run's per-seed tables with the reference's.
rule compare_with_reference:
    input:
        same_data=rules.check_same_data.output.done,
        tables=expand(rules.collect.output.table, table=VERIFIED_TABLES),
        references=[f"{REFERENCE}/tables/{name}.csv" for name in VERIFIED_TABLES],
    output:
        csv=f"{RUN}/tables/verify.csv",
        readable=multiext(f"{RUN}/tables/verify", ".md", ".tex"),
        verdict=f"{RUN}/tables/verify.txt",
    log:
        f"{RUN}/logs/tables/verify.log",
    localrule: True
    params:
        step=plan.step("report.verify:verify"),
        labels=lambda w: as_json(cfg.labels),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --tables {input.tables:q}"
        " --references {input.references:q} --csv {output.csv:q} --verdict {output.verdict:q}"
        " --labels {params.labels:q}"


# Say whether this run agrees with the reference within seed noise.
rule verify:
    input:
        verdict=rules.compare_with_reference.output.verdict,
    log:
        f"{RUN}/logs/verify.log",
    localrule: True
    shell:
        "tee {log:q} <{input.verdict:q}"
