def deep_key(w):
    return {"model": w.model, "method": w.method, "seed": int(w.seed)}


def deep_work(epochs):
    return Work(epochs, sum(cfg.deep.hidden_layer_sizes), holds_features=True)


def pretraining_work(w):
    joint = 3 * cfg.deep.joint.epochs if w.model == "joint_dbm" else 0
    return deep_work(cfg.training.epochs * cfg.training.gibbs_steps + joint)


def fine_tuning_work(w):
    recipe = cfg.deep.recipes[w.recipe]
    extra = 2 * bool(recipe.distortion) + bool(recipe.adversarial)
    return deep_work(recipe.epochs * (1 + extra))


def pretrained_stack(w):
    return [] if w.model == "unpretrained" else rules.pretrain.output.model.format(**w)


# Pretrain one deep model, without labels.
rule pretrain:
    input:
        data=DATA,
        choice=lambda w: plan.choice(w.method, cfg.deep.hidden_layer_sizes[0]),
        code=source_files("pretraining"),
    output:
        model=f"{RUN}/deep/{{model}}/{{method}}/seed{{seed}}.stack.npz",
    log:
        f"{RUN}/logs/pretrain/{{model}}/{{method}}/seed{{seed}}.log",
    benchmark:
        f"{RUN}/benchmarks/pretrain/{{model}}/{{method}}/seed{{seed}}.tsv"
    threads: 1
    resources:
        mem_mb=memory_for(pretraining_work),
        runtime=time_for(pretraining_work),
    params:
        settings=lambda w: as_json(
            key=deep_key(w), architecture=plan.architecture(w.model), **learning(w)
        ),
    shell:
        step("pretraining.pretrain", "data choice", "model", checkpoints=True)


# Fine-tune one deep model by backpropagation, and score it.
rule fine_tune:
    input:
        data=DATA,
        stack=pretrained_stack,
        code=source_files("fine_tuning"),
    output:
        model=f"{RUN}/deep/{{model}}/{{method}}/seed{{seed}}/{{recipe}}.classifier.npz",
        scores=f"{RUN}/deep/{{model}}/{{method}}/seed{{seed}}/{{recipe}}.json",
    log:
        f"{RUN}/logs/fine_tune/{{model}}/{{method}}/seed{{seed}}/{{recipe}}.log",
    benchmark:
        f"{RUN}/benchmarks/fine_tune/{{model}}/{{method}}/seed{{seed}}/{{recipe}}.tsv"
    threads: 1
    resources:
        mem_mb=memory_for(fine_tuning_work),
        runtime=time_for(fine_tuning_work),
    params:
        settings=lambda w: as_json(
            key=deep_key(w) | {"recipe": w.recipe},
            recipe=cfg.deep.recipes[w.recipe],
            architecture=plan.architecture(w.model),
        ),
    shell:
        step("fine_tuning.fine_tune", "data stack", "model scores", checkpoints=True)
