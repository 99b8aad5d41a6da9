rule prepare_data:
    """Download or read the data, then scale and split it. Nodes often have no network."""
    output:
        data="data.npz",
        summary="provenance/data.json",
    log:
        "logs/data.log",
    localrule: True
    params:
        step=step("shared.prepare:prepare"),
        settings=lambda w: plan.settings["data"],
        content=plan.digests["data"],
    run:
        run_step(input, output, params, log)
