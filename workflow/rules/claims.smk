# The evidence for the verdicts. A baseline that chose lambda = 0 gets a sparse stand-in.

JUDGED_SIZES = sorted({*plan.two_sizes, *cfg.sweep.hidden_units})
EVIDENCE = [
    "claim_runs",
    "epochs",
    "inhibition_runs",
    "deep",
    "stand_in_runs",
    "deep_stand_in_runs",
]


rule choose_stand_in:
    """Find the lambda at which a baseline is as accurate as the rule, on validation rows."""
    input:
        data="data.npz",
        budget=budget_if_matched,
        tried="{prefix}tuning/{method}/h{units}.json",
        rules_choice=expand("{{prefix}}tuning/{m}/h{{units}}.json", m=with_lambda(["competitive"])),
    output:
        choice="{prefix}stand_ins/{method}/h{units}/choice.json",
    log:
        "logs/{prefix}choose_stand_in/{method}/h{units}.log",
    resources:
        **plan.resources(lambda w: trials[w.prefix].fitting_and_scoring(w.units, 3)),
    params:
        step=step("experiments.claims.steps:choose_stand_in"),
        key=row_key,
        method=method_settings,
        training=trial_training,
        svm=SVM,
        competitive=cfg.methods["competitive"].spec,
        seeds=lambda w: cfg.tuning_seeds_at(w.units),
    run:
        run_step(input, output, params, log)


rule measure_stand_in:
    """Train the stand-in once for each replicate, and measure its sparseness."""
    input:
        data="data.npz",
        budget=budget_if_matched,
        choice="{prefix}stand_ins/{method}/h{units}/choice.json",
    output:
        scores="{prefix}stand_ins/{method}/h{units}/scores.json",
    log:
        "logs/{prefix}measure_stand_in/{method}/h{units}.log",
    resources:
        **plan.resources(lambda w: trials[w.prefix].fitting(w.units, len(cfg.seeds_at(w.units)))),
    params:
        step=step("experiments.claims.steps:measure_stand_in"),
        key=row_key,
        method=method_settings,
        training=trial_training,
        seeds=lambda w: cfg.seeds_at(w.units),
    run:
        run_step(input, output, params, log)


rule measure_deep_stand_in:
    """Pretrain and fine-tune a DBM under the stand-in, and measure its sparseness."""
    input:
        data="data.npz",
        budget=budget_if_matched,
        choice=f"{{prefix}}stand_ins/{{method}}/h{FIRST_LAYER}/choice.json",
    output:
        scores="{prefix}stand_ins/{method}/dbm/seed{seed}.json",
    log:
        "logs/{prefix}measure_deep_stand_in/{method}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: cfg.deep.whole_work(trials[w.prefix])),
    params:
        step=step("experiments.claims.steps:measure_deep_stand_in"),
        key=lambda w: row_key(w) | {"model": "dbm"},
        method=method_settings,
        training=trial_training,
        recipe=cfg.deep.recipes["standard"].model_dump(),
        architecture=cfg.deep.architecture("dbm"),
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_claim_runs with:
    input:
        replicates("{prefix}scores", plan.judged_methods, JUDGED_SIZES),
        replicates("{prefix}scores", plan.readings, plan.two_sizes),
    output:
        table="tables/{prefix}claim_runs.csv",
    log:
        "logs/tables/{prefix}claim_runs.log",
    localrule: True


use rule collect_sweep as collect_stand_in_runs with:
    input:
        [
            f"{{prefix}}stand_ins/{method}/h{units}/scores.json"
            for method in with_lambda(SPARSE_BASELINES)
            for units in JUDGED_SIZES
        ],
    output:
        table="tables/{prefix}stand_in_runs.csv",
    log:
        "logs/tables/{prefix}stand_in_runs.log",
    localrule: True


use rule collect_sweep as collect_deep_stand_in_runs with:
    input:
        [
            f"{{prefix}}stand_ins/{arm.method}/dbm/seed{seed}.json"
            for arm in cfg.deep.arms
            if arm.is_papers and arm.method in with_lambda(SPARSE_BASELINES)
            for seed in arm.seeds(cfg)
        ],
    output:
        table="tables/{prefix}deep_stand_in_runs.csv",
    log:
        "logs/tables/{prefix}deep_stand_in_runs.log",
    localrule: True


rule claims:
    """The verdict on each of the paper's claims, in both trials, and the answer in words."""
    input:
        "provenance/data.json",
        expand("tables/{prefix}{name}.csv", prefix=trials, name=EVIDENCE),
        "tables/cause.csv",
        "tables/budget_runs.csv",
    output:
        tables("claims", "verdicts", "findings", "summary", "effects"),
        figures("effects"),
    log:
        "logs/tables/claims.log",
    localrule: True
    params:
        **presented_by("claims"),
    run:
        run_step(input, output, params, log)
