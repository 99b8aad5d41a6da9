MEMORY_SEEDS = cfg.first_seeds(cfg.replicates.checks)


rule memory:
    """An RBM as an associative memory."""
    input:
        key=key("memory"),
        runs="tables/memory_runs.csv",
        pictures="tables/memory_pictures.json",
    output:
        table=csv_md_tex("tables/memory"),
        figure=png_and_pdf("figures/memory"),
    log:
        "logs/memory.log",
    localrule: True
    params:
        step=step("extras.memory.present:memory"),
    run:
        run_step(input, output, params, log)


rule measure_recall:
    """Store ten letters, damage them, and recall them."""
    input:
        key=key("measure_recall"),
    output:
        scores="scores/memory.json",
        pictures="tables/memory_pictures.json",
    log:
        "logs/measure_recall/letters.log",
    resources:
        **plan.resources(
            lambda w: Work(len(MEMORY_SEEDS) * cfg.memory.epochs / 30, cfg.memory.hidden_units)
        ),
    params:
        step=step("extras.memory.steps:measure"),
        seeds=MEMORY_SEEDS,
        settings=cfg.memory.model_dump(),
    run:
        run_step(input, output, params, log)


rule collect_recall:
    """Put the proportions recalled in a table."""
    input:
        key=key("collect_recall"),
        scores=["scores/memory.json"],
    output:
        table="tables/memory_runs.csv",
    log:
        "logs/collect_recall.log",
    localrule: True
    params:
        step=step("shared.collect:collect"),
    run:
        run_step(input, output, params, log)
