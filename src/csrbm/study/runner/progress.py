"""What a run shows: on a terminal one bar, and anywhere its outcome as the last lines."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from csrbm.study.runner.timing import Clock

_FORMAT = "{percentage:3.0f}% |{bar}| {elapsed} so far, about {remaining} left, {desc}"
_FAILURE_MARK = "The step failed"
_SECONDS_OF_ANY_JOB = 1


def cause_in(logs: Iterable[str]) -> str:
    """The error that ends a job's log: what follows its traceback's last indented line."""
    for log in filter(Path.is_file, map(Path, logs)):
        _, mark, traceback = log.read_text("utf-8", "replace").rpartition(_FAILURE_MARK)
        if mark:
            error = traceback.rpartition("\n    ")[2].partition("\n")[2].strip()
            return f"{error} (in {log})"
    return "it was killed, or could not start. Any message of its own stands above."


class Failures(logging.Handler):
    """The causes of the jobs that have failed, and have not since succeeded on a retry."""

    def __init__(self) -> None:
        super().__init__()
        self.causes: dict[int, str] = {}

    def emit(self, record: Any) -> None:
        event = getattr(record, "event", None)
        if event == LogEvent.JOB_ERROR:
            self.causes[record.jobid] = f"{record.rule_name} failed: {cause_in(record.log)}"
        elif event == LogEvent.JOB_FINISHED:
            self.causes.pop(record.job_id, None)


def _seconds(job: Any) -> float:
    estimate = job.rule.resources.get("expected_seconds")
    own = estimate.evaluate(job.wildcards, job.input).value if estimate.is_evaluable() else 0
    return _SECONDS_OF_ANY_JOB + own


class Bar(logging.Handler):
    """Takes the place of Snakemake's output on a terminal. Jobs count by their expected time."""

    def __init__(self, jobs: dict[int, Any], stream: Any) -> None:
        super().__init__()
        self.jobs = jobs
        self.running: dict[int, str] = {}
        self.finished: set[int] = set()
        self.has_failure = False
        self.bar = tqdm(
            file=stream, bar_format=_FORMAT, smoothing=0, dynamic_ncols=True, delay=1e-9
        )
        self._weigh()
        self.clock = Clock(lambda _: self.bar.refresh(), 1)

    def _weigh(self) -> None:
        self.weights = {number: _seconds(job) for number, job in self.jobs.items()}
        self.bar.total = sum(self.weights.values())

    def emit(self, record: Any) -> None:
        event = getattr(record, "event", None)
        if event == LogEvent.JOB_INFO:
            self.running[record.jobid] = record.rule_name
        elif event == LogEvent.JOB_ERROR:
            self.running.pop(record.jobid, None)
            self.has_failure = True
        elif event == LogEvent.JOB_FINISHED:
            self.finished.add(record.job_id)
            if self.running.pop(record.job_id, None) == "prepare_data":  # its size is now known
                self._weigh()
        elif record.levelno >= logging.WARNING and not self.has_failure:
            self.bar.write(record.getMessage(), self.bar.fp)
        stages = ", ".join(sorted(set(self.running.values()))).replace("_", " ")
        count = f"{len(self.finished)}/{len(self.jobs)} jobs"
        self.bar.n = sum(weight for job, weight in self.weights.items() if job in self.finished)
        self.bar.desc = f"{count}: {stages}" if stages else count

    def close(self) -> None:
        self.clock.stop()
        self.bar.close()
        super().close()


def show(workflow: Any, logger: logging.Logger) -> Failures:
    """Snakemake's log file keeps its full output. So does the terminal, if the user asks."""
    settings, dag = workflow.output_settings, workflow.dag
    is_chosen = settings.verbose or settings.printshellcmds or settings.quiet
    for handler in list(logger.handlers):
        stream: Any = getattr(handler, "stream", None)
        if handler.name == "DefaultStreamHandler" and stream.isatty() and not is_chosen:
            logger.removeHandler(handler)
            logger.addHandler(Bar({dag.jobid(job): job for job in dag.needrun_jobs()}, stream))
    failures = Failures()
    logger.addHandler(failures)
    return failures
