import os
import sys
from pathlib import Path
from typing import get_args

from filelock import FileLock, Timeout

HOME = Path(workflow.basedir)

# In a checkout, run the checkout's own code, whichever csrbm is installed.
if (HOME / "src" / "csrbm").is_dir():
    sys.path.insert(0, str(HOME / "src"))
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(HOME / "src"), os.environ.get("PYTHONPATH")])
    )

from csrbm.study import artefacts
from csrbm.study import resources as estimates
from csrbm.study.config import ConfigError, Target, load_config
from csrbm.study.dependencies import source_files
from csrbm.study.plan import Plan, as_json
from csrbm.study.provenance import Recorder
from csrbm.study.resources import Work

try:
    cfg = load_config(config)
except ConfigError as error:
    print(error, file=sys.stderr)
    sys.exit(2)

plan = Plan(cfg)
RUN = plan.root
DATA, SUMMARY = f"{RUN}/data.npz", f"{RUN}/provenance/data.json"
# Commands name these, and do not hold their values: a change to one must rerun nothing.
PYTHON = sys.executable
CHECKPOINT_SECONDS = cfg.checkpoint_seconds
REFERENCE = os.path.relpath(HOME / "results/reference")
NOT_RESULTS = {"checkpoint_seconds": True, "data": {"dir", "mirrors"}}
recorder = Recorder(RUN)
run_lock = FileLock(f"{RUN}/.lock", timeout=0, thread_local=False)


wildcard_constraints:
    method=r"[^/]+",
    model=r"[^/]+",
    recipe=r"[^/]+",
    units=r"\d+",
    seed=r"\d+",


onstart:
    try:
        run_lock.acquire()
    except Timeout:
        sys.exit(f"Another run is writing to {RUN}. Wait for it, or set another `run`.")
    recorder.start(cfg.model_dump(mode="json"))


onsuccess:
    recorder.finish()


def sources_in(root, names):
    return [os.path.normpath(f"{root}/tables/{name}") for name in names]


def step(name, inputs="", outputs="", checkpoints=False):
    """The command that calls a function of csrbm.study with the rule's settings and files."""
    words = [
        f"{{PYTHON:q}} -m csrbm.study.job {name} --settings {{params.settings:q}} --log {{log:q}}"
    ]
    words += [f"--{file} {{input.{file}:q}}" for file in inputs.split()]
    words += [f"--{file} {{output.{file}:q}}" for file in outputs.split()]
    if checkpoints:
        words += ["--checkpoint-seconds {CHECKPOINT_SECONDS}"]
    return " ".join(words)


# Naming `input` makes Snakemake wait for the data's size before it asks.
def memory_for(work):
    return lambda wildcards, input, attempt: estimates.mem_mb(
        work(wildcards), Path(SUMMARY), attempt
    )


def time_for(work):
    return lambda wildcards, input, attempt: estimates.runtime(
        work(wildcards), Path(SUMMARY), attempt
    )
