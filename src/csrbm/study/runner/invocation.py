"""One call of Snakemake: reading its config, and what happens before and after its jobs."""

import atexit
import json
import os
import re
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from csrbm.study.experiments import registry
from csrbm.study.runner import config_files, folder, server, slurm
from csrbm.study.runner.config import load_config
from csrbm.study.runner.plan import Plan
from csrbm.study.runner.progress import Progress
from csrbm.study.runner.provenance import Recorder
from csrbm.study.shared import prepare, records, source_code
from csrbm.study.shared.collect import read_csv
from csrbm.study.shared.schema import Section

# A cluster's node reads the config files again when its job starts, perhaps after an edit. So the
# submitter passes on its own config in this variable.
_SUBMITTED = "CSRBM_SUBMITTED"


@contextmanager
def _without_traceback() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        print(f"csrbm: {error}", file=sys.stderr)
        sys.exit(2)


def _was_given(*flags: str, letters: str = "") -> bool:
    """Whether the command line has one of these flags, or a short one, alone or as in -np."""
    for word in sys.argv[1:]:
        is_long = len(word) > 4 and any(flag.startswith(word.partition("=")[0]) for flag in flags)
        if is_long or (letters and re.match(f"-[npkFf]*[{letters}]", word)):
            return True
    return False


def checked_file(path: Path) -> str:
    """For the `configfile` directive, which would meet a bad file with a traceback."""
    with _without_traceback():
        config_files.read_file(path)
    return str(path)


class Invocation:
    def __init__(self, config: dict[str, Any], home: Path) -> None:
        self.submitted = json.loads(os.environ.get(_SUBMITTED, "{}"))
        with _without_traceback():
            if self.submitted:
                os.chdir(self.submitted["working_folder"])  # srun starts in the run's folder
                config = self.submitted["config"]
                source_code.penalty_digests.update(self.submitted["own_penalties"])
            else:
                config_files.restore_names(config, f"{home}/config.yaml", sys.argv[1:])
            self.plan = Plan(load_config(config), dict(self.submitted.get("digests", {})))
        self.root = Path("results", self.plan.config.run)
        self.latest = self.root.absolute() / "logs/latest_invocation.json"
        self.progress = Progress()
        logger.addHandler(self.progress)

    def enter_folder(self) -> Path:
        """Check the run's folder before Snakemake plans its jobs there, and change to it."""
        with _without_traceback():
            if not self.submitted:
                self._check_folder()
            elif records.read(self.latest) != records.digest(self.submitted):
                raise ValueError("A later run has changed the config since this job was submitted.")
            self.root.mkdir(parents=True, exist_ok=True)
        os.chdir(self.root)  # --directory would switch off the `workdir` directive
        return Path.cwd()

    def _check_folder(self) -> None:
        if _was_given("--touch", "--drop-metadata", letters="t"):
            raise ValueError("--touch and --drop-metadata would let old results pass for current.")
        folder.require_records(self.root)
        if self.plan.config.reuse:
            folder.start_from(self.root.with_name(self.plan.config.reuse), self.root)
        folder.restore_dates(self.root)

    def start(self) -> None:
        plan = self.plan
        with chdir(plan.working_folder), _without_traceback():
            atexit.register(folder.lock(self.root).release)
            self._check_data()
            self.set_aside = folder.set_aside(self.root, plan.config_digest())
        if _was_given("--forceall", "--forcerun", letters="FfR"):  # to compute, and not to copy
            shutil.rmtree("store", ignore_errors=True)
        config = plan.config.model_dump(mode="json")
        overruling = [flag for flag in ("--rerun-triggers", "--allowed-rules") if _was_given(flag)]
        self.recorder = Recorder(Path.cwd(), config, overruling)
        submitted = {"config": config, "digests": plan.digests, "own_penalties": plan.own_penalties}
        submitted["working_folder"] = str(plan.working_folder)
        os.environ[_SUBMITTED] = json.dumps(submitted)
        self.latest.parent.mkdir(exist_ok=True)
        records.write(self.latest, records.digest(submitted))
        modules = (word.partition(":")[0] for word in plan.digests if ":" in word)
        presenters = (f"experiments.{name}.present" for name in registry.EXPERIMENTS)
        server.preload(f"csrbm.study.{name}" for name in (*modules, *presenters))
        self.requeueing = slurm.requeue_preempted_jobs(Path.cwd())
        if not _was_given("--verbose", "--printshellcmds", "--quiet", letters="pq"):
            self.progress.show_bar(logger)

    def _check_data(self) -> None:
        """Some keys are wrong only for this data. Find out now, and not hours into the run."""
        config, summary_file = self.plan.config, self.root / "provenance/data.json"
        if "prepare_data" in self.progress.planned:
            row_shape = prepare.preview(config.data.model_dump())
        elif summary_file.exists():
            summary = records.read(summary_file)
            row_shape = tuple(summary["image_shape"] or [summary["n_features"]])
        else:
            return
        for _, section in config:
            if isinstance(section, Section):
                section.check_data(set(self.progress.planned), row_shape)

    def finish(self, outcome: str, snakemakes_logs: list[str]) -> None:
        self.recorder.finish(outcome)
        self.requeueing.stop()
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):  # see profiles/default/config.yaml
                thread.cancel()
        lines = []
        if gone := [name for name in self.set_aside if not Path(name).exists()]:
            lines.append(f"Moved {len(gone)} files of an earlier config to {self.root}/superseded")
        if outcome != "succeeded":
            lines += [f"Snakemake's log: {path}" for path in snakemakes_logs]
            with chdir(self.plan.working_folder):
                lines += [f"csrbm: {cause}" for cause in self.progress.causes(self.root)]
        elif not _was_given("--quiet", letters="q"):
            lines += self._results()
        if lines:
            # At exit, so that it comes after Snakemake's own last words.
            atexit.register(print, *lines, sep="\n", file=sys.stderr)

    def _results(self) -> list[str]:
        """Only of what this call brought up to date."""
        has_report = "write_report" in self.progress.planned
        made = self.plan.config.targets if has_report else self.progress.planned
        lines = [
            table.headline(read_csv(Path("tables", f"{table.name}.csv")))
            for name, target in registry.targets().items()
            for table in reversed(target.tables)  # so that the main table has the last word
            if name in made and table.headline
        ]
        return [
            *lines,
            f"Report: {self.root}/report.html" if has_report else f"Results: {self.root}",
        ]
