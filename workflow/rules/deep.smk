FIRST_LAYER = cfg.deep.hidden_layer_sizes[0]


wildcard_constraints:
    model=r"[^/]+",
    recipe=r"[^/]+",


rule pretrain:
    """Pretrain one deep model, without labels. It takes the lambda of its first layer's size."""
    input:
        data="data.npz",
        budget=budget_if_matched,
        choice=if_searched(f"{{prefix}}tuning/{{method}}/h{FIRST_LAYER}.json"),
    output:
        model="{prefix}deep/{model}/{method}/seed{seed}.stack.npz",
    log:
        "logs/{prefix}pretrain/{model}/{method}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: cfg.deep.pretraining_work(w.model, trials[w.prefix])),
    params:
        step=step("experiments.deep.pretraining:pretrain"),
        key=row_key,
        method=method_settings,
        training=trial_training,
        architecture=lambda w: cfg.deep.architecture(w.model),
    run:
        run_step(input, output, params, log)


rule fine_tune:
    """Fine-tune one deep model by backpropagation, and score it."""
    input:
        data="data.npz",
        stack=lambda w: (
            []
            if w.model == "unpretrained"
            else "{prefix}deep/{model}/{method}/seed{seed}.stack.npz"
        ),
    output:
        model="{prefix}deep/{model}/{method}/seed{seed}/{recipe}.classifier.npz",
        scores="{prefix}deep/{model}/{method}/seed{seed}/{recipe}.json",
    log:
        "logs/{prefix}fine_tune/{model}/{method}/seed{seed}/{recipe}.log",
    resources:
        **plan.resources(lambda w: cfg.deep.fine_tuning_work(w.recipe)),
    params:
        step=step("experiments.deep.fine_tuning:fine_tune"),
        key=row_key,
        recipe=lambda w: cfg.deep.recipes[w.recipe].model_dump(),
        architecture=lambda w: cfg.deep.architecture(w.model),
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_deep with:
    input:
        lambda w: [
            f"{w.prefix}deep/{arm.model}/{arm.method}/seed{seed}/{arm.recipe}.json"
            for arm in cfg.deep.arms_of(trials[w.prefix])
            for seed in arm.seeds(cfg)
        ],
    output:
        table="tables/{prefix}deep.csv",
    log:
        "logs/tables/{prefix}deep.log",
    localrule: True


# The rules `table1` and `table2`, and the same with `matched_` in front.
for prefix in trials:

    rule:
        """Table 1: the deep models' accuracy."""
        name:
            f"{prefix}table1"
        input:
            "provenance/data.json",
            f"tables/{prefix}deep.csv",
        output:
            tables(f"{prefix}table1"),
        log:
            f"logs/tables/{prefix}table1.log",
        localrule: True
        params:
            **presented_by("deep"),
        run:
            run_step(input, output, params, log)

    rule:
        """Table 2: the deep models' sparseness."""
        name:
            f"{prefix}table2"
        input:
            "provenance/data.json",
            f"tables/{prefix}deep.csv",
        output:
            tables(f"{prefix}table2"),
        log:
            f"logs/tables/{prefix}table2.log",
        localrule: True
        params:
            **presented_by("deep"),
        run:
            run_step(input, output, params, log)
