SMALL = cfg.comparison.filter_units


rule run_arms:
    """Train one replicate of the plain RBM, the rule, and the cures that need no penalty."""
    input:
        data="data.npz",
        budget="matched_budget.json",
        choice=expand("matched_tuning/{m}/h{{units}}.json", m=with_lambda(["competitive"])),
    output:
        scores="mechanism/arms/h{units}/seed{seed}.json",
        pictures="mechanism/pictures/h{units}/seed{seed}.json",
    log:
        "logs/run_arms/h{units}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: trials[MATCHED].fitting(w.units, n_fits=16)),
    params:
        step=step("experiments.mechanism.steps:run_arms"),
        key=row_key,
        specs={name: cfg.methods[name].spec for name in ("plain", "competitive")},
        training=trials[MATCHED].training,
        settings=cfg.mechanism.model_dump(),
        svm=cfg.svm.linear(cfg.mechanism.svm_rows),
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_mechanism_runs with:
    input:
        replicates("mechanism", ["arms"], [SMALL]),
    output:
        table="tables/mechanism_runs.csv",
    log:
        "logs/tables/mechanism_runs.log",
    localrule: True


use rule copy_pictures as copy_mechanism_pictures with:
    input:
        source=f"mechanism/pictures/h{SMALL}/seed{cfg.seeds_at(SMALL)[0]}.json",
    output:
        table="tables/mechanism_pictures.json",
    log:
        "logs/tables/mechanism_pictures.log",
    localrule: True


rule mechanism:
    """Why the rule gains on a small RBM: the always-on units, and other cures for them."""
    input:
        "provenance/data.json",
        "tables/mechanism_runs.csv",
        "tables/mechanism_pictures.json",
    output:
        tables("mechanism", "mechanism_tests"),
        figures("mechanism"),
    log:
        "logs/tables/mechanism.log",
    localrule: True
    params:
        **presented_by("mechanism"),
    run:
        run_step(input, output, params, log)
