# Tables 1 and 2.

FIRST_LAYER = cfg.deep.hidden_layer_sizes[0]


wildcard_constraints:
    model=r"[^/]+",
    recipe=r"[^/]+",


rule table1:
    """Table 1: the deep models' accuracy."""
    input:
        key=key("table1"),
        summary="provenance/data.json",
        deep="tables/deep.csv",
    output:
        table=csv_md_tex("tables/table1"),
    log:
        "logs/table1.log",
    localrule: True
    params:
        step=step("paper.deep.present:table1"),
        config=config_sections("methods"),
    run:
        run_step(input, output, params, log)


rule table2:
    """Table 2: the deep models' sparseness."""
    input:
        key=key("table2"),
        summary="provenance/data.json",
        deep="tables/deep.csv",
    output:
        table=csv_md_tex("tables/table2"),
    log:
        "logs/table2.log",
    localrule: True
    params:
        step=step("paper.deep.present:table2"),
        config=config_sections("methods"),
    run:
        run_step(input, output, params, log)


rule collect_deep:
    """Gather the scores of each deep model and seed."""
    input:
        key=key("collect_deep"),
        scores=[
            f"deep/{arm.model}/{arm.method}/seed{seed}/{arm.recipe}.json"
            for arm in cfg.deep.arms
            for seed in arm.seeds(cfg)
        ],
    output:
        table="tables/deep.csv",
    log:
        "logs/collect_deep.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)


rule pretrain:
    """Pretrain one deep model, without labels. It takes the lambda of its first layer's size."""
    input:
        key=key("pretrain"),
        data="data.npz",
        choice=if_tuned(f"tuning/{{method}}/h{FIRST_LAYER}.json"),
    output:
        model="deep/{model}/{method}/seed{seed}.stack.npz",
    log:
        "logs/pretrain/{model}/{method}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: cfg.deep.pretraining_work(cfg, w.model)),
    params:
        step=step("paper.deep.pretraining:pretrain"),
        columns=row_columns,
        method=method_settings,
        training=TRAINING,
        architecture=lambda w: cfg.deep.architecture(w.model),
    run:
        run_step(input, output, params, log, "checkpoints", "store")


rule fine_tune:
    """Fine-tune one deep model by backpropagation, and score it."""
    input:
        key=key("fine_tune"),
        data="data.npz",
        stack=lambda w: (
            [] if w.model == "unpretrained" else "deep/{model}/{method}/seed{seed}.stack.npz"
        ),
    output:
        model="deep/{model}/{method}/seed{seed}/{recipe}.classifier.npz",
        scores="deep/{model}/{method}/seed{seed}/{recipe}.json",
    log:
        "logs/fine_tune/{model}/{method}/seed{seed}/{recipe}.log",
    resources:
        **plan.resources(lambda w: cfg.deep.fine_tuning_work(w.recipe)),
    params:
        step=step("paper.deep.fine_tuning:fine_tune"),
        columns=row_columns,
        recipe=lambda w: cfg.deep.recipes[w.recipe].model_dump(),
        architecture=lambda w: cfg.deep.architecture(w.model),
    run:
        run_step(input, output, params, log, "checkpoints", "store")
