from csrbm.study.runner.plan import as_json
from csrbm.study.shared.work import Work


# Score the raw input with the SVMs, as a reference.
rule score_pixels:
    input:
        data=rules.prepare_data.output.data,
    output:
        scores=f"{RUN}/scores/pixels.json",
    log:
        f"{RUN}/logs/score_pixels/pixels.log",
    resources:
        **plan.resources(lambda w: Work(1, None, len(cfg.svm.kernels), holds_features=True)),
    params:
        step=plan.step("shared.scoring:score_pixels"),
        svm=as_json(cfg.svm),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q}"
        " --scores {output.scores:q} --svm {params.svm:q}"


plan.add_per_seed_table("pixels", rules.score_pixels.output)
for trial in plan.trials:
    plan.add_per_seed_table(
        f"{trial}sweep",
        expand(
            rules.score.output.scores,
            trial=trial,
            method=cfg.sweep.methods,
            units=sorted(cfg.sweep.hidden_units),
            seed=plan.seeds,
        ),
    )
    tuned = [(m, units) for m in cfg.sweep.methods for units in sorted(cfg.sweep.hidden_units)]
    if "baselines" in cfg.targets and not trial:
        tuned += [(method, cfg.comparison.hidden_units) for method in cfg.comparison.baselines]
    plan.add_per_seed_table(
        f"{trial}tuning",
        *[
            plan.if_tuned(rules.tune.output.choice, method, trial=trial, units=units)
            for method, units in tuned
        ],
    )
