"""One job: a call of a step, in a process of its own.

A step is a plain function, named as `module:function` under csrbm.study. Its arguments are the
rule's input, output and params, and whichever of `store`, `checkpoints` and `location` the rule
asks for.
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

from csrbm.study.runner import dependencies, timing
from csrbm.study.runner.keys import Results
from csrbm.study.shared import locks
from csrbm.study.shared.checkpoints import Checkpoints
from csrbm.study.shared.records import Spec
from csrbm.study.shared.source_code import source_digest
from csrbm.study.shared.store import Store

FAILURE_MARK = "The step failed"
_CHANGED = "the code of {} has changed since this run began. Start it again."
_log = logging.getLogger("csrbm")


@dataclass
class Job:
    """Its paths start from the working folder, where the user's own relative paths do."""

    step: str  # as `Plan.step` writes it
    arguments: Spec
    services: tuple[str, ...]  # the further arguments that the rule asks for
    inputs: dict[str, Results]  # each file that another job makes, and what that job must have made
    results: Results
    log: Path
    # The rest is the same for all jobs of a run.
    working_folder: Path
    location: Spec
    checkpoint_seconds: float
    own_penalties: dict[str, str]  # the digest of each `module:Class`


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


def run(job: Job) -> None:
    step, results = _import_step(job.step), job.results
    for name, digest in job.own_penalties.items():
        _import_penalty(name, digest)
    # A job that has outlived a killed run may still be at work on the same files.
    with locks.wait_for(job.log.with_suffix(".lock"), logging.WARNING):
        for file, made in job.inputs.items():
            made.require_current(file)
        checkpoints = job.log.with_suffix(".checkpoints")
        offered = {
            "store": Store(results.root / "store", _code_digest, recompute=results.are_finished),
            "checkpoints": Checkpoints(checkpoints, job.checkpoint_seconds),
            "location": job.location,
        }
        results.begin()
        with timing.recorded(job.log, results.key, min(job.checkpoint_seconds, 5)):
            step(**job.arguments, **{name: offered[name] for name in job.services})
        results.finish()
        shutil.rmtree(checkpoints, ignore_errors=True)


def _end_with_snakemake() -> None:
    if snakemake := multiprocessing.parent_process():
        snakemake.join()
        os._exit(1)


def main(job: Job, answer: Connection) -> None:
    """The new process starts here. It answers with the cause of its failure, or with None."""
    threading.Thread(target=_end_with_snakemake, daemon=True).start()
    os.chdir(job.working_folder)
    logging.basicConfig(filename=job.log, encoding="utf-8", format="%(asctime)s %(message)s")
    _log.setLevel(logging.INFO)
    on_screen = logging.StreamHandler()
    on_screen.setLevel(logging.WARNING)
    logging.getLogger(locks.__name__).addHandler(on_screen)
    try:
        run(job)
        answer.send(None)
    except KeyboardInterrupt:
        answer.send("The job was interrupted.")
    except Exception as error:
        _log.exception(FAILURE_MARK)
        answer.send(f"{type(error).__name__}: {error}")
