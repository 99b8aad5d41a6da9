"""One call of Snakemake: reading its config, and what happens before and after its jobs."""

import atexit
import hashlib
import json
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from snakemake.exceptions import WorkflowError
from snakemake.logging import logger

from csrbm.atomic import write_text
from csrbm.study.experiments import registry
from csrbm.study.runner import config_files, currency, progress, server, slurm, timing
from csrbm.study.runner.config import load_config
from csrbm.study.runner.plan import Plan
from csrbm.study.runner.provenance import Recorder
from csrbm.study.shared import prepare, records, source_code
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.schema import Section

# The one key of the config file that a submitter writes for the cluster's nodes.
FROZEN = "frozen_by_submitter"


def _jobs_behind(dag: Any, rule: str) -> set[Any]:
    """The rule's jobs and all that they need, whether finished or not."""
    found, waiting = set(), {job for job in dag.jobs if job.name == rule}
    while waiting:
        found.add(job := waiting.pop())
        waiting |= dag.dependencies[job].keys() - found
    return found


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        print(f"csrbm: {error}", file=sys.stderr)
        sys.exit(2)


def checked_file(path: str) -> str:
    """For the `configfile` directive, which would meet a bad file with a traceback."""
    with _without_traceback():
        config_files.read_file(path)
    return path


class Invocation:
    def __init__(self, workflow: Any, config: dict[str, Any], home: Path) -> None:
        self.workflow, self.home = workflow, home
        frozen = config.get(FROZEN)
        with _without_traceback():
            if frozen:
                source_code.rule_digests.update(frozen["rules"])
            else:
                config_files.restore_names(config, self._config_sources())
            checked = load_config(frozen["config"] if frozen else config)
        self.plan = Plan(checked, frozen["digests"] if frozen else {})
        self.root = Path(self.plan.root)
        self.lock = FileLock(self.root / ".lock", timeout=0, thread_local=False)
        if workflow.is_main_process:
            currency.take_over(self._new_currency)

    def _new_currency(self, dag: Any) -> currency.Currency:
        name = self.plan.config.reuse
        reused = self.root.with_name(name) if name else None
        self.currency = currency.Currency(dag, self.root, reused)
        # Once a run has begun, it does not need the other to stay.
        if reused and not (self.currency.elsewhere[-1].receipts or self.currency.own.receipts):
            raise WorkflowError(f"reuse: {reused} holds no run's receipts")
        return self.currency

    def _config_sources(self) -> list[Any]:
        given = self.workflow.config_settings
        files = [self.home / "config.yaml", *given.configfiles]
        entries = map(config_files.read_entry, given.config_args or [])
        return [*map(config_files.read_file, files), *entries]

    def start(self) -> None:
        try:
            self.lock.acquire()
        except Timeout:
            sys.exit(f"Another run is writing to {self.root}. Wait for it, or set another `run`.")
        atexit.register(self.lock.release)
        dag, config = self.workflow.dag, self.plan.config.model_dump(mode="json")
        waiting = list(dag.needrun_jobs())
        with _without_traceback():
            self._check_data({job.name for job in (*waiting, *self.currency.to_copy)})
        steps = {job.params.get("step") for job in waiting if job.is_local} - {None}
        self.plan.launcher = server.start(sorted(steps)) or self.plan.launcher
        reported = _jobs_behind(dag, "write_report")
        with _without_traceback():
            copied = self._settle_folder(self._dropped_results() if reported else set())
        self.currency.write_receipts()
        asked = self.workflow.dag_settings
        if asked.forceall or asked.forcerun or asked.forcetargets:  # to compute, and not to copy
            shutil.rmtree(self.plan.store, ignore_errors=True)
        self.recorder = Recorder(self.plan.root, config, copied)
        (self.root / "logs").mkdir(exist_ok=True)
        self._freeze(config)
        self._drop_local_rate_limit()
        slurm.retry_preempted_jobs()
        if reported:
            self._list_costly_jobs(reported)
        self.failures = progress.show(self.workflow, logger)

    def _settle_folder(self, dropped: set[str]) -> dict[str, int]:
        """Before the new config is saved, so that nothing in the folder ever contradicts it."""
        outdated = self.workflow.async_run(self.currency.outdated())
        self.set_aside = set() if self.workflow.touch else dropped | outdated
        self.copied = self.currency.settle(self.set_aside)
        for line in self._moves(self.set_aside):
            logger.warning(line)
        return self.copied

    def _moves(self, set_aside: set[str]) -> list[str]:
        lines = [f"Took the results of {n:,} jobs from {place}" for place, n in self.copied.items()]
        if set_aside:
            first = min(set_aside, key=lambda file: (not file.endswith("report.html"), file))
            others = f" and {len(set_aside) - 1:,} more files" if len(set_aside) > 1 else ""
            lines.append(
                f"Outdated, and moved to {self.currency.superseded.root}: "
                f"{Path(first).relative_to(self.root)}{others}"
            )
        return lines

    def _check_data(self, rules: set[str]) -> None:
        """Some keys are wrong only for this data. Find out now, and not hours into the run."""
        config = self.plan.config
        if "prepare_data" in rules:
            row_shape = prepare.preview(config.data.model_dump())
        elif Path(self.plan.summary).exists():
            summary = records.read(Path(self.plan.summary))
            row_shape = tuple(summary["image_shape"] or [summary["n_features"]])
        else:
            return
        for _, section in config:
            if isinstance(section, Section):
                section.check_data(rules, row_shape)

    def finish(self, outcome: str, snakemakes_logs: list[str]) -> None:
        self.recorder.finish(outcome)
        lines = self._moves({file for file in self.set_aside if not Path(file).exists()})
        if outcome != "succeeded":
            lines += self._causes(snakemakes_logs)
        elif not self.workflow.output_settings.quiet:
            lines += self._results()
        if lines:
            # At exit, so that it comes after Snakemake's own last words.
            atexit.register(print, *lines, sep="\n", file=sys.stderr)

    def _causes(self, snakemakes_logs: list[str]) -> list[str]:
        logs = [f"Snakemake's log: {path}" for path in snakemakes_logs]
        return [*logs, *(f"csrbm: {cause}" for cause in self.failures.causes.values())]

    def _results(self) -> list[str]:
        """Only of what this call asked for, and so brought up to date."""
        made = {Path(name) for job in self.workflow.dag.jobs for name in job.output}
        lines = [
            table.headline(read_csv(path))
            for table in registry.tables().values()
            if table.headline and (path := self.root / "tables" / f"{table.name}.csv") in made
        ]
        page = self.root / "report.html"
        return [*lines, f"Report: {page}" if page in made else f"Results: {self.root}"]

    def _drop_local_rate_limit(self) -> None:
        """Under one, each finished job leaves a timer that wakes the scheduler every second.

        After a few hundred jobs they cost much of a core. The default limit only spares a cluster.
        """
        limiter = self.workflow.scheduler.job_rate_limiter
        if self.workflow.local_exec and limiter and limiter.max_jobs / limiter.timespan >= 100:
            self.workflow.scheduler.job_rate_limiter = None

    def _freeze(self, config: dict[str, Any]) -> None:
        """A node reads the config files again when its job starts, perhaps after an edit."""
        frozen = {"config": config, "digests": self.plan.digests, "rules": self.plan.own_rules()}
        text = json.dumps({FROZEN: frozen})
        path = self.root / "logs" / f"config.{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"
        # A job that a killed run left in the queue then stops before it can overwrite anything.
        for earlier in set(path.parent.glob("config.*.json")) - {path}:
            earlier.unlink()
        write_text(path, text)
        self.workflow.config_settings.configfiles = [path.absolute()]

    def _list_costly_jobs(self, jobs: set[Any]) -> None:
        """The report counts these, and not whatever an earlier config left behind."""
        logs: dict[str, list[str]] = {}
        for job in jobs:
            if "runtime" in job.rule.resources and job.log:
                logs.setdefault(job.name, []).append(str(timing.record_of(Path(job.log[0]))))
        records.write(self.root / "logs" / "jobs.json", logs)

    def _dropped_results(self) -> set[str]:
        """The tables and figures that the report no longer shows. Users' own files are none."""
        shown = {name for job in self.workflow.dag.jobs for name in (*job.input, *job.output)}
        folders = "tables", "figures", "timings"
        files = {str(path) for folder in folders for path in self.root.glob(f"{folder}/*")}
        return (files - shown) & self.currency.receipted
