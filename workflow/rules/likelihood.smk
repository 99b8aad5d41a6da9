from csrbm.study.runner.plan import as_json
from csrbm.study.shared.work import Work


# The exact test likelihood of a centred and a plain RBM.
rule measure_likelihood:
    input:
        data=rules.prepare_data.output.data,
    output:
        scores=f"{RUN}/likelihood/seed{{seed}}.json",
    log:
        f"{RUN}/logs/measure_likelihood/seed{{seed}}.log",
    resources:
        **plan.resources(lambda w: Work(3 * cfg.likelihood.epochs, cfg.likelihood.hidden_units)),
    params:
        step=plan.step("experiments.likelihood.steps:measure"),
        settings=as_json(cfg.likelihood),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q}"
        " --scores {output.scores:q} --settings {params.settings:q} --seed {wildcards.seed}"


plan.add_per_seed_table(
    "likelihood_runs",
    expand(rules.measure_likelihood.output.scores, seed=cfg.first_seeds(cfg.replicates.checks)),
)
