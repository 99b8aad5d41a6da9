rule likelihood:
    """Exact test likelihoods, compared with published ones."""
    input:
        key=key("likelihood"),
        summary="provenance/data.json",
        runs="tables/likelihood_runs.csv",
    output:
        table=csv_md_tex("tables/likelihood"),
    log:
        "logs/likelihood.log",
    localrule: True
    params:
        step=step("extras.likelihood.present:likelihood"),
        config=plan.settings,
    run:
        run_step(input, output, params, log)


rule measure_likelihood:
    """Find the exact test likelihood of a centred and a plain RBM."""
    input:
        key=key("measure_likelihood"),
        data="data.npz",
    output:
        scores="likelihood/seed{seed}.json",
    log:
        "logs/measure_likelihood/seed{seed}.log",
    resources:
        **plan.resources(lambda w: Work(3 * cfg.likelihood.epochs, cfg.likelihood.hidden_units)),
    params:
        step=step("extras.likelihood.steps:measure"),
        seed=lambda w: int(w.seed),
        settings=cfg.likelihood.model_dump(),
    run:
        run_step(input, output, params, log, "checkpoints", "store")


rule collect_likelihood:
    """Gather each seed's likelihoods."""
    input:
        key=key("collect_likelihood"),
        scores=expand("likelihood/seed{seed}.json", seed=cfg.first_seeds(cfg.replicates.checks)),
    output:
        table="tables/likelihood_runs.csv",
    log:
        "logs/collect_likelihood.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)
