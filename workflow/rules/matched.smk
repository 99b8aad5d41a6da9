from csrbm.study.runner.plan import as_json
from csrbm.study.shared.trials import MATCHED
from csrbm.study.shared.published import PLAIN_BAD_FILTERS


# Choose the matched trial's number of updates, from the plain RBM's filters alone.
rule choose_budget:
    input:
        data=rules.prepare_data.output.data,
    output:
        budget=f"{RUN}/matched_budget.json",
    log:
        f"{RUN}/logs/choose_budget/plain.log",
    resources:
        **plan.resources(
            lambda w: plan.trials[MATCHED].fitting(
                cfg.comparison.filter_units, cfg.matched.n_seeds
            )
        ),
    params:
        step=plan.step("experiments.matched.steps:choose_budget"),
        hidden_units=cfg.comparison.filter_units,
        method=lambda w: as_json(cfg.methods["plain"].spec),
        training=as_json(plan.trials[MATCHED].training),
        search=as_json(
            dict(
                goal=PLAIN_BAD_FILTERS,
                budgets=sorted(cfg.matched.budgets),
                seeds=[cfg.tuning_seed + i for i in range(cfg.matched.n_seeds)],
            )
        ),
    shell:
        "{plan.job} {params.step:q} --log {log:q} --data {input.data:q}"
        " --budget {output.budget:q} --hidden-units {params.hidden_units:q}"
        " --method {params.method:q} --training {params.training:q} --search {params.search:q}"


plan.add_per_seed_table("budget_runs", rules.choose_budget.output)
