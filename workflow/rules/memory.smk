MEMORY_SEEDS = cfg.first_seeds(cfg.replicates.checks)


rule measure_recall:
    """Store ten letters, damage them, and recall them."""
    output:
        scores="scores/memory.json",
        pictures="pictures/memory.json",
    log:
        "logs/measure_recall/letters.log",
    resources:
        **plan.resources(
            lambda w: Work(len(MEMORY_SEEDS) * cfg.memory.epochs / 30, cfg.memory.hidden_units)
        ),
    params:
        step=step("experiments.memory.steps:measure"),
        seeds=MEMORY_SEEDS,
        settings=cfg.memory.model_dump(),
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_memory_runs with:
    input:
        "scores/memory.json",
    output:
        table="tables/memory_runs.csv",
    log:
        "logs/tables/memory_runs.log",
    localrule: True


rule copy_pictures:
    """Put pictures among the tables, so that figures can be redrawn from that folder alone."""
    input:
        source="pictures/{name}.json",
    output:
        table="tables/{name,memory|sample}_pictures.json",
    log:
        "logs/tables/{name}_pictures.log",
    localrule: True
    params:
        step=step("shared.collect:copy"),
        config_digest=plan.config_digest,
    run:
        run_step(input, output, params, log)


rule memory:
    """An RBM as an associative memory."""
    input:
        "provenance/data.json",
        "tables/memory_runs.csv",
        "tables/memory_pictures.json",
    output:
        tables("memory"),
        figures("memory"),
    log:
        "logs/tables/memory.log",
    localrule: True
    params:
        **presented_by("memory"),
    run:
        run_step(input, output, params, log)
