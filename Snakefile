# The reproduction of Zhou, Liu and Lyu 2018. docs/study.md lists the targets.

from snakemake.utils import min_version

min_version("9.27")


configfile: f"{workflow.basedir}/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/deep.smk"
include: "workflow/rules/generative.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        rules.write_report.output,
        [artefacts.files_of(target, RUN) for target in cfg.targets],
