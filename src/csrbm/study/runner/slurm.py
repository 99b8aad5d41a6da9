"""Two things that Snakemake's SLURM plugin leaves undone."""

import os
import shlex
import shutil
import subprocess
import time
from pathlib import Path

from csrbm.study.runner.timing import Clock

_WRAPPER = """#!/bin/sh
{{ message=$({sbatch} "$@" 2>&1 >&3); status=$?; }} 3>&1
[ $status = 0 ] || printf '%s\\n' "$message" >> {refusals}
printf '%s' "$message" >&2
exit $status
"""


def keep_refusals(folder: Path) -> Path:
    """Have sbatch add its errors to the returned file. Snakemake drops them for a group of jobs."""
    refusals, wrapper = folder / "refusals.txt", folder / "sbatch"
    refusals.unlink(missing_ok=True)
    if sbatch := shutil.which("sbatch"):
        folder.mkdir(parents=True, exist_ok=True)
        paths = {"sbatch": shlex.quote(sbatch), "refusals": shlex.quote(str(refusals))}
        wrapper.write_text(_WRAPPER.format(**paths))
        wrapper.chmod(0o755)
        os.environ["PATH"] = os.pathsep.join([str(folder), os.environ["PATH"]])
    return refusals


def requeue_preempted_jobs(root: Path) -> Clock:
    """Put cancelled jobs back in the queue, until the returned clock is stopped.

    Under PreemptMode=CANCEL, SLURM does not requeue a job even if it may, and the plugin waits for
    it for ever. The plugin names each unfinished job's log after the job's id.
    """
    started = time.time()

    def requeue(_: float) -> None:
        logs = root.glob(".snakemake/slurm_logs/**/*.log")
        if ours := {log.stem for log in logs if log.stat().st_mtime > started}:
            query = ["squeue", "--me", "--noheader", "--states=PREEMPTED", "--format=%i"]
            preempted = subprocess.run(query, capture_output=True, text=True).stdout.split()
            for job in ours.intersection(preempted):
                subprocess.run(["scontrol", "requeue", job])

    return Clock(requeue, interval=30)
