# Figure 2: prepare_data, then tune, train and score in models.smk, then the rules here.

SWEEP = cfg.sweep


rule score_pixels:
    """Score the raw input with the SVMs, as a reference."""
    input:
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


rule collect_sweep:
    """Gather jobs' rows into one table."""
    input:
        replicates("{prefix}scores", SWEEP.methods, SWEEP.hidden_units),
    output:
        table="tables/{prefix}sweep.csv",
    log:
        "logs/tables/{prefix}sweep.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
        config_digest=plan.config_digest,
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_pixels with:
    input:
        "scores/pixels.json",
    output:
        table="tables/pixels.csv",
    log:
        "logs/tables/pixels.log",
    localrule: True


use rule collect_sweep as collect_tuning with:
    input:
        lambda w: [f"{w.prefix}tuning/{m}/h{units}.json" for m, units in plan.searches(w.prefix)],
    output:
        table="tables/{prefix}tuning.csv",
    log:
        "logs/tables/{prefix}tuning.log",
    localrule: True


# The rule `fig2`, and the same with `matched_` in front.
for prefix in trials:

    rule:
        """Figure 2: accuracy against hidden units, and the chosen lambdas."""
        name:
            f"{prefix}fig2"
        input:
            "provenance/data.json",
            f"tables/{prefix}sweep.csv",
            f"tables/{prefix}tuning.csv",
            "tables/pixels.csv",
        output:
            tables(f"{prefix}fig2", f"{prefix}lambdas"),
            figures(f"{prefix}fig2"),
        log:
            f"logs/tables/{prefix}fig2.log",
        localrule: True
        params:
            **presented_by("sweep"),
        run:
            run_step(input, output, params, log)
