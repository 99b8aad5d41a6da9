SPECS = cfg.specifications
CELLS = SPECS.cells(cfg)


wildcard_constraints:
    cell=r"[^/]+",


rule specifications:
    """The formulas under the choices that the paper leaves open."""
    input:
        key=key("specifications"),
        summary="provenance/data.json",
        runs="tables/specification_runs.csv",
        fresh_runs="tables/specification_fresh_runs.csv",
    output:
        mean_table=csv_md_tex("tables/specification_means"),
        lead_table=csv_md_tex("tables/specification_leads"),
        count_table=csv_md_tex("tables/specifications"),
        winner_table=csv_md_tex("tables/specification_winners"),
        figure=png_and_pdf("figures/specifications"),
    log:
        "logs/specifications.log",
    localrule: True
    params:
        step=step("extras.specifications.present:specifications"),
        config=plan.settings,
    run:
        run_step(input, output, params, log)


rule prepare_validation_rows:
    """Prepare the run's own data, without its test rows."""
    input:
        key=key("prepare_validation_rows"),
    output:
        data="specifications/own.npz",
        summary="specifications/own.json",
    log:
        "logs/prepare_validation_rows.log",
    localrule: True
    params:
        step=step("shared.prepare:prepare"),
        settings=DATA | {"evaluate_on": "validation"},
    run:
        run_step(input, output, params, log, "location")


rule prepare_further_rows:
    """Prepare a further data set, without its test rows."""
    input:
        key=key("prepare_further_rows"),
    output:
        data="specifications/further_{name}.npz",
        summary="specifications/further_{name}.json",
    log:
        "logs/prepare_further_rows_{name}.log",
    localrule: True
    params:
        step=step("shared.prepare:prepare_further"),
        settings=lambda w: SPECS.further_data(cfg, w.name),
    run:
        run_step(input, output, params, log)


rule tune_specification:
    """Choose a method's lambda for each length of training, under one combination of choices."""
    input:
        key=key("tune_specification"),
        data=lambda w: SPECS.data_file(CELLS[w.cell]),
    output:
        choice="specifications/{cell}/{method}/choice.json",
    log:
        "logs/tune_specification/{cell}/{method}.log",
    priority: 1
    resources:
        **plan.resources(lambda w: SPECS.tuning_work(cfg, CELLS[w.cell], w.method)),
    params:
        step=step("extras.specifications.steps:tune"),
        columns=lambda w: SPECS.columns(cfg, CELLS[w.cell]) | {"method": w.method},
        method=method_settings,
        training=lambda w: SPECS.training(cfg, CELLS[w.cell]),
        svm=cfg.svm.linear(SPECS.svm_rows),
        search=lambda w: SPECS.search(cfg, CELLS[w.cell], w.method),
    run:
        run_step(input, output, params, log, "store")


rule score_specification:
    """Train one method on every seed, and score it as it passes each length."""
    input:
        key=key("score_specification"),
        data=lambda w: SPECS.data_file(CELLS[w.cell]),
        choice=if_tuned("specifications/{cell}/{method}/choice.json"),
    output:
        scores="specifications/{cell}/{method}/scores.json",
    log:
        "logs/score_specification/{cell}/{method}.log",
    resources:
        **plan.resources(lambda w: SPECS.work(CELLS[w.cell], 2 * len(SPECS.seeds(cfg)))),
    params:
        step=step("extras.specifications.steps:score"),
        columns=lambda w: SPECS.columns(cfg, CELLS[w.cell]) | {"method": w.method},
        method=method_settings,
        training=lambda w: SPECS.training(cfg, CELLS[w.cell]),
        svm=cfg.svm.linear(SPECS.svm_rows),
        runs=lambda w: dict(seeds=SPECS.seeds(cfg), updates=SPECS.lengths(CELLS[w.cell])),
    run:
        run_step(input, output, params, log, "store")


rule confirm_specification:
    """Try one combination's winners again, on fresh seeds."""
    input:
        key=key("confirm_specification"),
        data=lambda w: SPECS.data_file(CELLS[w.cell]),
        screened=expand("specifications/{{cell}}/{method}/scores.json", method=SPECS.methods(cfg)),
    output:
        scores="specifications/{cell}/fresh.json",
    log:
        "logs/confirm_specification/{cell}.log",
    resources:
        **plan.resources(lambda w: SPECS.work(CELLS[w.cell], 4 * SPECS.fresh_replicates)),
    params:
        step=step("extras.specifications.steps:confirm"),
        columns=lambda w: SPECS.columns(cfg, CELLS[w.cell]),
        specs={name: cfg.methods[name].spec for name in SPECS.methods(cfg)},
        training=lambda w: SPECS.training(cfg, CELLS[w.cell]),
        svm=cfg.svm.linear(SPECS.svm_rows),
        seeds=SPECS.fresh_seeds(cfg),
    run:
        run_step(input, output, params, log, "store")


rule collect_specifications:
    """Gather the scores under every combination."""
    input:
        key=key("collect_specifications"),
        scores=expand(
            "specifications/{cell}/{method}/scores.json", cell=CELLS, method=SPECS.methods(cfg)
        ),
    output:
        table="tables/specification_runs.csv",
    log:
        "logs/collect_specifications.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)


rule collect_confirmations:
    """Gather the winners' scores on fresh seeds."""
    input:
        key=key("collect_confirmations"),
        scores=expand("specifications/{cell}/fresh.json", cell=CELLS),
    output:
        table="tables/specification_fresh_runs.csv",
    log:
        "logs/collect_confirmations.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)
