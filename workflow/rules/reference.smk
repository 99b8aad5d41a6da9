# The targets that use the committed results of a full run: `redraw` and `verify`.

REFERENCE = HOME / "results/reference"
# The experiment behind each of its figures.
REFERENCE_FIGURES = {
    "effects": "claims",
    "fig2": "sweep",
    "fig3": "filters",
    "matched_fig2": "sweep",
    "matched_fig3": "filters",
    "mechanism": "mechanism",
    "dynamics": "dynamics",
    "memory": "memory",
    "samples": "samples",
}
# The tuned trial's sweep is always compared. Each of these joins it if its target is in the run.
FURTHER_TABLES = dict(table1="deep", matched_fig2="matched_sweep", matched_table1="matched_deep")
VERIFIED = ["sweep"] + [table for name, table in FURTHER_TABLES.items() if name in cfg.targets]


rule draw_reference:
    """Draw one of the reference's figures from its committed tables."""
    input:
        REFERENCE / "provenance/data.json",
        REFERENCE / "timings/epoch_seconds.csv",
        [*REFERENCE.glob("tables/*.csv"), *REFERENCE.glob("tables/*.json")],
    output:
        multiext("redrawn/{figure}", ".png", ".pdf"),
    log:
        "logs/tables/redrawn_{figure}.log",
    localrule: True
    params:
        step=step("report.files:present", "**/present.py"),
        experiment=lambda w: REFERENCE_FIGURES[w.figure],
        config_digest=plan.config_digest,
    run:
        run_step(input, output, params, log)


rule redraw:
    """The reference's figures, with no training."""
    input:
        expand("redrawn/{figure}.png", figure=REFERENCE_FIGURES),


rule check_same_data:
    """Fail before training, if this run cannot be compared with the reference."""
    input:
        summary="provenance/data.json",
        reference=REFERENCE / "provenance/data.json",
    output:
        done="logs/same_data.done",
    log:
        "logs/same_data.log",
    priority: 2
    localrule: True
    params:
        step=step("report.verify:check_same_data"),
    run:
        run_step(input, output, params, log)


rule compare_with_reference:
    """Compare this run's per-seed tables with the reference's."""
    input:
        same_data="logs/same_data.done",
        tables=expand("tables/{name}.csv", name=VERIFIED),
        references=[REFERENCE / f"tables/{name}.csv" for name in VERIFIED],
    output:
        csv="tables/verify.csv",
        readable=multiext("tables/verify", ".md", ".tex"),
        verdict="tables/verify.txt",
    log:
        "logs/tables/verify.log",
    localrule: True
    params:
        step=step("report.verify:verify"),
        config_digest=plan.config_digest,
    run:
        run_step(input, output, params, log)


rule verify:
    """Whether this run agrees with the reference, within seed noise."""
    input:
        "tables/verify.txt",
    log:
        "logs/verify.log",
    localrule: True
    shell:
        "tee {log:q} <{input:q}"
