rule draw_samples:
    """Generate rows from an RBM and from the jointly trained DBM."""
    input:
        data="data.npz",
        stack=f"deep/joint_dbm/plain/seed{plan.seeds[0]}.stack.npz",
    output:
        pictures="pictures/sample.json",
    log:
        "logs/draw_samples/samples.log",
    resources:
        **plan.resources(lambda w: Work(2 * cfg.samples.epochs, cfg.samples.hidden_units)),
    params:
        step=step("experiments.samples.steps:draw_samples"),
        seed=plan.seeds[0],
        settings=cfg.samples.model_dump(),
    run:
        run_step(input, output, params, log)


rule samples:
    """Generated pictures, next to training rows."""
    input:
        "provenance/data.json",
        "tables/sample_pictures.json",
    output:
        figures("samples"),
    log:
        "logs/tables/samples.log",
    localrule: True
    params:
        **presented_by("samples"),
    run:
        run_step(input, output, params, log)
