from csrbm.comparison.folds import N_FOLDS

RANKED = cfg.ranking.candidates(cfg)


rule gather_rows:
    """Read the rows, and leave imputing and scaling to each fold."""
    input:
        "provenance/data.json",
    output:
        rows="ranking/rows.npz",
        about="ranking/about.json",
    log:
        "logs/gather_rows.log",
    localrule: True
    params:
        step=step("experiments.ranking.steps:gather"),
        settings=lambda w: plan.settings["data"],
    run:
        run_step(input, output, params, log)


rule race:
    """Choose one method's settings within one fold, and score it there."""
    input:
        rows="ranking/rows.npz",
    output:
        scores="ranking/{method}/fold{fold}.json",
        filters="ranking/{method}/fold{fold}.filters.json",
    log:
        "logs/race/{method}/fold{fold}.log",
    wildcard_constraints:
        fold=r"\d+",
    resources:
        **plan.resources(lambda w: Work(100, None, 3, holds_features=True)),
    params:
        step=step("experiments.ranking.steps:run_fold"),
        key=row_key,
        method=lambda w: cfg.ranking.method(cfg, w.method),
        settings=cfg.ranking.model_dump(include={"hidden_units", "updates", "seed"}),
    run:
        run_step(input, output, params, log)


rule collect_ranking_facts:
    """Add the first fold's filters to the facts about the data."""
    input:
        about="ranking/about.json",
        filters=expand("ranking/{method}/fold0.filters.json", method=RANKED),
    output:
        facts="tables/ranking_facts.json",
    log:
        "logs/tables/ranking_facts.log",
    localrule: True
    params:
        step=step("experiments.ranking.steps:add_filters"),
        config_digest=plan.config_digest,
    run:
        run_step(input, output, params, log)


use rule collect_sweep as collect_ranking_runs with:
    input:
        expand("ranking/{method}/fold{fold}.json", method=RANKED, fold=range(N_FOLDS)),
    output:
        table="tables/ranking_runs.csv",
    log:
        "logs/tables/ranking_runs.log",
    localrule: True


rule ranking:
    """Which method suits the data, as `csrbm compare` finds it."""
    input:
        "provenance/data.json",
        "tables/ranking_runs.csv",
        "tables/ranking_facts.json",
    output:
        tables("ranking", "ranking_remarks", "ranking_recall", "ranking_data", "ranking_columns"),
        figures("ranking", "ranking_filters"),
    log:
        "logs/tables/ranking.log",
    localrule: True
    params:
        **presented_by("ranking"),
    run:
        run_step(input, output, params, log)
