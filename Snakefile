# The reproduction of Zhou, Liu and Lyu 2018. `snakemake --list-target-rules` describes the targets.

from snakemake.utils import min_version

min_version("9.27")


# Loads and checks config.yaml, as `cfg`.
include: "workflow/rules/common.smk"


# Work in results/<run>/, so that Snakemake's records travel with that folder. Only a module has a
# name, and it stays in its host's folder.
if not __name__:

    workdir: invocation.enter_folder()


# The paper.
include: "workflow/rules/data.smk"
include: "workflow/rules/models.smk"
include: "workflow/rules/figure2.smk"
include: "workflow/rules/figure3.smk"
include: "workflow/rules/deep.smk"
include: "workflow/rules/claims.smk"
# Our own experiments.
include: "workflow/extras/controls.smk"
include: "workflow/extras/mechanism.smk"
include: "workflow/extras/specifications.smk"
include: "workflow/extras/budget.smk"
include: "workflow/extras/dynamics.smk"
include: "workflow/extras/likelihood.smk"
include: "workflow/extras/memory.smk"
include: "workflow/extras/samples.smk"
include: "workflow/extras/reference.smk"
# The page that shows them.
include: "workflow/rules/report.smk"


rule all:
    """The config's targets, and the report."""
    default_target: True
    input:
        "report.html",
        rules.write_report.input.results,


rule paper:
    """The paper's four results."""
    input:
        rules.fig2.output,
        rules.fig3.output,
        rules.table1.output,
        rules.table2.output,


onstart:
    invocation.start()


onsuccess:
    invocation.finish(True, log)


onerror:
    invocation.finish(False, log)
