"""The SLURM plugin leaves a pre-empted job to SLURM, and waits for ever if SLURM cancels it."""

import subprocess
import time
from pathlib import Path

from csrbm.study.runner.job_records import Clock


def requeue_preempted_jobs(root: Path) -> Clock:
    """Until the clock is stopped. The plugin names each unfinished job's log after the job's id."""
    started = time.time()

    def requeue(_: float) -> None:
        logs = root.glob(".snakemake/slurm_logs/**/*.log")
        if ours := {log.stem for log in logs if log.stat().st_mtime > started}:
            query = ["squeue", "--me", "--noheader", "--states=PREEMPTED", "--format=%i"]
            preempted = subprocess.run(query, capture_output=True, text=True).stdout.split()
            for job in ours.intersection(preempted):
                subprocess.run(["scontrol", "requeue", job])

    return Clock(requeue, interval=30)
