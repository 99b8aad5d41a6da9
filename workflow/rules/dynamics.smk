rule follow_inhibition:
    """Train under the rule, and measure its inhibition and the model's fit at 20 points."""
    input:
        data="data.npz",
        budget=budget_if_matched,
        choice=if_searched("{prefix}tuning/{method}/h{units}.json"),
    output:
        scores="{prefix}inhibition/{method}/h{units}/seed{seed}.json",
    log:
        "logs/{prefix}follow_inhibition/{method}/h{units}/seed{seed}.log",
    resources:
        **plan.resources(lambda w: trials[w.prefix].fitting(w.units)),
    params:
        step=step("experiments.dynamics.steps:follow_inhibition"),
        key=row_key,
        method=method_settings,
        training=trial_training,
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_inhibition_runs with:
    input:
        replicates("{prefix}inhibition", plan.readings, [cfg.comparison.hidden_units]),
    output:
        table="tables/{prefix}inhibition_runs.csv",
    log:
        "logs/tables/{prefix}inhibition_runs.log",
    localrule: True


use rule collect_sweep as collect_epochs with:
    input:
        replicates(
            "{prefix}histories",
            plan.compared_methods + plan.readings,
            [cfg.comparison.hidden_units],
        ),
    output:
        table="tables/{prefix}epochs.csv",
    log:
        "logs/tables/{prefix}epochs.log",
    localrule: True


# Timings differ from run to run, so they stay out of tables/.
use rule collect_sweep as collect_epoch_seconds with:
    input:
        replicates("histories", plan.compared_methods, [cfg.comparison.hidden_units]),
    output:
        table="timings/epoch_seconds.csv",
    log:
        "logs/tables/epoch_seconds.log",
    localrule: True
    params:
        step=step("experiments.dynamics.steps:collect_seconds"),
        config_digest=plan.config_digest,


rule dynamics:
    """Error, sparseness, inhibition and cost, epoch by epoch."""
    input:
        "provenance/data.json",
        "tables/epochs.csv",
        "timings/epoch_seconds.csv",
    output:
        tables("dynamics"),
        figures("dynamics"),
    log:
        "logs/tables/dynamics.log",
    localrule: True
    params:
        **presented_by("dynamics"),
    run:
        run_step(input, output, params, log)
