from csrbm.study.runner.plan import as_json

MAP = cfg.setups


wildcard_constraints:
    setup=r"[^/]+",


# Choose a baseline's lambda for each cell of one set-up and size, on validation rows.
rule tune_cells:
    input:
        data=rules.prepare_data.output.data,
    output:
        choice=f"{RUN}/setups/{{setup}}/{{method}}/h{{units}}/choice.json",
    log:
        f"{RUN}/logs/tune_cells/{{setup}}/{{method}}/h{{units}}.log",
    resources:
        **plan.resources(
            lambda w: MAP.work(cfg, w.setup, w.units, MAP.n_tuning_fits(cfg, w.method, w.units))
        ),
    params:
        step=plan.step("experiments.setups.steps:tune_cells"),
        key=lambda w: as_json(dict(setup=w.setup, method=w.method, hidden_units=int(w.units))),
        search=lambda w: as_json(MAP.search(cfg, w.method, w.units, MAP.updates)),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        training=lambda w: as_json(MAP.definitions[w.setup].training(cfg)),
        svm=lambda w: as_json(MAP.scoring(cfg, w.setup)),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q}"
        " --choice {output.choice:q} --key {params.key:q} --search {params.search:q}"
        " --method {params.method:q} --training {params.training:q} --svm {params.svm:q}"


# Train one method under one set-up, and score it as it passes each number of updates.
rule score_cells:
    input:
        data=rules.prepare_data.output.data,
        choice=lambda w: plan.if_tuned(rules.tune_cells.output.choice, **w),
    output:
        scores=f"{RUN}/setups/{{setup}}/{{method}}/h{{units}}/seed{{seed}}.json",
    log:
        f"{RUN}/logs/score_cells/{{setup}}/{{method}}/h{{units}}/seed{{seed}}.log",
    resources:
        **plan.resources(lambda w: MAP.work(cfg, w.setup, w.units, 2)),
    params:
        step=plan.step("experiments.setups.steps:score_cells"),
        key=lambda w: as_json(
            dict(setup=w.setup, method=w.method, hidden_units=int(w.units), seed=int(w.seed))
        ),
        updates=as_json(sorted(MAP.updates)),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        training=lambda w: as_json(MAP.definitions[w.setup].training(cfg)),
        svm=lambda w: as_json(MAP.scoring(cfg, w.setup)),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --choice {input.choice:q}"
        " --scores {output.scores:q} --key {params.key:q} --updates {params.updates:q}"
        " --method {params.method:q} --training {params.training:q} --svm {params.svm:q}"


plan.add_per_seed_table(
    "setup_runs",
    expand(
        rules.score_cells.output.scores,
        setup=MAP.names,
        units=sorted(MAP.hidden_units),
        method=MAP.methods,
        seed=sorted(MAP.seeds or plan.seeds),
    ),
)
plan.add_per_seed_table(
    "setup_tuning",
    *[
        plan.if_tuned(rules.tune_cells.output.choice, method, setup=setup, units=units)
        for setup in MAP.names
        for units in sorted(MAP.hidden_units)
        for method in MAP.methods
    ],
)
