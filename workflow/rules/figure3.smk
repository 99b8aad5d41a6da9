# Figure 3. The models come from `tune` and `train`, in models.smk.

FIRST_SEED = cfg.first_seeds(1)[0]


rule fig3:
    """Figure 3: the filters of small models."""
    input:
        key=key("fig3"),
        summary="provenance/data.json",
        pictures="tables/filter_pictures.json",
    output:
        figure=png_and_pdf("figures/fig3"),
        table=csv_md_tex("tables/fig3"),
    log:
        "logs/fig3.log",
    localrule: True
    params:
        step=step("paper.filters.present:fig3"),
        config=config_sections("methods"),
    run:
        run_step(input, output, params, log)


rule collect_filters:
    """Take the filters out of the first seed's models."""
    input:
        key=key("collect_filters"),
        data="data.npz",
        models=expand(
            "models/{method}/h{units}/seed{seed}.npz",
            method=cfg.sweep.methods,
            units=cfg.filters.hidden_units,
            seed=FIRST_SEED,
        ),
    output:
        pictures="tables/filter_pictures.json",
    log:
        "logs/collect_filters.log",
    localrule: True
    params:
        step=step("paper.filters.steps:extract"),
        methods=cfg.sweep.methods,
        seed=FIRST_SEED,
    run:
        run_step(input, output, params, log)
