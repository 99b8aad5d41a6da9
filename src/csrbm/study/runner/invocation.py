"""One call of Snakemake: reading its config, and what happens before and after its jobs."""

import atexit
import json
import os
import sys
import threading
from contextlib import chdir
from pathlib import Path
from typing import Any

import yaml
from snakemake.logging import logger
from snakemake.utils import update_config

from csrbm.study.runner import config_files, folder, server, slurm
from csrbm.study.runner.config import load_config
from csrbm.study.runner.plan import Plan
from csrbm.study.runner.progress import NO_CAUSE, Progress
from csrbm.study.runner.provenance import Recorder
from csrbm.study.runner.refusals import without_traceback
from csrbm.study.shared import records, source_code
from csrbm.study.shared.schema import Section

# A cluster's node reads the config files again when its job starts, perhaps after an edit. So the
# submitter passes on its own config in this variable.
_SUBMITTED = "CSRBM_SUBMITTED"


def checked_file(path: Path) -> str:
    """Check a file for the `configfile` directive, which would meet a bad one with a traceback."""
    with without_traceback():
        config_files.read_file(path)
    return str(path)


def _whole_config(config: dict[str, Any], home: Path, given: Any) -> dict[str, Any]:
    """Add the extras' defaults, which a module's host would not load, and mend what YAML loses."""
    extras = home / "workflow/extras/config.yaml"
    sources = [
        *map(config_files.read_file, [extras, home / "config.yaml", *given.configfiles]),
        *map(config_files.read_entry, given.config_args),
    ]
    whole = yaml.safe_load(extras.read_bytes())
    update_config(whole, config)
    config_files.restore_names(whole, sources)
    config_files.keep_latest_length(whole, sources)
    return whole


class Invocation:
    def __init__(self, workflow: Any, rules: Any, config: dict[str, Any], home: Path) -> None:
        self.output_settings = workflow.output_settings
        self.submitted = json.loads(os.environ.get(_SUBMITTED, "{}"))
        with without_traceback():
            if self.submitted:
                os.chdir(self.submitted["working_folder"])  # srun starts in the run's folder
                config = self.submitted["config"]
                source_code.penalty_digests.update(self.submitted["own_penalties"])
            else:
                config = _whole_config(config, home, workflow.config_settings)
            self.plan = Plan(load_config(config), rules, dict(self.submitted.get("digests", {})))
        self.root = Path("results", self.plan.config.run)
        self.latest = self.root.absolute() / "logs/latest_invocation.json"
        self.progress = Progress()
        logger.addHandler(self.progress)
        self._is_yet_to_start = False  # a module's host and a node's submitter keep the folder
        self._starting = threading.Lock()

    def enter_folder(self) -> Path:
        """Take the run's folder before Snakemake plans or deletes anything there, and enter it."""
        with without_traceback():
            if not self.submitted:
                self._take_folder()
            elif records.read(self.latest) != records.digest(self.submitted):
                raise ValueError("A later run has changed the config since this job was submitted.")
        os.chdir(self.root)  # --directory would switch off the `workdir` directive
        return Path.cwd()

    def _take_folder(self) -> None:
        folder.require_keys(self.root)
        if self.plan.config.reuse:
            folder.start_from(self.root.with_name(self.plan.config.reuse), self.root)
        self.root.mkdir(parents=True, exist_ok=True)
        if not (self.output_settings and self.output_settings.dryrun):
            atexit.register(folder.lock(self.root).close)
        self._is_yet_to_start = True

    def start(self) -> None:
        with self._starting:
            if self._is_yet_to_start:
                with without_traceback():
                    self._check_data()
                self._record_config()
                self._prepare_jobs()
                self._is_yet_to_start = False

    def _check_data(self) -> None:
        """Some keys are wrong only for this data. Find out now, and not hours into the run."""
        rules = set(self.progress.planned)
        for _, section in self.plan.config:
            if isinstance(section, Section):
                section.check_data(rules, self.plan.data_shape.of_a_row)

    def _record_config(self) -> None:
        """First remove the tables, figures and report that this config would not give."""
        self.removed: list[Path] = []
        for results in self.plan.graph.published():
            if results.have_another_key:
                self.removed += results.existing
        for path in self.removed:
            path.unlink()
        self.recorder = Recorder(Path.cwd(), self.plan.config.model_dump(mode="json"))

    def _prepare_jobs(self) -> None:
        plan, settings = self.plan, self.output_settings
        submitted = {
            "config": plan.config.model_dump(mode="json"),
            "digests": plan.digests,
            "own_penalties": plan.own_penalties,
            "working_folder": str(plan.working_folder),
        }
        os.environ[_SUBMITTED] = json.dumps(submitted)
        self.latest.parent.mkdir(exist_ok=True)
        records.write(self.latest, records.digest(submitted))
        modules = (word.partition(":")[0] for word in plan.digests if ":" in word)
        server.preload(f"csrbm.study.{name}" for name in modules)
        self.refusals = slurm.keep_refusals(Path.cwd() / "logs/slurm")
        self.requeueing = slurm.requeue_preempted_jobs(Path.cwd())
        if not (settings.verbose or settings.printshellcmds or settings.quiet):
            self.progress.show_bar(logger)

    def run_step(self, *arguments: Any) -> None:
        self.start()  # under --no-hooks, nothing else has called it
        self.plan.run_step(*arguments)

    def finish(self, has_succeeded: bool, snakemakes_logs: list[str]) -> None:
        self.requeueing.stop()
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):  # see profiles/default/config.yaml
                thread.cancel()
        lines = []
        if stems := sorted({path.stem for path in self.removed if not path.exists()}):
            lines.append(
                f"Removed the files of an earlier config: {', '.join(stems)}. Its command makes "
                "them again, from whichever of its models are left."
            )
        if has_succeeded:
            self.recorder.finish("succeeded")
            lines += self._where_to_look()
        elif self.progress.was_interrupted:
            self.recorder.finish("interrupted")
            lines.append("csrbm: interrupted. Run the same command to carry on.")
        else:
            self.recorder.finish("failed")
            lines += [f"Snakemake's log: {path}" for path in snakemakes_logs]
            lines += [f"csrbm: {cause}" for cause in self._causes()]
        if lines:
            # At exit, so that it comes after Snakemake's own last words.
            atexit.register(print, *lines, sep="\n", file=sys.stderr)

    def _where_to_look(self) -> list[str]:
        if self.output_settings.quiet:
            return []
        if "write_report" in self.progress.planned and Path("report.html").exists():
            return [f"Report: {self.root}/report.html"]
        return [f"Results: {self.root}"]

    def _causes(self) -> list[str]:
        with chdir(self.plan.working_folder):
            causes = self.progress.causes(self.root)
        if not self.refusals.exists():
            return causes
        words = " ".join(dict.fromkeys(self.refusals.read_text(errors="replace").splitlines()))
        known = [cause for cause in causes if not cause.endswith(NO_CAUSE)]
        return [*known, f"SLURM refused a job: {words}"]
