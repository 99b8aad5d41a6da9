# Each job has one thread, and jobs run side by side, so results do not depend on --cores.


def model_key(w, seed=None):
    seed = int(w.seed) if seed is None else seed
    return {"method": w.method, "hidden_units": int(w.units), "seed": seed}


def learning(w):
    return {"method": cfg.methods[w.method].spec, "training": cfg.training}


def training_work(w):
    return Work(cfg.training.epochs * cfg.training.gibbs_steps, int(w.units))


def trial_work(w, values):
    epochs, n_svms = training_work(w).epochs, len(cfg.svm.kernels)
    return Work(len(values) * epochs, int(w.units), len(values) * n_svms, holds_features=True)


def tuning_work(w):
    return trial_work(w, cfg.methods[w.method].grid)


def frontier_work(w):
    return trial_work(w, cfg.comparison.frontier.values[w.method])


def scoring_work(w):
    units = int(w.units) if w else None
    return Work(1, units, len(cfg.svm.kernels), holds_features=True)


# Choose a method's lambda at one size, on validation rows.
rule tune:
    input:
        data=DATA,
        code=source_files("trials"),
    output:
        choice=f"{RUN}/tuning/{{method}}/h{{units}}.json",
    log:
        f"{RUN}/logs/tune/{{method}}/h{{units}}.log",
    benchmark:
        f"{RUN}/benchmarks/tune/{{method}}/h{{units}}.tsv"
    threads: 1
    resources:
        mem_mb=memory_for(tuning_work),
        runtime=time_for(tuning_work),
    params:
        settings=lambda w: as_json(
            key=model_key(w, cfg.tuning_seed),
            values=sorted(cfg.methods[w.method].grid),
            svm=cfg.svm,
            **learning(w),
        ),
    shell:
        step("trials.tune", "data", "choice", checkpoints=True)


# Train one method at one size and seed.
rule train:
    input:
        data=DATA,
        choice=lambda w: plan.choice(w.method, w.units),
        code=source_files("training"),
    output:
        model=f"{RUN}/models/{{method}}/h{{units}}/seed{{seed}}.npz",
        history=f"{RUN}/histories/{{method}}/h{{units}}/seed{{seed}}.json",
    log:
        f"{RUN}/logs/train/{{method}}/h{{units}}/seed{{seed}}.log",
    benchmark:
        f"{RUN}/benchmarks/train/{{method}}/h{{units}}/seed{{seed}}.tsv"
    threads: 1
    resources:
        mem_mb=memory_for(training_work),
        runtime=time_for(training_work),
    params:
        settings=lambda w: as_json(key=model_key(w), **learning(w)),
    shell:
        step("training.train", "data choice", "model history", checkpoints=True)


# Score one model's features with the SVMs.
rule score:
    input:
        data=DATA,
        model=rules.train.output.model,
        code=source_files("scoring"),
    output:
        scores=f"{RUN}/scores/{{method}}/h{{units}}/seed{{seed}}.json",
    log:
        f"{RUN}/logs/score/{{method}}/h{{units}}/seed{{seed}}.log",
    benchmark:
        f"{RUN}/benchmarks/score/{{method}}/h{{units}}/seed{{seed}}.tsv"
    threads: 1
    resources:
        mem_mb=memory_for(scoring_work),
        runtime=time_for(scoring_work),
    params:
        settings=lambda w: as_json(key=model_key(w), svm=cfg.svm),
    shell:
        step("scoring.score_model", "data model", "scores")


# Score the raw input with the SVMs, as a reference.
rule score_pixels:
    input:
        data=DATA,
        code=source_files("scoring"),
    output:
        scores=f"{RUN}/scores/pixels.json",
    log:
        f"{RUN}/logs/score_pixels/pixels.log",
    benchmark:
        f"{RUN}/benchmarks/score_pixels/pixels.tsv"
    threads: 1
    resources:
        mem_mb=memory_for(scoring_work),
        runtime=time_for(scoring_work),
    params:
        settings=lambda w: as_json(svm=cfg.svm),
    shell:
        step("scoring.score_pixels", "data", "scores")


# Train and score a baseline at each lambda of the frontier.
rule trace_frontier:
    input:
        data=DATA,
        code=source_files("trials"),
    output:
        scores=f"{RUN}/frontier/{{method}}/h{{units}}/seed{{seed}}.json",
    log:
        f"{RUN}/logs/trace_frontier/{{method}}/h{{units}}/seed{{seed}}.log",
    benchmark:
        f"{RUN}/benchmarks/trace_frontier/{{method}}/h{{units}}/seed{{seed}}.tsv"
    threads: 1
    resources:
        mem_mb=memory_for(frontier_work),
        runtime=time_for(frontier_work),
    params:
        settings=lambda w: as_json(
            key=model_key(w),
            values=sorted(cfg.comparison.frontier.values[w.method]),
            svm=cfg.svm,
            **learning(w),
        ),
    shell:
        step("trials.trace_frontier", "data", "scores", checkpoints=True)
