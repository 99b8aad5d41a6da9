from csrbm.study.runner.plan import as_json

FRONTIER = cfg.comparison.frontier


# Train and score a baseline at each lambda of the frontier, in the tuned trial.
rule trace_frontier:
    input:
        data=rules.prepare_data.output.data,
    output:
        scores=f"{RUN}/frontier/{{method}}/h{{units}}/seed{{seed}}.json",
    log:
        f"{RUN}/logs/trace_frontier/{{method}}/h{{units}}/seed{{seed}}.log",
    resources:
        **plan.resources(
            lambda w: plan.trials[""].fitting_and_scoring(w.units, len(FRONTIER.values[w.method]))
        ),
    params:
        step=plan.step("experiments.frontier.steps:trace_frontier"),
        key=lambda w: as_json(dict(method=w.method, hidden_units=int(w.units), seed=int(w.seed))),
        values=lambda w: as_json(sorted(FRONTIER.values[w.method])),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        training=as_json(plan.trials[""].training),
        svm=as_json(cfg.svm),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q}"
        " --scores {output.scores:q} --key {params.key:q} --values {params.values:q}"
        " --method {params.method:q} --training {params.training:q} --svm {params.svm:q}"


plan.add_per_seed_table(
    "frontier_runs",
    *[
        expand(
            pattern,
            trial="",
            method=names,
            units=cfg.comparison.hidden_units,
            seed=cfg.seeds_at(cfg.comparison.hidden_units)[: FRONTIER.n_seeds],
        )
        for pattern, names in (
            (rules.trace_frontier.output.scores, sorted(FRONTIER.values)),
            (rules.score.output.scores, ["plain", *plan.readings]),
        )
    ],
)
