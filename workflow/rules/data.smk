DATA = plan.settings["data"] | {"content": plan.digests["data"]}


rule prepare_data:
    """Download or read the data, then scale and split it. Nodes often have no network."""
    input:
        key=key("prepare_data"),
    output:
        data="data.npz",
        summary="provenance/data.json",
    log:
        "logs/prepare_data.log",
    localrule: True
    params:
        step=step("shared.prepare:prepare"),
        settings=DATA,
    run:
        run_step(input, output, params, log, "location")
