from csrbm.study.runner.plan import as_json


# Take the filters out of the first seed's models.
rule collect_filters:
    input:
        summary=rules.prepare_data.output.summary,
        models=lambda w: expand(
            rules.train.output.model,
            trial=w.trial,
            method=cfg.sweep.methods,
            units=cfg.comparison.filter_units,
            seed=plan.seeds[0],
        ),
    output:
        pictures=f"{RUN}/tables/{{trial}}filter_pictures.json",
    log:
        f"{RUN}/logs/tables/{{trial}}filter_pictures.log",
    localrule: True
    params:
        step=plan.step("experiments.filters.steps:extract"),
        names=as_json(cfg.sweep.methods),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --summary {input.summary:q}"
        " --models {input.models:q} --pictures {output.pictures:q} --names {params.names:q}"


for trial in plan.trials:
    plan.add_per_seed_table(
        f"{trial}filter_runs",
        plan.each_replicate(
            rules.score.output.scores, trial, plan.compared_methods, [cfg.comparison.filter_units]
        ),
    )
