rule samples:
    """Generated pictures, next to training rows."""
    input:
        key=key("samples"),
        pictures="tables/sample_pictures.json",
    output:
        figure=png_and_pdf("figures/samples"),
    log:
        "logs/samples.log",
    localrule: True
    params:
        step=step("extras.samples.present:samples"),
    run:
        run_step(input, output, params, log)


rule draw_samples:
    """Generate rows from an RBM and from the jointly trained DBM."""
    input:
        key=key("draw_samples"),
        data="data.npz",
        stack=f"deep/joint_dbm/plain/seed{FIRST_SEED}.stack.npz",
    output:
        pictures="tables/sample_pictures.json",
    log:
        "logs/draw_samples/samples.log",
    resources:
        **plan.resources(lambda w: Work(2 * cfg.samples.epochs, cfg.samples.hidden_units)),
    params:
        step=step("extras.samples.steps:draw_samples"),
        seed=FIRST_SEED,
        settings=cfg.samples.model_dump(),
    run:
        run_step(input, output, params, log, "checkpoints")
