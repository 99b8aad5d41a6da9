# Draw one figure from the run's tables.
rule draw:
    input:
        sources=lambda w: sources_in(RUN, artefacts.FIGURES[w.figure]),
        code=source_files("drawing"),
    output:
        png=report(
            f"{RUN}/figures/{{figure}}.png", category="Figures", labels={"figure": "{figure}"}
        ),
        pdf=f"{RUN}/figures/{{figure}}.pdf",
    log:
        f"{RUN}/logs/figures/{{figure}}.log",
    localrule: True
    params:
        settings=lambda w: as_json(labels=cfg.labels),
    shell:
        step("drawing.draw", "sources", "png pdf")


use rule draw as draw_reference with:
    input:
        sources=lambda w: sources_in(REFERENCE, artefacts.FIGURES[w.figure]),
        code=source_files("drawing"),
    output:
        png=f"{RUN}/redrawn/{{figure}}.png",
        pdf=f"{RUN}/redrawn/{{figure}}.pdf",
    log:
        f"{RUN}/logs/redrawn/{{figure}}.log",


# The reference's figures, from its committed tables, with no training.
rule redraw:
    input:
        expand(rules.draw_reference.output.png, figure=artefacts.FIGURES),
