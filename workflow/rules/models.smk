# The single RBMs, behind Figures 2 and 3.


rule tune:
    """Choose a method's lambda at one size, on validation rows."""
    input:
        key=key("tune"),
        data="data.npz",
    output:
        choice="tuning/{method}/h{units}.json",
    log:
        "logs/tune/{method}/h{units}.log",
    priority: 1  # many jobs wait for a search, so searches start first
    resources:
        **plan.resources(lambda w: work.tuning(cfg, w.method, w.units)),
    params:
        step=step("shared.tuning:tune"),
        columns=row_columns,
        method=method_settings,
        training=TRAINING,
        svm=SVM,
        search=lambda w: cfg.search(w.method, w.units),
    run:
        run_step(input, output, params, log, "checkpoints", "store")


rule train:
    """Train one method at one size and seed."""
    input:
        key=key("train"),
        data="data.npz",
        choice=if_tuned("tuning/{method}/h{units}.json"),
    output:
        model="models/{method}/h{units}/seed{seed}.npz",
        history="histories/{method}/h{units}/seed{seed}.json",
    log:
        "logs/train/{method}/h{units}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: work.fitting(cfg, w.units)),
    params:
        step=step("shared.training:train"),
        columns=row_columns,
        method=method_settings,
        training=TRAINING,
        follow_accuracy=lambda w: int(w.units) == cfg.claims.hidden_units,
    run:
        run_step(input, output, params, log, "checkpoints", "store")


rule score:
    """Score one model's features with the SVMs."""
    input:
        key=key("score"),
        data="data.npz",
        model="models/{method}/h{units}/seed{seed}.npz",
    output:
        scores="scores/{method}/h{units}/seed{seed}.json",
    log:
        "logs/score/{method}/h{units}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: Work(1, int(w.units), len(cfg.svm.kernels), holds_features=True)),
    params:
        step=step("shared.scoring:score_model"),
        columns=row_columns,
        svm=SVM | {"also_gamma_scale": True},
    run:
        run_step(input, output, params, log, "store")
