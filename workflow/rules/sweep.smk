from csrbm.study.runner.plan import as_json
from csrbm.study.shared.methods import CONTROLS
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
        plan.each_replicate(
            rules.score.output.scores, trial, cfg.sweep.methods, cfg.sweep.hidden_units
        ),
    )
    tuned = [(m, units) for m in cfg.sweep.methods for units in sorted(cfg.sweep.hidden_units)]
    if {"claims", "controls"} & set(cfg.targets):
        tuned += [(method, units) for method in CONTROLS for units in plan.two_sizes]
    if "baselines" in cfg.targets and not trial:
        tuned += [(method, cfg.comparison.hidden_units) for method in cfg.comparison.baselines]
    plan.add_per_seed_table(
        f"{trial}tuning",
        *[
            plan.if_tuned(rules.tune.output.choice, method, trial=trial, units=units)
            for method, units in tuned
        ],
    )
