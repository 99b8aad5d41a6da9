"""What the rules ask about a run: its config, the digests to track, and how to run a step."""

import json
import os
from collections.abc import Callable
from contextlib import chdir, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from csrbm.data import own
from csrbm.data.raw import DataError
from csrbm.study.runner import dependencies, resources, server
from csrbm.study.runner.graph import Graph
from csrbm.study.runner.job import Job
from csrbm.study.runner.refusals import without_traceback
from csrbm.study.shared import prepare, records
from csrbm.study.shared.work import Work

# Keys that cannot change a table or a figure.
_NOT_RESULTS = {
    **dict.fromkeys(["run", "reuse", "targets", "checkpoint_seconds"], True),
    "data": {"dir", "mirrors"},
}


def _own_data_digests(path: str | None) -> list[str]:
    """Dates say nothing here: `mv` keeps an old one, and `cp` gives equal content a new one."""
    with suppress(DataError, OSError):  # the job names the cause
        return list(records.sha256_by_name(own.files(Path(path))).values()) if path else []
    return []


def _paths(files: Any, folder: Path) -> Path | list[Path] | None:
    """An optional input that is absent is an empty list to Snakemake, and None to a step."""
    if isinstance(files, str):
        return folder / files
    return [folder / file for file in files] or None


class Plan:
    """Make it before the working folder changes, since the user's paths start there."""

    def __init__(self, config: Any, rules: Any, digests: dict[str, str]) -> None:
        """`digests` are the submitter's, if this is a cluster's node."""
        self.config, self.digests = config, digests
        self.graph = Graph(rules)
        self.working_folder = Path.cwd()
        self.settings = config.model_dump(mode="json", exclude=_NOT_RESULTS)
        self.own_penalties = {
            method.penalty: method.spec["code"]
            for method in config.methods.values()
            if method.is_users_own
        }
        if "data" not in digests:
            digests["data"] = records.digest(_own_data_digests(config.data.path))

    def step(self, name: str, *further_code: str) -> str:
        """Add to `module:function` a digest that changes when the code that it runs does."""
        word = "+".join([name, *further_code])
        if word not in self.digests:
            self.digests[word] = dependencies.digest(name.partition(":")[0], *further_code)
        return f"{word}@{self.digests[word]}"

    @cached_property
    def data_shape(self) -> prepare.Shape:
        """Only data that has yet to be prepared is read for this."""
        node = self.graph.maker_of("data.npz")
        summary = self.graph.root / "provenance/data.json"
        if node and node.results.are_finished and summary.exists():
            return prepare.shape_in(summary)
        with chdir(self.working_folder), without_traceback():
            return prepare.preview(self.config.data.model_dump())

    def resources(self, work: Callable[[Any], Work]) -> dict[str, Callable[..., int]]:
        """Return what a job asks of a cluster."""

        def mem_mb(wildcards: Any, attempt: int) -> int:
            return resources.mem_mb(work(wildcards), self.data_shape, attempt)

        def runtime(wildcards: Any, attempt: int) -> int:
            return resources.minutes(work(wildcards), self.data_shape, attempt)

        return {"mem_mb": mem_mb, "runtime": runtime}

    def run_step(self, input: Any, output: Any, params: Any, log: Any, *services: str) -> None:
        here = Path(os.path.relpath(Path.cwd(), self.working_folder))
        root = here / self.graph.root
        # JSON turns Snakemake's lists into plain ones.
        files, values = json.loads(json.dumps([{**input, **output}, {**params}], sort_keys=True))
        del files["key"]
        step = values.pop("step")
        node = self.graph.maker_of(output[0])
        assert node is not None
        inputs = {}
        for file in node.inputs:
            if maker := self.graph.maker_of(file):
                name = Path(file).relative_to(self.graph.root).as_posix()
                inputs[name] = replace(maker.results, root=root)
        job = Job(
            step=step,
            arguments=values | {name: _paths(named, here) for name, named in files.items()},
            services=services,
            inputs=inputs,
            results=replace(node.results, root=root),
            log=here / log[0],
            working_folder=self.working_folder,
            location={"folder": self.config.data.folder, "mirrors": self.config.data.mirrors},
            checkpoint_seconds=self.config.checkpoint_seconds,
            own_penalties=self.own_penalties,
        )
        server.run(job)
