"""Which of a run's files are current, going by the receipts in its folder and by nothing else.

Snakemake goes by dates and by its records under .snakemake/. Neither survives a copy, and a job
with no record passes for current. It has no setting for this, so `take_over` replaces that part.
"""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.dag import DAG
from snakemake.exceptions import RuleException, WorkflowError
from snakemake.jobs import Job

from csrbm.study.runner import provenance, timing
from csrbm.study.runner.receipts import Folder, Receipt
from csrbm.study.shared import records

_NOT_RESULTS = {"superseded", "logs", "store", ".incoming"}


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, default=str).encode()).hexdigest()[:32]


class Currency:
    """The verdict on each job: it is current, it can be copied from elsewhere, or it must run."""

    def __init__(self, dag: Any, root: Path, reused: Path | None) -> None:
        self.dag, self.own, self.superseded = dag, Folder(root), Folder(root / "superseded")
        self.elsewhere = [self.superseded, *([Folder(reused)] if reused else [])]
        self.packages = _digest(provenance.package_versions())
        self.makers: dict[str, Any] = {str(file): job for job in dag.jobs for file in job.output}
        self.receipted = {
            f"{root}/{name}" for receipt in self.own.receipts.values() for name in receipt.outputs
        }
        self.forced = {
            job
            for job in dag.jobs
            if job.rule in dag.forcerules or not dag.forcefiles.isdisjoint(job.output)
        }
        # Where each job's current files are, if anywhere, and by path the digests of those files.
        self.homes: dict[Any, tuple[Folder, Receipt] | None] = {}
        self.digests: dict[str, str] = {}

    def _inside(self, path: str) -> str:
        return path.removeprefix(f"{self.own.root}/")

    def _stamp(self, job: Any) -> str:
        """It holds no place, so that it is the same under another run's name."""
        inputs = [self.digests.get(file) or records.sha256(Path(file)) for file in job.input]
        recipe = json.dumps([job.rule.shellcmd, list(job.params.items())], default=str)
        return _digest([recipe.replace(f"{self.own.root}/", ""), inputs])

    def _remember(self, receipt: Receipt) -> None:
        self.digests |= {f"{self.own.root}/{name}": sha for name, sha in receipt.outputs.items()}

    async def _maker(self, file: str) -> Any:
        """The job that would make this file under the present config, even if none asks for it."""
        if file not in self.makers:
            try:
                jobs = await self.dag.file2jobs(file)
            except (RuleException, WorkflowError):
                jobs = []
            self.makers[file] = next((job for job in jobs if file in job.output), None)
        return self.makers[file]

    async def home(self, job: Any) -> Folder | None:
        if job not in self.homes:
            self.homes[job] = await self._find(job)
        return found[0] if (found := self.homes[job]) else None

    async def _find(self, job: Any) -> tuple[Folder, Receipt] | None:
        if job in self.forced:
            return None
        for file in map(str, job.input):
            maker = await self._maker(file)
            if not (await self.home(maker) if maker else file not in self.receipted):
                return None
        try:
            name, stamp = min(map(self._inside, job.output)), self._stamp(job)
        except (RuleException, WorkflowError, FileNotFoundError):  # as for a dropped method
            return None
        for folder in (self.own, *self.elsewhere):
            receipt = folder.receipt_for(name, stamp)
            if receipt and (folder is self.own or self._can_copy(folder, receipt)):
                self._remember(receipt)
                return folder, receipt
        return None

    def _can_copy(self, folder: Folder, receipt: Receipt) -> bool:
        return receipt.packages == self.packages and folder.holds_all(receipt)

    @property
    def to_copy(self) -> dict[Any, tuple[Folder, Receipt]]:
        found = {job: self.homes.get(job) for job in self.dag.jobs}
        return {job: home for job, home in found.items() if home and home[0] is not self.own}

    async def outdated(self) -> set[str]:
        """The files in the folder that the present config would not give. Users' own are none."""
        tops = [path for path in self.own.root.iterdir() if path.name not in _NOT_RESULTS]
        files = filter(Path.is_file, [*tops, *(path for top in tops for path in top.glob("**/*"))])
        found = set()
        for file in map(str, files):
            maker = await self._maker(file)
            if await self.home(maker) is not self.own if maker else file in self.receipted:
                found.add(file)
        return found

    def settle(self, unwanted: set[str]) -> Counter[str]:
        """Move these files out, and copy in what other folders hold. Counts the jobs by folder."""
        copied, waiting = self.to_copy, self.own.root / ".incoming"
        # What comes back from superseded/ waits aside, since what goes there may take its place.
        shutil.rmtree(waiting, ignore_errors=True)
        incoming = Folder(waiting)
        incoming.save()
        for folder, receipt in copied.values():
            if folder is not self.superseded:
                folder.copy_job(receipt, incoming)
        if restored := [r.name for folder, r in copied.values() if folder is self.superseded]:
            self.superseded.move(restored, incoming)
        if unwanted:
            self.own.move(map(self._inside, unwanted), self.superseded)
        incoming.move(list(incoming.receipts), self.own)
        shutil.rmtree(waiting)
        for job in copied:  # or a killed attempt's mark would call the copy incomplete
            self.dag.workflow.persistence.cleanup(job)
        self.dag.workflow.scheduler.finished_jobs += len(copied)
        return Counter(str(folder.root) for folder, _ in copied.values())

    def write_receipts(self) -> None:
        """From now on, as each job succeeds."""
        finish = self.dag.finish

        async def finish_with_receipt(finished: Any, **options: Any) -> Any:
            for job in finished if finished.is_group() else [finished]:
                if job.output and all(Path(file).exists() for file in (*job.input, *job.output)):
                    self._write_receipt(job)
            return await finish(finished, **options)

        self.dag.finish = finish_with_receipt

    def _write_receipt(self, job: Any) -> None:
        outputs = {self._inside(file): records.sha256(Path(file)) for file in job.output}
        logs = [str(path) for log in job.log for path in (log, timing.record_of(Path(log)))]
        receipt = Receipt(self._stamp(job), self.packages, outputs, list(map(self._inside, logs)))
        self.own.add(receipt)
        self._remember(receipt)


def take_over(new_currency: Callable[[Any], Currency]) -> None:
    """Have Snakemake run the jobs that are not current. It still sees to missing files itself."""
    update_needrun = DAG.update_needrun

    async def no_date(job: Any) -> None:
        return None

    async def update_by_receipts(dag: Any, **options: Any) -> None:
        currency = new_currency(dag)
        for job in dag.jobs:
            is_stale = job.output and not await currency.home(job)
            if is_stale and any(Path(file).exists() for file in job.output):
                dag.reason(job).params_changed = "no receipt fits its settings, code and input"
        dag._finished.update(currency.to_copy)
        dag.workflow.dag_settings.rerun_triggers = frozenset()
        await update_needrun(dag)
        # Its advice about those records, and how to overrule them, no longer applies.
        dag.workflow.log_provenance_info = dag.workflow.log_missing_metadata_info = lambda: None

    Job.output_mintime = property(no_date)
    DAG.update_needrun = update_by_receipts
