"""One job: a call of a step, in a process of its own.

A step is a plain function, named as `module:function` under csrbm.study. It gets the rule's input,
output and params under their names, or all the files as `inputs` and `outputs`. It may also ask
for `checkpoints`, the `store`, the data's `location` and the whole `config`.
"""

import logging
import multiprocessing
import os
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, get_type_hints

from filelock import FileLock

from csrbm.study.runner import dependencies, job_records
from csrbm.study.shared.records import Spec
from csrbm.study.shared.source_code import source_digest

FAILURE_MARK = "The step failed"
_CHANGED = "the code of {} has changed since this run began. Start it again."
_log = logging.getLogger("csrbm")


@dataclass
class Job:
    inputs: list[str]
    outputs: list[str]
    named_files: dict[str, str | list[str]]
    params: Spec  # among them `step`, as `Plan.step` writes it
    log: str
    # The rest is the same for all jobs of a run.
    working_folder: Path  # where the user started it, and where their relative paths begin
    root: Path  # from there to the folder in which the rules' paths begin
    config: Spec
    location: Spec
    checkpoint_seconds: float
    own_penalties: dict[str, str]  # the digest of each `module:Class`

    def beside_log(self, suffix: str) -> Path:
        return (self.root / self.log).with_suffix(suffix)


def _import_step(word: str) -> Callable[..., None]:
    names, _, digest = word.partition("@")
    name, *further_code = names.split("+")
    module, function = name.split(":")
    if digest != dependencies.digest(module, *further_code):
        raise ValueError(_CHANGED.format(name))
    return getattr(import_module(f"csrbm.study.{module}"), function)


def _import_penalty(name: str, digest: str) -> None:
    """Any step may open a model that was trained under a user's own penalty."""
    import_module("csrbm.own_rules").find(name)
    if source_digest(name) != digest.partition(".")[0]:
        raise ValueError(_CHANGED.format(name))


def _code_digest(module: str) -> str:
    return dependencies.digest(module.removeprefix("csrbm.study."))


def _arguments(job: Job, hints: dict[str, Any]) -> dict[str, Any]:
    offered = job.params | {"config": job.config, "location": job.location}
    for name, files in (job.named_files | {"inputs": job.inputs, "outputs": job.outputs}).items():
        paths = [job.root / file for file in ([files] if isinstance(files, str) else files)]
        # An optional input that is absent is an empty list to Snakemake, and None to a step.
        offered[name] = paths if hints.get(name) == list[Path] else next(iter(paths), None)
    if "checkpoints" in hints:
        folder = job.beside_log(".checkpoints")
        offered["checkpoints"] = hints["checkpoints"](folder, job.checkpoint_seconds)
    if "store" in hints:
        offered["store"] = hints["store"](job.root / "store", _code_digest)
    return {name: offered[name] for name in hints if name != "return"}


def run(job: Job) -> None:
    step = _import_step(job.params["step"])
    for name, digest in job.own_penalties.items():
        _import_penalty(name, digest)
    # A job that has outlived a killed run may still be at work on the same files.
    with FileLock(job.beside_log(".lock")), job_records.recorded(job):
        step(**_arguments(job, get_type_hints(step)))
        shutil.rmtree(job.beside_log(".checkpoints"), ignore_errors=True)


def _end_with_snakemake() -> None:
    if snakemake := multiprocessing.parent_process():
        snakemake.join()
        os._exit(1)


def main(job: Job, answer: Connection) -> None:
    """The new process starts here. It answers with the cause of its failure, or with None."""
    threading.Thread(target=_end_with_snakemake, daemon=True).start()
    os.chdir(job.working_folder)
    log_format = "%(asctime)s %(message)s"
    logging.basicConfig(filename=job.root / job.log, encoding="utf-8", format=log_format)
    _log.setLevel(logging.INFO)
    try:
        run(job)
        answer.send(None)
    except KeyboardInterrupt:
        answer.send("The job was interrupted.")
    except Exception as error:
        _log.exception(FAILURE_MARK)
        answer.send(f"{type(error).__name__}: {error}")
