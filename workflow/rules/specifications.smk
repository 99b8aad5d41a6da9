SPECS = cfg.specifications
CELLS = SPECS.cells(cfg)


wildcard_constraints:
    cell=r"[^/]+",


rule prepare_validation_rows:
    """Prepare the run's own data, without its test rows."""
    output:
        data="specifications/data.npz",
        summary="specifications/data.json",
    log:
        "logs/validation_rows.log",
    localrule: True
    params:
        step=step("shared.prepare:prepare"),
        settings=SPECS.data(cfg),
        content=plan.digests["data"],
    run:
        run_step(input, output, params, log)


rule prepare_further_rows:
    """Prepare a further data set, without its test rows."""
    output:
        data="specifications/{name}.npz",
        summary="specifications/{name}.json",
    log:
        "logs/validation_rows_of_{name}.log",
    wildcard_constraints:
        name="mnist|fashion-mnist|digits",
    localrule: True
    params:
        step=step("shared.prepare:prepare_further"),
        settings=lambda w: SPECS.data(cfg, name=w.name, path=None, scale=None, image_shape=None),
    run:
        run_step(input, output, params, log)


rule tune_specification:
    """Choose a method's lambda for each length of training, under one combination of choices."""
    input:
        data=lambda w: f"specifications/{CELLS[w.cell]['data']}.npz",
    output:
        choice="specifications/{cell}/{method}/choice.json",
    log:
        "logs/tune_specification/{cell}/{method}.log",
    priority: 1
    resources:
        **plan.resources(lambda w: SPECS.tuning_work(cfg, CELLS[w.cell], w.method)),
    params:
        step=step("experiments.setups.steps:tune_cells"),
        key=lambda w: SPECS.key(cfg, CELLS[w.cell]) | {"method": w.method},
        method=method_settings,
        training=lambda w: SPECS.training(cfg, CELLS[w.cell]),
        svm=cfg.svm.linear(SPECS.svm_rows),
        search=lambda w: SPECS.search(cfg, CELLS[w.cell], w.method),
    run:
        run_step(input, output, params, log)


rule score_specification:
    """Train one method on every seed, and score it as it passes each length."""
    input:
        data=lambda w: f"specifications/{CELLS[w.cell]['data']}.npz",
        choice=if_searched("specifications/{cell}/{method}/choice.json"),
    output:
        scores="specifications/{cell}/{method}/scores.json",
    log:
        "logs/score_specification/{cell}/{method}.log",
    resources:
        **plan.resources(lambda w: SPECS.work(CELLS[w.cell], 2 * len(SPECS.seeds(cfg)))),
    params:
        step=step("experiments.specifications.steps:score"),
        key=lambda w: SPECS.key(cfg, CELLS[w.cell]) | {"method": w.method},
        method=method_settings,
        training=lambda w: SPECS.training(cfg, CELLS[w.cell]),
        svm=cfg.svm.linear(SPECS.svm_rows),
        runs=lambda w: dict(seeds=SPECS.seeds(cfg), updates=SPECS.lengths(CELLS[w.cell])),
    run:
        run_step(input, output, params, log)


rule confirm_specification:
    """Try one combination's winners again, on fresh seeds."""
    input:
        data=lambda w: f"specifications/{CELLS[w.cell]['data']}.npz",
        screened=expand("specifications/{{cell}}/{method}/scores.json", method=SPECS.methods(cfg)),
    output:
        scores="specifications/{cell}/fresh.json",
    log:
        "logs/confirm_specification/{cell}.log",
    resources:
        **plan.resources(lambda w: SPECS.work(CELLS[w.cell], 4 * SPECS.fresh_replicates)),
    params:
        step=step("experiments.specifications.steps:confirm"),
        key=lambda w: SPECS.key(cfg, CELLS[w.cell]),
        specs={name: cfg.methods[name].spec for name in SPECS.methods(cfg)},
        training=lambda w: SPECS.training(cfg, CELLS[w.cell]),
        svm=cfg.svm.linear(SPECS.svm_rows),
        seeds=SPECS.fresh_seeds(cfg),
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_specification_runs with:
    input:
        expand("specifications/{cell}/{method}/scores.json", cell=CELLS, method=SPECS.methods(cfg)),
    output:
        table="tables/specification_runs.csv",
    log:
        "logs/tables/specification_runs.log",
    localrule: True


use rule collect_sweep as collect_specification_fresh_runs with:
    input:
        expand("specifications/{cell}/fresh.json", cell=CELLS),
    output:
        table="tables/specification_fresh_runs.csv",
    log:
        "logs/tables/specification_fresh_runs.log",
    localrule: True


rule specifications:
    """Every reading under the choices that the paper leaves open."""
    input:
        "provenance/data.json",
        "tables/specification_runs.csv",
        "tables/specification_fresh_runs.csv",
    output:
        tables("specification_leads", "specifications", "specification_winners"),
        figures("specifications"),
    log:
        "logs/tables/specifications.log",
    localrule: True
    params:
        **presented_by("specifications"),
    run:
        run_step(input, output, params, log)
