from csrbm.comparison.folds import N_FOLDS
from csrbm.study.runner.plan import as_json
from csrbm.study.shared.work import Work

ENTRANTS = cfg.ranking.entrants(cfg)


# Read the rows, and leave imputing and scaling to each fold.
rule gather_rows:
    input:
        summary=rules.prepare_data.output.summary,
    output:
        rows=f"{RUN}/ranking/rows.npz",
        about=f"{RUN}/ranking/about.json",
    log:
        f"{RUN}/logs/gather_rows.log",
    localrule: True
    params:
        step=plan.step("experiments.ranking.steps:gather"),
        settings=lambda w: as_json(cfg.data.model_dump(exclude={"dir", "mirrors"})),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --rows {output.rows:q} --about {output.about:q}"
        " --settings {params.settings:q} --location {plan.data_location:q}"


# Choose one method's settings within one fold, and score it there.
rule race:
    input:
        rows=rules.gather_rows.output.rows,
    output:
        scores=f"{RUN}/ranking/{{method}}/fold{{fold}}.json",
        filters=f"{RUN}/ranking/{{method}}/fold{{fold}}.filters.json",
    log:
        f"{RUN}/logs/race/{{method}}/fold{{fold}}.log",
    wildcard_constraints:
        fold=r"\d+",
    resources:
        **plan.resources(lambda w: Work(100, None, 3, holds_features=True)),
    params:
        step=plan.step("experiments.ranking.steps:run_fold"),
        key=lambda w: as_json(dict(method=w.method, fold=int(w.fold))),
        method=lambda w: as_json(cfg.ranking.method(cfg, w.method)),
        settings=as_json(cfg.ranking.model_dump(include={"hidden_units", "updates", "seed"})),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --rows {input.rows:q} --scores {output.scores:q}"
        " --filters {output.filters:q} --key {params.key:q} --method {params.method:q}"
        " --settings {params.settings:q}"


# Put the first fold's filters beside the facts about the data.
rule collect_ranking_facts:
    input:
        about=rules.gather_rows.output.about,
        filters=expand(rules.race.output.filters, method=ENTRANTS, fold=0),
    output:
        facts=f"{RUN}/tables/ranking_facts.json",
    log:
        f"{RUN}/logs/tables/ranking_facts.log",
    localrule: True
    params:
        step=plan.step("experiments.ranking.steps:add_filters"),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --about {input.about:q}"
        " --filters {input.filters:q} --facts {output.facts:q}"


plan.add_per_seed_table(
    "ranking_runs", expand(rules.race.output.scores, method=ENTRANTS, fold=range(N_FOLDS))
)
