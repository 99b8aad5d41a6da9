# The single models that several experiments share. Each job has one thread, and jobs run side by
# side, so results do not depend on --cores.

from csrbm.study.runner.plan import as_json
from csrbm.study.shared.work import Work


# Choose a method's lambda at one size, on validation rows.
rule tune:
    input:
        data=rules.prepare_data.output.data,
        budget=lambda w: rules.choose_budget.output.budget if w.trial else [],
    output:
        choice=f"{RUN}/{{trial}}tuning/{{method}}/h{{units}}.json",
    log:
        f"{RUN}/logs/{{trial}}tune/{{method}}/h{{units}}.log",
    resources:
        **plan.resources(lambda w: plan.trials[w.trial].tuning(w.method, w.units)),
    params:
        step=plan.step("shared.tuning:tune"),
        key=lambda w: as_json(dict(method=w.method, hidden_units=int(w.units))),
        search=lambda w: as_json(plan.trials[w.trial].search(w.method, w.units)),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        training=lambda w: as_json(plan.trials[w.trial].training),
        svm=as_json(cfg.svm),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --budget {input.budget:q}"
        " --choice {output.choice:q} --key {params.key:q} --search {params.search:q}"
        " --method {params.method:q} --training {params.training:q} --svm {params.svm:q}"


# Train one method at one size and seed.
rule train:
    input:
        data=rules.prepare_data.output.data,
        budget=lambda w: rules.choose_budget.output.budget if w.trial else [],
        choice=lambda w: plan.if_tuned(rules.tune.output.choice, **w),
    output:
        model=f"{RUN}/{{trial}}models/{{method}}/h{{units}}/seed{{seed}}.npz",
        history=f"{RUN}/{{trial}}histories/{{method}}/h{{units}}/seed{{seed}}.json",
    log:
        f"{RUN}/logs/{{trial}}train/{{method}}/h{{units}}/seed{{seed}}.log",
    resources:
        **plan.resources(lambda w: plan.trials[w.trial].fitting(w.units)),
    params:
        step=plan.step("shared.training:train"),
        key=lambda w: as_json(dict(method=w.method, hidden_units=int(w.units), seed=int(w.seed))),
        method=lambda w: as_json(cfg.methods[w.method].spec),
        training=lambda w: as_json(plan.trials[w.trial].training),
        follow_accuracy=lambda w: as_json(int(w.units) == cfg.comparison.hidden_units),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --budget {input.budget:q}"
        " --choice {input.choice:q} --model {output.model:q} --history {output.history:q}"
        " --key {params.key:q} --method {params.method:q} --training {params.training:q}"
        " --follow-accuracy {params.follow_accuracy:q}"


# Score one model's features with the SVMs.
rule score:
    input:
        data=rules.prepare_data.output.data,
        model=rules.train.output.model,
    output:
        scores=f"{RUN}/{{trial}}scores/{{method}}/h{{units}}/seed{{seed}}.json",
    log:
        f"{RUN}/logs/{{trial}}score/{{method}}/h{{units}}/seed{{seed}}.log",
    resources:
        **plan.resources(lambda w: Work(1, int(w.units), len(cfg.svm.kernels), holds_features=True)),
    params:
        step=plan.step("shared.scoring:score_model"),
        key=lambda w: as_json(dict(method=w.method, hidden_units=int(w.units), seed=int(w.seed))),
        svm=as_json(cfg.svm),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q} --model {input.model:q}"
        " --scores {output.scores:q} --key {params.key:q} --svm {params.svm:q}"
