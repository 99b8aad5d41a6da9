rule measure_likelihood:
    """Find the exact test likelihood of a centred and a plain RBM."""
    input:
        data="data.npz",
    output:
        scores="likelihood/seed{seed}.json",
    log:
        "logs/measure_likelihood/seed{seed}.log",
    resources:
        **plan.resources(lambda w: Work(3 * cfg.likelihood.epochs, cfg.likelihood.hidden_units)),
    params:
        step=step("experiments.likelihood.steps:measure"),
        seed=lambda w: int(w.seed),
        settings=cfg.likelihood.model_dump(),
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_likelihood_runs with:
    input:
        expand("likelihood/seed{seed}.json", seed=cfg.first_seeds(cfg.replicates.checks)),
    output:
        table="tables/likelihood_runs.csv",
    log:
        "logs/tables/likelihood_runs.log",
    localrule: True


rule likelihood:
    """Exact test likelihoods, compared with published ones."""
    input:
        "provenance/data.json",
        "tables/likelihood_runs.csv",
    output:
        tables("likelihood"),
    log:
        "logs/tables/likelihood.log",
    localrule: True
    params:
        **presented_by("likelihood"),
    run:
        run_step(input, output, params, log)
