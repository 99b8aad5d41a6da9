MAP = cfg.setups
MAP_CELLS = dict(setup=MAP.names, units=sorted(MAP.hidden_units))


wildcard_constraints:
    setup=r"[^/]+",


rule tune_cells:
    """Choose a baseline's lambda for each cell of one set-up and size, on validation rows."""
    input:
        data="data.npz",
    output:
        choice="setups/{setup}/{method}/h{units}/choice.json",
    log:
        "logs/tune_cells/{setup}/{method}/h{units}.log",
    priority: 1
    resources:
        **plan.resources(
            lambda w: MAP.work(cfg, w.setup, w.units, MAP.n_tuning_fits(cfg, w.method, w.units))
        ),
    params:
        step=step("experiments.setups.steps:tune_cells"),
        key=row_key,
        method=method_settings,
        training=lambda w: MAP.definitions[w.setup].training(cfg),
        svm=lambda w: MAP.scoring(cfg, w.setup),
        search=lambda w: MAP.search(cfg, w.method, w.units, MAP.updates),
    run:
        run_step(input, output, params, log)


rule score_cells:
    """Train one method under one set-up, and score it as it passes each number of updates."""
    input:
        data="data.npz",
        choice=if_searched("setups/{setup}/{method}/h{units}/choice.json"),
    output:
        scores="setups/{setup}/{method}/h{units}/seed{seed}.json",
    log:
        "logs/score_cells/{setup}/{method}/h{units}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: MAP.work(cfg, w.setup, w.units, 2)),
    params:
        step=step("experiments.setups.steps:score_cells"),
        key=row_key,
        method=method_settings,
        training=lambda w: MAP.definitions[w.setup].training(cfg),
        svm=lambda w: MAP.scoring(cfg, w.setup),
        updates=sorted(MAP.updates),
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_setup_runs with:
    input:
        expand(
            "setups/{setup}/{method}/h{units}/seed{seed}.json",
            **MAP_CELLS,
            method=MAP.methods,
            seed=sorted(MAP.seeds or plan.seeds),
        ),
    output:
        table="tables/setup_runs.csv",
    log:
        "logs/tables/setup_runs.log",
    localrule: True


use rule collect_sweep as collect_setup_tuning with:
    input:
        expand(
            "setups/{setup}/{method}/h{units}/choice.json",
            **MAP_CELLS,
            method=with_lambda(MAP.methods),
        ),
    output:
        table="tables/setup_tuning.csv",
    log:
        "logs/tables/setup_tuning.log",
    localrule: True


rule setups:
    """The map of where the rule helps, over set-ups, sizes and lengths of training."""
    input:
        "provenance/data.json",
        "tables/setup_runs.csv",
        "tables/setup_tuning.csv",
    output:
        tables("setups", "setup_leads"),
        figures("setups"),
    log:
        "logs/tables/setups.log",
    localrule: True
    params:
        **presented_by("setups"),
    run:
        run_step(input, output, params, log)
