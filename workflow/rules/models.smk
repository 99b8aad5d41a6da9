# The single RBMs that several experiments share.


rule tune:
    """Choose a method's lambda at one size, on validation rows."""
    input:
        data="data.npz",
        budget=budget_if_matched,
    output:
        choice="{prefix}tuning/{method}/h{units}.json",
    log:
        "logs/{prefix}tune/{method}/h{units}.log",
    priority: 1  # many jobs wait for a search, so searches start first
    resources:
        **plan.resources(lambda w: trials[w.prefix].tuning(w.method, w.units)),
    params:
        step=step("shared.tuning:tune"),
        key=row_key,
        method=method_settings,
        training=trial_training,
        svm=SVM,
        search=lambda w: trials[w.prefix].search(w.method, w.units),
    run:
        run_step(input, output, params, log)


rule train:
    """Train one method at one size and seed."""
    input:
        data="data.npz",
        budget=budget_if_matched,
        choice=if_searched("{prefix}tuning/{method}/h{units}.json"),
    output:
        model="{prefix}models/{method}/h{units}/seed{seed}.npz",
        history="{prefix}histories/{method}/h{units}/seed{seed}.json",
    log:
        "logs/{prefix}train/{method}/h{units}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: trials[w.prefix].fitting(w.units)),
    params:
        step=step("shared.training:train"),
        key=row_key,
        method=method_settings,
        training=trial_training,
        follow_accuracy=lambda w: int(w.units) == cfg.comparison.hidden_units,
    run:
        run_step(input, output, params, log)


rule score:
    """Score one model's features with the SVMs."""
    input:
        data="data.npz",
        model="{prefix}models/{method}/h{units}/seed{seed}.npz",
    output:
        scores="{prefix}scores/{method}/h{units}/seed{seed}.json",
    log:
        "logs/{prefix}score/{method}/h{units}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: Work(1, int(w.units), len(cfg.svm.kernels), holds_features=True)),
    params:
        step=step("shared.scoring:score_model"),
        key=row_key,
        svm=SVM | {"also_gamma_scale": True},
    run:
        run_step(input, output, params, log)
