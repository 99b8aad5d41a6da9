from csrbm.study.runner.plan import as_json


wildcard_constraints:
    model=r"[^/]+",
    recipe=r"[^/]+",


# Pretrain one deep model, without labels. It takes the value tuned at its first layer's size.
rule pretrain:
    input:
        data=rules.prepare_data.output.data,
        budget=lambda w: rules.choose_budget.output.budget if w.trial else [],
        choice=lambda w: plan.if_tuned(
            rules.tune.output.choice, units=cfg.deep.hidden_layer_sizes[0], **w
        ),
    output:
        model=f"{RUN}/{{trial}}deep/{{model}}/{{method}}/seed{{seed}}.stack.npz",
    log:
        f"{RUN}/logs/{{trial}}pretrain/{{model}}/{{method}}/seed{{seed}}.log",
    resources:
        **plan.resources(lambda w: cfg.deep.pretraining_work(w.model, plan.trials[w.trial])),
    params:
        step=plan.step("experiments.deep.pretraining:pretrain"),
        key=lambda w: as_json(dict(model=w.model, seed=int(w.seed))),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        training=lambda w: as_json(plan.trials[w.trial].training),
        architecture=lambda w: as_json(cfg.deep.architecture(w.model)),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --budget {input.budget:q}"
        " --choice {input.choice:q} --model {output.model:q} --key {params.key:q}"
        " --method {params.method:q} --training {params.training:q}"
        " --architecture {params.architecture:q}"


# Fine-tune one deep model by backpropagation, and score it.
rule fine_tune:
    input:
        data=rules.prepare_data.output.data,
        stack=lambda w: [] if w.model == "unpretrained" else rules.pretrain.output.model.format(**w),
    output:
        model=f"{RUN}/{{trial}}deep/{{model}}/{{method}}/seed{{seed}}/{{recipe}}.classifier.npz",
        scores=f"{RUN}/{{trial}}deep/{{model}}/{{method}}/seed{{seed}}/{{recipe}}.json",
    log:
        f"{RUN}/logs/{{trial}}fine_tune/{{model}}/{{method}}/seed{{seed}}/{{recipe}}.log",
    resources:
        **plan.resources(lambda w: cfg.deep.fine_tuning_work(w.recipe)),
    params:
        step=plan.step("experiments.deep.fine_tuning:fine_tune"),
        key=lambda w: as_json(
            dict(model=w.model, method=w.method, seed=int(w.seed), recipe=w.recipe)
        ),
        recipe=lambda w: as_json(cfg.deep.recipes[w.recipe]),
        architecture=lambda w: as_json(cfg.deep.architecture(w.model)),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --stack {input.stack:q}"
        " --model {output.model:q} --scores {output.scores:q} --key {params.key:q}"
        " --recipe {params.recipe:q} --architecture {params.architecture:q}"


for trial in plan.trials:
    plan.add_per_seed_table(
        f"{trial}deep",
        *[
            expand(
                rules.fine_tune.output.scores,
                trial=trial,
                model=arm.model,
                method=arm.method,
                recipe=arm.recipe,
                seed=arm.seeds(cfg),
            )
            for arm in cfg.deep.arms_of(plan.trials[trial])
        ],
    )
