# The reproduction of Zhou, Liu and Lyu 2018. `snakemake --list-target-rules` describes the targets.

from snakemake.utils import min_version

min_version("9.27")


# Loads and checks config.yaml, as `cfg`.
include: "workflow/rules/common.smk"


# Work in results/<run>/, so that Snakemake's records travel with that folder. Only a module has a
# name, and it stays in its host's folder.
if not __name__:

    workdir: invocation.enter_folder()


include: "workflow/rules/data.smk"
include: "workflow/rules/models.smk"
# The experiments.
include: "workflow/rules/sweep.smk"
include: "workflow/rules/matched.smk"
include: "workflow/rules/filters.smk"
include: "workflow/rules/deep.smk"
include: "workflow/rules/dynamics.smk"
include: "workflow/rules/controls.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/readings.smk"
include: "workflow/rules/frontier.smk"
include: "workflow/rules/setups.smk"
include: "workflow/rules/specifications.smk"
include: "workflow/rules/baselines.smk"
include: "workflow/rules/ranking.smk"
include: "workflow/rules/likelihood.smk"
include: "workflow/rules/memory.smk"
include: "workflow/rules/samples.smk"
include: "workflow/rules/mechanism.smk"
# What readers get of them.
include: "workflow/rules/report.smk"
include: "workflow/rules/reference.smk"


rule all:
    """The config's targets, and the report."""
    default_target: True
    input:
        "report.html",
        rules.write_report.input.results,


onstart:
    invocation.start()


onsuccess:
    invocation.finish("succeeded", log)


onerror:
    invocation.finish("failed", log)
