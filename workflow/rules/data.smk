from csrbm.data.idx import FILE_NAMES

# Where a named set comes from cannot change it, since it is checksummed: so this is no param.
DATA_LOCATION = as_json(folder=cfg.data.folder, mirrors=cfg.data.mirrors)


def own_files(wildcards):
    if cfg.data.path is None:
        return []
    path = Path(cfg.data.path)
    files = [path / f"{name}{suffix}" for name in FILE_NAMES for suffix in ("", ".gz")]
    return [str(file) for file in (path, *files) if file.is_file()]


# Local, because compute nodes often have no network.
rule prepare_data:
    input:
        own=own_files,
        code=source_files("prepare"),
    output:
        data=DATA,
        summary=SUMMARY,
    log:
        f"{RUN}/logs/data.log",
    localrule: True
    params:
        settings=lambda wildcards: as_json(**cfg.data.model_dump(exclude={"dir", "mirrors"})),
    shell:
        step("prepare.prepare", outputs="data summary") + " --settings {DATA_LOCATION:q}"
