from csrbm.study.experiments.specifications.settings import OWN_DATA
from csrbm.study.runner.plan import as_json

SPECS = cfg.specifications
CELLS = SPECS.cells(cfg)
ROWS = {name: f"{RUN}/specifications/{cell['data']}.npz" for name, cell in CELLS.items()}


wildcard_constraints:
    cell=r"[^/]+",


# The run's own data, without its test rows.
use rule prepare_data as prepare_validation_rows with:
    output:
        data=f"{RUN}/specifications/{OWN_DATA}.npz",
        summary=f"{RUN}/specifications/{OWN_DATA}.json",
    log:
        f"{RUN}/logs/prepare_validation_rows/{OWN_DATA}.log",
    params:
        step=plan.step("shared.prepare:prepare"),
        settings=lambda w: as_json(SPECS.data(cfg)),
        content=lambda w: plan.own_data_digests(),


# A further data set, from the cache or its usual mirrors.
rule prepare_further_rows:
    output:
        data=f"{RUN}/specifications/{{name}}.npz",
        summary=f"{RUN}/specifications/{{name}}.json",
    log:
        f"{RUN}/logs/prepare_further_rows/{{name}}.log",
    wildcard_constraints:
        name="mnist|fashion-mnist|digits",
    localrule: True
    params:
        step=plan.step("shared.prepare:prepare"),
        settings=lambda w: as_json(
            SPECS.data(cfg, name=w.name, path=None, scale=None, image_shape=None)
        ),
        location=as_json(dict(folder=None, mirrors=None)),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {output.data:q}"
        " --summary {output.summary:q} --settings {params.settings:q} --location {params.location:q}"


# Choose a method's lambda for each length of training, under one combination of choices.
rule tune_specification:
    input:
        data=lambda w: ROWS[w.cell],
    output:
        choice=f"{RUN}/specifications/{{cell}}/{{method}}/choice.json",
    log:
        f"{RUN}/logs/tune_specification/{{cell}}/{{method}}.log",
    resources:
        **plan.resources(
            lambda w: SPECS.work(
                CELLS[w.cell],
                cfg.setups.n_tuning_fits(cfg, w.method, CELLS[w.cell]["hidden_units"]),
            )
        ),
    params:
        step=plan.step("experiments.setups.steps:tune_cells"),
        key=lambda w: as_json(SPECS.key(cfg, CELLS[w.cell]) | dict(method=w.method)),
        search=lambda w: as_json(
            cfg.setups.search(
                cfg, w.method, CELLS[w.cell]["hidden_units"], SPECS.lengths(CELLS[w.cell])
            )
        ),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        training=lambda w: as_json(SPECS.training(cfg, CELLS[w.cell])),
        svm=as_json(SPECS.scoring(cfg)),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q}"
        " --choice {output.choice:q} --key {params.key:q} --search {params.search:q}"
        " --method {params.method:q} --training {params.training:q} --svm {params.svm:q}"


# Train one method on every seed, and score it as it passes each length.
rule score_specification:
    input:
        data=lambda w: ROWS[w.cell],
        choice=lambda w: plan.if_tuned(rules.tune_specification.output.choice, **w),
    output:
        scores=f"{RUN}/specifications/{{cell}}/{{method}}/scores.json",
    log:
        f"{RUN}/logs/score_specification/{{cell}}/{{method}}.log",
    resources:
        **plan.resources(lambda w: SPECS.work(CELLS[w.cell], 2 * len(SPECS.seeds(cfg)))),
    params:
        step=plan.step("experiments.specifications.steps:score"),
        key=lambda w: as_json(SPECS.key(cfg, CELLS[w.cell]) | dict(method=w.method)),
        runs=lambda w: as_json(dict(seeds=SPECS.seeds(cfg), updates=SPECS.lengths(CELLS[w.cell]))),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        training=lambda w: as_json(SPECS.training(cfg, CELLS[w.cell])),
        svm=as_json(SPECS.scoring(cfg)),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --choice {input.choice:q}"
        " --scores {output.scores:q} --key {params.key:q} --runs {params.runs:q}"
        " --method {params.method:q} --training {params.training:q} --svm {params.svm:q}"


# Try one combination's winners again, on fresh seeds.
rule confirm_specification:
    input:
        data=lambda w: ROWS[w.cell],
        screened=lambda w: expand(
            rules.score_specification.output.scores, cell=w.cell, method=SPECS.methods
        ),
    output:
        scores=f"{RUN}/specifications/{{cell}}/fresh.json",
    log:
        f"{RUN}/logs/confirm_specification/{{cell}}.log",
    resources:
        **plan.resources(lambda w: SPECS.work(CELLS[w.cell], 4 * SPECS.fresh_replicates)),
    params:
        step=plan.step("experiments.specifications.steps:confirm"),
        key=lambda w: as_json(SPECS.key(cfg, CELLS[w.cell])),
        specs=lambda w: as_json({name: cfg.methods[name].spec for name in SPECS.methods}),
        seeds=as_json(SPECS.fresh_seeds(cfg)),
        training=lambda w: as_json(SPECS.training(cfg, CELLS[w.cell])),
        svm=as_json(SPECS.scoring(cfg)),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q}"
        " --screened {input.screened:q} --scores {output.scores:q} --key {params.key:q}"
        " --specs {params.specs:q} --seeds {params.seeds:q} --training {params.training:q}"
        " --svm {params.svm:q}"


plan.add_per_seed_table(
    "specification_runs",
    expand(rules.score_specification.output.scores, cell=CELLS, method=SPECS.methods),
)
plan.add_per_seed_table(
    "specification_fresh_runs", expand(rules.confirm_specification.output.scores, cell=CELLS)
)
