# Tables 1 and 2.


wildcard_constraints:
    model=r"[^/]+",
    recipe=r"[^/]+",


rule table1:
    """Table 1: the deep models' accuracy, and their lambdas."""
    input:
        key=key("table1"),
        summary="provenance/data.json",
        deep="tables/deep.csv",
        tuning="tables/deep_tuning.csv",
    output:
        table=csv_md_tex("tables/table1"),
        lambdas=csv_md_tex("tables/deep_lambdas"),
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


rule collect_deep_tuning:
    """Gather the validation scores of each lambda that a deep model tried."""
    input:
        key=key("collect_deep_tuning"),
        scores=[
            f"deep/{model}/{method}/tuning.json"
            for model, method in sorted({(arm.model, arm.method) for arm in cfg.deep.arms})
            if model != "unpretrained" and tuned([method])
        ],
    output:
        table="tables/deep_tuning.csv",
    log:
        "logs/collect_deep_tuning.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)


rule tune_deep:
    """Choose a deep model's lambda, on validation rows."""
    input:
        key=key("tune_deep"),
        data="data.npz",
    output:
        choice="deep/{model}/{method}/tuning.json",
    log:
        "logs/tune_deep/{model}/{method}.log",
    priority: 2  # it is the longest job, and others wait for it
    resources:
        **plan.resources(lambda w: cfg.deep.tuning_work(cfg, w.model, w.method)),
    params:
        step=step("paper.deep.tuning:tune"),
        columns=row_columns,
        method=method_settings,
        training=TRAINING,
        architecture=lambda w: cfg.deep.architecture(w.model),
        search=lambda w: cfg.deep.search(cfg, w.model, w.method),
    run:
        run_step(input, output, params, log, "checkpoints", "store")


rule pretrain:
    """Pretrain one deep model, without labels."""
    input:
        key=key("pretrain"),
        data="data.npz",
        choice=if_tuned("deep/{model}/{method}/tuning.json"),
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
