"""How long each job took, in a record beside its log.

Snakemake's `benchmark` would lose a failed attempt, and count the memory of all the jobs that run
side by side. Clocks are read as they go, so that a kill loses only seconds.
"""

import resource
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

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


@contextmanager
def recorded(log: Path, key: str, interval: float) -> Iterator[None]:
    """Earlier attempts count too, if they had the same key and did not finish."""
    path = log.with_suffix(records.TIMING)
    record = records.read_if_whole(path) or {}
    if record.get("key") != key or record["finished"]:
        record = {"key": key, "finished": False, "attempts": []}
    attempt: dict[str, float] = {}
    record["attempts"].append(attempt)

    def note(seconds: float) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _RSS_BYTES
        attempt.update(seconds=round(seconds, 2), peak_gigabytes=round(peak / 2**30, 3))
        records.write(path, record)

    clock = Clock(note, interval)
    try:
        yield
        record["finished"] = True
    finally:
        clock.stop()
