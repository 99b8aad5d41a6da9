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
from csrbm.study.runner.invocation import FROZEN, Invocation, checked_file

gc.freeze()
gc.enable()

# A cluster's node gets the submitter's resolved config, and reads no other.
if FROZEN not in config:

    configfile: checked_file(f"{HOME}/config.yaml")


invocation = Invocation(workflow, config, HOME)
plan = invocation.plan
cfg = plan.config
RUN = plan.root


wildcard_constraints:
    # The prefix of a trial's files: nothing for `tuned`.
    trial="(matched_)?",
    method=r"[^/]+",
    units=r"\d+",
    seed=r"\d+",


onstart:
    invocation.start()


onsuccess:
    invocation.finish("succeeded", log)


onerror:
    invocation.finish("failed", log)
