from csrbm.study.runner.plan import as_json
from csrbm.study.shared.work import Work

MEMORY_SEEDS = cfg.first_seeds(cfg.replicates.checks)


# Store ten letters, damage them, and recall them.
rule measure_recall:
    output:
        scores=f"{RUN}/scores/memory.json",
        pictures=f"{RUN}/pictures/memory.json",
    log:
        f"{RUN}/logs/measure_recall/letters.log",
    resources:
        **plan.resources(
            lambda w: Work(len(MEMORY_SEEDS) * cfg.memory.epochs / 30, cfg.memory.hidden_units)
        ),
    params:
        step=plan.step("experiments.memory.steps:measure"),
        seeds=as_json(MEMORY_SEEDS),
        settings=as_json(cfg.memory),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --scores {output.scores:q}"
        " --pictures {output.pictures:q} --seeds {params.seeds:q} --settings {params.settings:q}"


plan.add_per_seed_table("memory_runs", [rules.measure_recall.output.scores])
plan.add_pictures("memory_pictures", rules.measure_recall.output.pictures)
