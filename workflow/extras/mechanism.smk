SMALL = cfg.filters.hidden_units


rule mechanism:
    """Why the rule gains or loses on a small RBM: three accounts, and the tests of each."""
    input:
        key=key("mechanism"),
        summary="provenance/data.json",
        runs="tables/mechanism_runs.csv",
        pictures="tables/mechanism_pictures.json",
    output:
        table=csv_md_tex("tables/mechanism"),
        tests=csv_md_tex("tables/mechanism_tests"),
        figure=png_and_pdf("figures/mechanism"),
    log:
        "logs/mechanism.log",
    localrule: True
    params:
        step=step("extras.mechanism.present:mechanism"),
        config=plan.settings,
    run:
        run_step(input, output, params, log)


rule run_arms:
    """Train one replicate of the plain RBM, the rule, and the variants that test each account."""
    input:
        key=key("run_arms"),
        data="data.npz",
        choice="tuning/competitive/h{units}.json" if tuned(["competitive"]) else [],
    output:
        scores="mechanism/arms/h{units}/seed{seed}.json",
        pictures="mechanism/pictures/h{units}/seed{seed}.json",
    log:
        "logs/run_arms/h{units}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: work.fitting(cfg, w.units, n_fits=20)),
    params:
        step=step("extras.mechanism.steps:run_arms"),
        columns=row_columns,
        specs={
            name: cfg.methods[name].spec
            for name in ("plain", "competitive", "random_winner")
            if name in cfg.methods
        },
        training=TRAINING,
        settings=cfg.mechanism.model_dump(),
        svm=cfg.svm.linear(cfg.mechanism.svm_rows),
    run:
        run_step(input, output, params, log)


rule collect_arms:
    """Gather the measures of each arm and seed."""
    input:
        key=key("collect_arms"),
        scores=replicates("mechanism", ["arms"], [SMALL]),
    output:
        table="tables/mechanism_runs.csv",
    log:
        "logs/collect_arms.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)


rule collect_always_on_filters:
    """Put the first seed's filters among the tables, so that the figure needs nothing else."""
    input:
        key=key("collect_always_on_filters"),
        source=f"mechanism/pictures/h{SMALL}/seed{FIRST_SEED}.json",
    output:
        table="tables/mechanism_pictures.json",
    log:
        "logs/collect_always_on_filters.log",
    localrule: True
    params:
        step=step("shared.collect:copy"),
    run:
        run_step(input, output, params, log)
