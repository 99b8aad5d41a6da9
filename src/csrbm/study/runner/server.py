"""Start each job's process, by forking a server that has already imported the steps.

Importing takes longer than most small jobs' work.
"""

import multiprocessing
import os
import sys
from collections.abc import Iterable

from snakemake.exceptions import WorkflowError

from csrbm.study.runner import job

# Forking is not safe in macOS's numerical libraries.
_START_METHOD = "forkserver" if sys.platform == "linux" else "spawn"
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def preload(modules: Iterable[str]) -> None:
    """A new process imports its parent's main script, so Snakemake's imports are among them."""
    modules = ["snakemake.cli", *modules, "csrbm.study.runner.warm_up"]
    multiprocessing.set_forkserver_preload(modules)


def run(call: job.Job) -> None:
    # Each job has one thread, and jobs run side by side, so results do not depend on --cores.
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, "1"))
    context = multiprocessing.get_context(_START_METHOD)
    ours, theirs = context.Pipe(duplex=False)
    with ours:
        with theirs:
            process = context.Process(target=job.main, args=(call, theirs))  # type: ignore[attr-defined]
            process.start()
        try:
            failure = ours.recv()
        except EOFError:
            failure = "The job was killed. Did memory run out?"
    process.join()
    if failure:
        raise WorkflowError(failure)
