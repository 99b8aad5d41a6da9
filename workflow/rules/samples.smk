from csrbm.study.runner.plan import as_json
from csrbm.study.shared.work import Work


# Generate rows from an RBM and from the jointly trained DBM.
rule draw_samples:
    input:
        data=rules.prepare_data.output.data,
        stack=expand(
            rules.pretrain.output.model,
            trial="",
            model="joint_dbm",
            method="plain",
            seed=plan.seeds[0],
        ),
    output:
        pictures=f"{RUN}/pictures/samples.json",
    log:
        f"{RUN}/logs/draw_samples/samples.log",
    resources:
        **plan.resources(lambda w: Work(2 * cfg.samples.epochs, cfg.samples.hidden_units)),
    params:
        step=plan.step("experiments.samples.steps:draw_samples"),
        seed=plan.seeds[0],
        settings=as_json(cfg.samples),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --stack {input.stack:q}"
        " --pictures {output.pictures:q} --seed {params.seed:q} --settings {params.settings:q}"


plan.add_pictures("sample_pictures", rules.draw_samples.output.pictures)
