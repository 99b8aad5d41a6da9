from csrbm.study.runner.plan import as_json


# Train under the rule, and measure its inhibition and the model's fit at 20 points on the way.
rule follow_inhibition:
    input:
        data=rules.prepare_data.output.data,
        budget=lambda w: rules.choose_budget.output.budget if w.trial else [],
        choice=lambda w: plan.if_tuned(rules.tune.output.choice, **w),
    output:
        scores=f"{RUN}/{{trial}}inhibition/{{method}}/h{{units}}/seed{{seed}}.json",
    log:
        f"{RUN}/logs/{{trial}}follow_inhibition/{{method}}/h{{units}}/seed{{seed}}.log",
    resources:
        **plan.resources(lambda w: plan.trials[w.trial].fitting(w.units)),
    params:
        step=plan.step("experiments.dynamics.steps:follow_inhibition"),
        key=lambda w: as_json(dict(method=w.method, hidden_units=int(w.units), seed=int(w.seed))),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        training=lambda w: as_json(plan.trials[w.trial].training),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --budget {input.budget:q}"
        " --choice {input.choice:q} --scores {output.scores:q} --key {params.key:q}"
        " --method {params.method:q} --training {params.training:q}"


for trial in plan.trials:
    for table, pattern, names in (
        ("epochs", rules.train.output.history, plan.compared_methods),
        ("inhibition_runs", rules.follow_inhibition.output.scores, ["competitive"]),
    ):
        plan.add_per_seed_table(
            f"{trial}{table}",
            plan.each_replicate(pattern, trial, names, [cfg.comparison.hidden_units]),
        )


# Timings differ from run to run, so they stay out of tables/.
rule collect_seconds:
    input:
        scores=plan.per_seed_tables["epochs"],
    output:
        table=f"{RUN}/timings/epoch_seconds.csv",
    log:
        f"{RUN}/logs/tables/epoch_seconds.log",
    localrule: True
    params:
        step=plan.step("experiments.dynamics.steps:collect_seconds"),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --scores {input.scores:q}"
        " --table {output.table:q}"
