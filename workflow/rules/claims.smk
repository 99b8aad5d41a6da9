# The verdicts, and the evidence that they need beyond the paper's four results.

FORMULAS = ["competitive", *cfg.claims.formulas]


rule claims:
    """The verdict on each of the paper's claims."""
    input:
        key=key("claims"),
        summary="provenance/data.json",
        sweep="tables/sweep.csv",
        further_runs="tables/further_runs.csv",
        deep="tables/deep.csv",
        epochs="tables/epochs.csv",
        inhibition="tables/inhibition_runs.csv",
        stand_ins="tables/stand_in_runs.csv",
    output:
        evidence=csv_md_tex("tables/claims"),
        verdicts=csv_md_tex("tables/verdicts"),
        leads=csv_md_tex("tables/effects"),
        figure=png_and_pdf("figures/effects"),
    log:
        "logs/claims.log",
    localrule: True
    params:
        step=step("paper.claims.present:claims"),
        config=plan.settings,
    run:
        run_step(input, output, params, log)


rule collect_further_runs:
    """Gather the scores that the sweep lacks: the controls' and the other formulas'."""
    input:
        key=key("collect_further_runs"),
        scores=[
            replicates("scores", [method], [units])
            for method, units in cfg.claims.beyond_the_sweep(cfg)
        ],
    output:
        table="tables/further_runs.csv",
    log:
        "logs/collect_further_runs.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)


rule collect_epochs:
    """Gather the measures of each epoch, for C8."""
    input:
        key=key("collect_epochs"),
        scores=replicates(
            "histories", [*PAPER_METHODS, *cfg.sweep.methods, *FORMULAS], [cfg.claims.hidden_units]
        ),
    output:
        table="tables/epochs.csv",
    log:
        "logs/collect_epochs.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)


rule follow_inhibition:
    """Train under the rule, and measure its inhibition and the model's fit at 20 points, for C7."""
    input:
        key=key("follow_inhibition"),
        data="data.npz",
        choice=if_tuned("tuning/{method}/h{units}.json"),
    output:
        scores="inhibition/{method}/h{units}/seed{seed}.json",
    log:
        "logs/follow_inhibition/{method}/h{units}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: work.fitting(cfg, w.units)),
    params:
        step=step("paper.claims.inhibition:follow_inhibition"),
        columns=row_columns,
        method=method_settings,
        training=TRAINING,
    run:
        run_step(input, output, params, log)


rule collect_inhibition:
    """Gather each formula's inhibition."""
    input:
        key=key("collect_inhibition"),
        scores=replicates("inhibition", FORMULAS, [cfg.claims.hidden_units]),
    output:
        table="tables/inhibition_runs.csv",
    log:
        "logs/collect_inhibition.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)


rule choose_stand_in:
    """If a baseline chose lambda = 0, find the lambda at which it is as accurate as the rule."""
    input:
        key=key("choose_stand_in"),
        data="data.npz",
        tried="tuning/{method}/h{units}.json",
        rules_choice="tuning/competitive/h{units}.json" if tuned(["competitive"]) else [],
    output:
        choice="stand_ins/{method}/h{units}/choice.json",
    log:
        "logs/choose_stand_in/{method}/h{units}.log",
    resources:
        **plan.resources(lambda w: work.fitting_and_scoring(cfg, w.units, 3)),
    params:
        step=step("paper.claims.stand_ins:choose_stand_in"),
        columns=row_columns,
        method=method_settings,
        training=TRAINING,
        svm=SVM,
        competitive=cfg.methods["competitive"].spec,
        seeds=lambda w: cfg.tuning_seeds_at(w.units),
    run:
        run_step(input, output, params, log, "checkpoints", "store")


rule measure_stand_in:
    """Train that stand-in once for each replicate, and measure its sparseness."""
    input:
        key=key("measure_stand_in"),
        data="data.npz",
        choice="stand_ins/{method}/h{units}/choice.json",
    output:
        scores="stand_ins/{method}/h{units}/scores.json",
    log:
        "logs/measure_stand_in/{method}/h{units}.log",
    resources:
        **plan.resources(lambda w: work.fitting(cfg, w.units, len(cfg.seeds_at(w.units)))),
    params:
        step=step("paper.claims.stand_ins:measure_stand_in"),
        columns=row_columns,
        method=method_settings,
        training=TRAINING,
        seeds=lambda w: cfg.seeds_at(w.units),
    run:
        run_step(input, output, params, log, "checkpoints", "store")


rule collect_stand_ins:
    """Gather the stand-ins' sparseness, for C3."""
    input:
        key=key("collect_stand_ins"),
        scores=expand(
            "stand_ins/{method}/h{units}/scores.json",
            method=tuned(SPARSE_BASELINES),
            units=cfg.claims.sizes(cfg),
        ),
    output:
        table="tables/stand_in_runs.csv",
    log:
        "logs/collect_stand_ins.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)
