# The targets that use the published runs: `redraw` and `verify`.

from csrbm.study.report.verify import published_run

REFERENCE = HOME / "results/reference"
REDRAWN = {
    "matched": ["fig2", "fig3", "effects", "mechanism", "memory"],
    "tuned": ["fig2", "fig3", "effects", "dynamics", "samples"],
}
TRIALS = {"matched": REFERENCE, "tuned": REFERENCE / "tuned"}
COMPARED_RUN = published_run(REFERENCE, cfg.training.model_dump())
COMPARED_TABLES = ["sweep", "deep"] if "table1" in cfg.targets else ["sweep"]


rule redraw:
    """The published figures, with no training."""
    input:
        [f"redrawn/{trial}/{name}.png" for trial in REDRAWN for name in REDRAWN[trial]],


rule draw_reference:
    """Draw one of the published figures from its committed tables."""
    input:
        key=key("draw_reference"),
        summary=lambda w: TRIALS[w.trial] / "provenance/data.json",
        sources=lambda w: sorted(TRIALS[w.trial].glob("tables/*")),
    output:
        figure=["redrawn/{trial}/{name}.png", "redrawn/{trial}/{name}.pdf"],
    log:
        "logs/draw_reference_{trial}_{name}.log",
    localrule: True
    params:
        step=step("report.redraw:draw"),
        name=lambda w: w.name,
    run:
        run_step(input, output, params, log)


rule verify:
    """Whether this run agrees with the published one, within seed noise."""
    input:
        "tables/verify.txt",
    log:
        "logs/verify.log",
    localrule: True
    shell:
        "tee {log:q} <{input:q}"


rule check_comparable:
    """Fail before training, if this run cannot be compared with the published one."""
    input:
        key=key("check_comparable"),
        summary="provenance/data.json",
        reference=COMPARED_RUN / "provenance/data.json",
        reference_config=COMPARED_RUN / "provenance/config.yaml",
    output:
        done="logs/comparable.done",
    log:
        "logs/check_comparable.log",
    priority: 3
    localrule: True
    params:
        step=step("report.verify:check_comparable"),
        training=cfg.training.model_dump(),
    run:
        run_step(input, output, params, log)


rule compare_with_reference:
    """Compare this run's per-seed tables with the published ones."""
    input:
        key=key("compare_with_reference"),
        is_comparable="logs/comparable.done",
        yours=expand("tables/{name}.csv", name=COMPARED_TABLES),
        references=[COMPARED_RUN / f"tables/{name}.csv" for name in COMPARED_TABLES],
    output:
        files=csv_md_tex("tables/verify"),
        verdict="tables/verify.txt",
    log:
        "logs/compare_with_reference.log",
    localrule: True
    params:
        step=step("report.verify:verify"),
        config=plan.settings,
    run:
        run_step(input, output, params, log)
