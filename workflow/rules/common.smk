# The config, and the functions that rules share. All paths start from the run's folder.
# The wildcard `prefix` tells the two trials apart: it is "matched_", or empty for the tuned trial.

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
from csrbm.study.runner.invocation import Invocation, checked_file
from csrbm.study.shared.methods import PAPER_METHODS, SPARSE_BASELINES
from csrbm.study.shared.trials import MATCHED, TUNED
from csrbm.study.shared.work import Work

gc.freeze()
gc.enable()


configfile: checked_file(HOME / "config.yaml")


invocation = Invocation(config, HOME)
plan = invocation.plan
cfg, trials, step, run_step = plan.config, plan.trials, plan.step, plan.run_step
SVM = cfg.svm.model_dump()


wildcard_constraints:
    prefix="(matched_)?",
    method=r"[^/]+",
    units=r"\d+",
    seed=r"\d+",


def row_key(wildcards):
    """The columns that say which job a row of results came from."""
    key = {name: value for name, value in wildcards.items() if name != "prefix"}
    if "units" in key:
        key["hidden_units"] = key.pop("units")
    numbers = "hidden_units", "seed", "fold"
    return {name: int(value) if name in numbers else value for name, value in key.items()}


def method_settings(wildcards):
    return cfg.methods[wildcards.method].spec


def trial_training(wildcards):
    return trials[wildcards.prefix].training


def budget_if_matched(wildcards):
    return "matched_budget.json" if wildcards.prefix == MATCHED else []


def if_searched(path):
    """An input that only a method with a value to choose has."""
    return lambda w: path.format(**w) if cfg.methods[w.method].tune else []


def with_lambda(methods):
    return [name for name in methods if cfg.methods[name].tune]


def replicates(folder, methods, sizes):
    """A folder's files for these methods and sizes, and for each size's own seeds."""
    return [
        f"{folder}/{method}/h{units}/seed{seed}.json"
        for method in methods
        for units in sorted(sizes)
        for seed in cfg.seeds_at(units)
    ]


def tables(*names):
    files = [report(f"tables/{n}.csv", category="Tables", labels={"table": n}) for n in names]
    return files + expand("tables/{name}.{end}", name=names, end=["md", "tex"])


def figures(*names):
    files = [report(f"figures/{n}.png", category="Figures", labels={"figure": n}) for n in names]
    return files + expand("figures/{name}.pdf", name=names)


def presented_by(experiment):
    """The params of a rule whose tables and figures come from study/experiments/<name>/present.py."""
    code = step("report.files:present", f"experiments.{experiment}.present")
    return dict(step=code, experiment=experiment, config_digest=plan.config_digest)
