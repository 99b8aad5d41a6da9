# The reproduction of Zhou, Liu and Lyu 2018. docs/study.md lists the targets.

from snakemake.utils import min_version

min_version("9.27")


# Loads and checks config.yaml, and defines `cfg` (the config), `plan` and `RUN` for every rule file.
include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/matched.smk"
include: "workflow/rules/models.smk"
# The experiments.
include: "workflow/rules/ranking.smk"
include: "workflow/rules/setups.smk"
include: "workflow/rules/sweep.smk"
include: "workflow/rules/filters.smk"
include: "workflow/rules/deep.smk"
include: "workflow/rules/dynamics.smk"
include: "workflow/rules/controls.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/readings.smk"
include: "workflow/rules/frontier.smk"
include: "workflow/rules/specifications.smk"
include: "workflow/rules/baselines.smk"
include: "workflow/rules/likelihood.smk"
include: "workflow/rules/memory.smk"
include: "workflow/rules/samples.smk"
# What readers get of them.
include: "workflow/rules/present.smk"
include: "workflow/rules/reference.smk"


rule all:
    default_target: True
    input:
        rules.write_report.output,
        rules.write_report.input.results,
