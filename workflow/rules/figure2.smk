# Figure 2. The scores come from `tune`, `train` and `score`, in models.smk.


rule fig2:
    """Figure 2: accuracy against hidden units, and the chosen lambdas."""
    input:
        key=key("fig2"),
        summary="provenance/data.json",
        sweep="tables/sweep.csv",
        pixels="tables/pixels.csv",
        tuning="tables/tuning.csv",
    output:
        figure=png_and_pdf("figures/fig2"),
        table=csv_md_tex("tables/fig2"),
        lambdas=csv_md_tex("tables/lambdas"),
    log:
        "logs/fig2.log",
    localrule: True
    params:
        step=step("paper.sweep.present:fig2"),
        config=config_sections("methods", "training"),
    run:
        run_step(input, output, params, log)


rule collect_sweep:
    """Gather the scores of each method, size and seed."""
    input:
        key=key("collect_sweep"),
        scores=replicates("scores", cfg.sweep.methods, cfg.sweep.hidden_units),
    output:
        table="tables/sweep.csv",
    log:
        "logs/collect_sweep.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)


rule collect_tuning:
    """Gather the validation accuracy of each lambda that was tried."""
    input:
        key=key("collect_tuning"),
        scores=expand(
            "tuning/{method}/h{units}.json",
            method=tuned(cfg.sweep.methods),
            units=sorted(cfg.sweep.hidden_units),
        ),
    output:
        table="tables/tuning.csv",
    log:
        "logs/collect_tuning.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)


rule score_pixels:
    """Score the raw input with the SVMs, as a reference."""
    input:
        key=key("score_pixels"),
        data="data.npz",
    output:
        scores="scores/pixels.json",
    log:
        "logs/score_pixels/pixels.log",
    resources:
        **plan.resources(lambda w: Work(1, None, len(cfg.svm.kernels), holds_features=True)),
    params:
        step=step("shared.scoring:score_pixels"),
        svm=SVM,
    run:
        run_step(input, output, params, log)


rule collect_pixels:
    """Put the raw input's scores in a table."""
    input:
        key=key("collect_pixels"),
        scores=["scores/pixels.json"],
    output:
        table="tables/pixels.csv",
    log:
        "logs/collect_pixels.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)
