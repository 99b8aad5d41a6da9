"""What a run shows: on a terminal one bar, and anywhere the causes of its failures."""

import logging
import sys
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from csrbm.study.runner.job import FAILURE_MARK
from csrbm.study.runner.timing import Clock

_FORMAT = "{percentage:3.0f}% |{bar}| {elapsed} so far, about {remaining} left, {n}/{total} jobs"
# How Snakemake announces Ctrl-C and SIGTERM.
_INTERRUPTIONS = "Terminating processes on user request", "Will exit after finishing"
NO_CAUSE = "it was killed, or could not start."
_NO_ARCHIVE = (
    "csrbm: --archive packs only the run's folder, which holds none of the workflow. For the code, "
    "use `git archive`. The run's provenance/ has its config and its commit."
)


def _cause_in(log: Path) -> str | None:
    """Find the error that ends a job's log: what follows its traceback's last indented line."""
    if not log.is_file():
        return None
    _, mark, traceback = log.read_text("utf-8", "replace").rpartition(FAILURE_MARK)
    error = traceback.rpartition("\n    ")[2].partition("\n")[2].strip()
    return f"{error} (in {log})" if mark else None


class Progress(logging.Handler):
    """Follows the events in Snakemake's log."""

    def __init__(self) -> None:
        super().__init__()
        self.planned: dict[str, int] = {}  # how many jobs of each rule will run, and the "total"
        self.running: dict[int, str] = {}
        self.failed: dict[int, Any] = {}  # and have not since succeeded on a retry
        self.was_interrupted = False
        self.bar: Any = None

    def emit(self, record: Any) -> None:
        event = getattr(record, "event", None)
        if event == LogEvent.RUN_INFO:
            self.planned = record.stats
        elif event == LogEvent.JOB_INFO:
            self.running[record.jobid] = record.rule_name
        elif event == LogEvent.JOB_ERROR:
            self.running.pop(record.jobid, None)
            self.failed[record.jobid] = record
        elif event == LogEvent.JOB_FINISHED:
            self.running.pop(record.job_id, None)
            self.failed.pop(record.job_id, None)
        elif str(record.msg).startswith(_INTERRUPTIONS):
            self.was_interrupted = True
        elif str(record.msg).startswith("Archiving snakefiles"):
            sys.exit(_NO_ARCHIVE)  # Snakemake then removes the archive that it has begun
        if self.bar is not None:
            stages = ", ".join(sorted(set(self.running.values()))).replace("_", " ")
            self.bar.desc = stages and f": {stages}"
            self.bar.n += event == LogEvent.JOB_FINISHED
            if record.levelno >= logging.WARNING and not self.failed:
                self.bar.write(record.getMessage(), self.bar.fp)

    def causes(self, root: Path) -> list[str]:
        """A job that fails takes the rest of its group with it, so those have no cause to give."""
        causes = [
            f"{job.rule_name} failed: {cause}"
            for job in self.failed.values()
            for log in job.log
            if (cause := _cause_in(root / log))
        ]
        rules = sorted({job.rule_name for job in self.failed.values()})
        return causes or [f"{rule} failed: {NO_CAUSE}" for rule in rules]

    def show_bar(self, logger: logging.Logger) -> None:
        """Replace Snakemake's output, if that goes to a terminal. Its log file keeps it all."""
        for handler in logger.handlers:
            if isinstance(handler, logging.StreamHandler) and handler.stream.isatty():
                handler.addFilter(lambda _: False)
                total, bar_format = self.planned["total"], _FORMAT + "{desc}"
                self.bar = tqdm(total=total, bar_format=bar_format, smoothing=0, dynamic_ncols=True)
                self.clock = Clock(lambda _: self.bar.refresh(), interval=1)

    def close(self) -> None:
        if self.bar is not None:
            self.clock.stop()
            self.bar.close()
        super().close()
