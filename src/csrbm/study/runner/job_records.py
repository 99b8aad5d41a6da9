"""The record beside each job's log: the files that it read and wrote, and how long it took.

Clocks are read as they go, so that a kill loses only seconds.
"""

import resource
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from csrbm.study.shared import records

_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Clock:
    """Passes the seconds so far to `note`: at once, then regularly, and when it is stopped."""

    def __init__(self, note: Callable[[float], None], interval: float) -> None:
        self.note, self.started = note, time.monotonic()
        self.interval = max(interval, 0.1)
        self.stopped = threading.Event()
        note(0.0)
        self.thread = threading.Thread(target=self._tick, daemon=True)
        self.thread.start()

    def _tick(self) -> None:
        while not self.stopped.wait(self.interval):
            with suppress(OSError):  # a full disk is for the work itself to report
                self.note(time.monotonic() - self.started)

    def stop(self) -> None:
        self.stopped.set()
        self.thread.join()
        self.note(time.monotonic() - self.started)


def _describe(path: Path) -> records.Row:
    return {"sha256": records.sha256(path), "mtime_ns": path.stat().st_mtime_ns}


@contextmanager
def recorded(job: Any) -> Iterator[None]:
    """Earlier attempts count too, if they made the same call and did not finish."""
    # It is no output of the rule, since Snakemake deletes those when a job fails.
    path = job.beside_log(records.JOB_RECORD)
    stamp = records.digest([job.params, job.inputs])
    record = records.read(path) if path.exists() else {}
    if record.get("stamp") != stamp or record["finished"]:
        record = {"stamp": stamp, "finished": False, "attempts": []}
    record |= {"config_digest": job.params.get("config_digest"), "inputs": job.inputs}
    record["outputs"] = {}
    attempt: dict[str, float] = {}
    record["attempts"].append(attempt)

    def note(seconds: float) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_BYTES
        attempt.update(seconds=round(seconds, 2), peak_gigabytes=round(peak / 2**30, 3))
        records.write(path, record)

    clock = Clock(note, min(job.checkpoint_seconds, 5))
    try:
        yield
        record["outputs"] = {name: _describe(job.root / name) for name in job.outputs}
        record["finished"] = True
    finally:
        clock.stop()
