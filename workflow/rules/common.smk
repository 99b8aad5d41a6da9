# The config, and the functions that rules share. All paths start from the run's folder.

import gc
import os
import sys
from pathlib import Path

# The folder of the root Snakefile, also when workflow/Snakefile is the entry.
HOME = Path(str(workflow.current_basedir)).parents[1]

# In a checkout, run the checkout's own code, whichever csrbm is installed.
SOURCES = HOME / "src"
if (SOURCES / "csrbm").is_dir():
    sys.path.insert(0, str(SOURCES))
    search_path = filter(None, [str(SOURCES), os.environ.get("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join(search_path))

# Collecting garbage among the imports' objects would add a quarter to Snakemake's start.
gc.disable()
from csrbm.study.runner import retired
from csrbm.study.runner.invocation import Invocation, checked_file
from csrbm.study.runner.refusals import without_traceback
from csrbm.study.shared import work
from csrbm.study.shared.methods import PAPER_METHODS, SPARSE_BASELINES
from csrbm.study.shared.work import Work

gc.freeze()
gc.enable()


configfile: checked_file(HOME / "config.yaml")


invocation = Invocation(workflow, rules, config, HOME)
plan = invocation.plan
cfg = plan.config
# A rule's `key` reruns it after any change upstream. Its `step` is a function under csrbm.study,
# which `run_step` calls with the rule's other input, its output and its params.
key, step, run_step = plan.graph.key, plan.step, invocation.run_step
TRAINING, SVM = cfg.training.spec, cfg.svm.model_dump()


wildcard_constraints:
    method=r"[^/]+",
    units=r"\d+",
    seed=r"\d+",


def row_columns(wildcards):
    """Return the columns that say which job a row of results came from."""
    columns = dict(wildcards.items())
    if "units" in columns:
        columns["hidden_units"] = int(columns.pop("units"))
    if "seed" in columns:
        columns["seed"] = int(columns["seed"])
    return columns


def config_sections(*names):
    return {name: plan.settings[name] for name in names}


def method_settings(wildcards):
    return cfg.methods[wildcards.method].spec


def if_tuned(path):
    """Return an input that only a method with a value to choose has."""
    return lambda w: path.format(**w) if cfg.methods[w.method].tune else []


def tuned(methods):
    return [name for name in methods if cfg.methods[name].tune]


def replicates(folder, methods, sizes):
    """List a folder's files for these methods and sizes, and for each size's own seeds."""
    return [
        f"{folder}/{method}/h{units}/seed{seed}.json"
        for method in dict.fromkeys(methods)
        for units in sorted(sizes)
        for seed in cfg.seeds_at(units)
    ]


def csv_md_tex(stem):
    csv = report(f"{stem}.csv", category="Tables", labels={"table": Path(stem).name})
    return [csv, f"{stem}.md", f"{stem}.tex"]


def png_and_pdf(stem):
    png = report(f"{stem}.png", category="Figures", labels={"figure": Path(stem).name})
    return [png, f"{stem}.pdf"]


def refuse_target(wildcards):
    with without_traceback():
        retired.refuse_target(wildcards.name)
