# The evidence for the verdicts. A baseline that chose lambda = 0 gets a sparse stand-in.

from csrbm.study.runner.plan import as_json
from csrbm.study.shared.methods import SPARSE_BASELINES


# Find the lambda at which a baseline is as accurate as the rule, on validation rows.
rule choose_stand_in:
    input:
        data=rules.prepare_data.output.data,
        budget=lambda w: rules.choose_budget.output.budget if w.trial else [],
        tried=rules.tune.output.choice,
        rules_choice=lambda w: plan.if_tuned(
            rules.tune.output.choice, "competitive", trial=w.trial, units=w.units
        ),
    output:
        choice=f"{RUN}/{{trial}}stand_ins/{{method}}/h{{units}}/choice.json",
    log:
        f"{RUN}/logs/{{trial}}choose_stand_in/{{method}}/h{{units}}.log",
    resources:
        **plan.resources(lambda w: plan.trials[w.trial].fitting_and_scoring(w.units, 3)),
    params:
        step=plan.step("experiments.claims.steps:choose_stand_in"),
        key=lambda w: as_json(dict(method=w.method, hidden_units=int(w.units))),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        competitive=lambda w: as_json(cfg.methods["competitive"].spec),
        seeds=lambda w: as_json(cfg.tuning_seeds_at(w.units)),
        training=lambda w: as_json(plan.trials[w.trial].training),
        svm=as_json(cfg.svm),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --budget {input.budget:q}"
        " --tried {input.tried:q} --rules-choice {input.rules_choice:q} --choice {output.choice:q}"
        " --key {params.key:q} --method {params.method:q} --rule {params.competitive:q}"
        " --seeds {params.seeds:q} --training {params.training:q} --svm {params.svm:q}"


# Train the stand-in once for each replicate, and measure its sparseness.
rule measure_stand_in:
    input:
        data=rules.prepare_data.output.data,
        budget=lambda w: rules.choose_budget.output.budget if w.trial else [],
        choice=rules.choose_stand_in.output.choice,
    output:
        scores=f"{RUN}/{{trial}}stand_ins/{{method}}/h{{units}}/scores.json",
    log:
        f"{RUN}/logs/{{trial}}measure_stand_in/{{method}}/h{{units}}.log",
    resources:
        **plan.resources(
            lambda w: plan.trials[w.trial].fitting(w.units, len(cfg.seeds_at(w.units)))
        ),
    params:
        step=plan.step("experiments.claims.steps:measure_stand_in"),
        key=lambda w: as_json(dict(method=w.method, hidden_units=int(w.units))),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        seeds=lambda w: as_json(cfg.seeds_at(w.units)),
        training=lambda w: as_json(plan.trials[w.trial].training),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --budget {input.budget:q}"
        " --choice {input.choice:q} --scores {output.scores:q} --key {params.key:q}"
        " --method {params.method:q} --seeds {params.seeds:q} --training {params.training:q}"


# Pretrain and fine-tune a DBM under the stand-in, and measure its sparseness.
rule measure_deep_stand_in:
    input:
        data=rules.prepare_data.output.data,
        budget=lambda w: rules.choose_budget.output.budget if w.trial else [],
        choice=lambda w: rules.choose_stand_in.output.choice.format(
            units=cfg.deep.hidden_layer_sizes[0], **w
        ),
    output:
        scores=f"{RUN}/{{trial}}stand_ins/{{method}}/dbm/seed{{seed}}.json",
    log:
        f"{RUN}/logs/{{trial}}measure_deep_stand_in/{{method}}/seed{{seed}}.log",
    resources:
        **plan.resources(lambda w: cfg.deep.whole_work(plan.trials[w.trial])),
    params:
        step=plan.step("experiments.claims.steps:measure_deep_stand_in"),
        key=lambda w: as_json(dict(model="dbm", method=w.method, seed=int(w.seed))),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        training=lambda w: as_json(plan.trials[w.trial].training),
        recipe=as_json(cfg.deep.recipes["standard"]),
        architecture=as_json(cfg.deep.architecture("dbm")),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --budget {input.budget:q}"
        " --choice {input.choice:q} --scores {output.scores:q} --key {params.key:q}"
        " --method {params.method:q} --training {params.training:q} --recipe {params.recipe:q}"
        " --architecture {params.architecture:q}"


JUDGED_SIZES = sorted({*plan.two_sizes, *cfg.sweep.hidden_units})
TUNED_BASELINES = [name for name in SPARSE_BASELINES if cfg.methods[name].tune]

for trial in plan.trials:
    plan.add_per_seed_table(
        f"{trial}claim_runs",
        plan.each_replicate(rules.score.output.scores, trial, plan.judged_methods, JUDGED_SIZES),
    )
    plan.add_per_seed_table(
        f"{trial}stand_in_runs",
        expand(
            rules.measure_stand_in.output.scores,
            trial=trial,
            method=TUNED_BASELINES,
            units=JUDGED_SIZES,
        ),
    )
    plan.add_per_seed_table(
        f"{trial}deep_stand_in_runs",
        *[
            expand(
                rules.measure_deep_stand_in.output.scores,
                trial=trial,
                method=arm.method,
                seed=arm.seeds(cfg),
            )
            for arm in cfg.deep.arms
            if arm.is_papers and arm.method in TUNED_BASELINES
        ],
    )
