"""What the rules ask about a run: its config, its folder, and how to call a step."""

import json
import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from csrbm.data import own
from csrbm.data.raw import DataError
from csrbm.study.runner import dependencies, resources
from csrbm.study.shared import records
from csrbm.study.shared.artefacts import Artefact
from csrbm.study.shared.methods import PAPER_METHODS
from csrbm.study.shared.trials import MATCHED, Trial
from csrbm.study.shared.work import Work

# Keys that cannot change a result.
_NOT_RESULTS = {"checkpoint_seconds": True, "reuse": True, "data": {"dir", "mirrors"}}


def as_json(value: Any) -> str:
    """Key-sorted, so that a job reruns when a value changes, and never for a new key order."""
    return json.dumps(value, sort_keys=True, default=lambda model: model.model_dump())


def unique(*groups: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(item for group in groups for item in group))


class Plan:
    def __init__(self, config: Any, digests: dict[str, str]) -> None:
        """`digests` are the submitter's, if this is a cluster's node."""
        self.config, self.digests = config, digests
        self.root = f"results/{config.run}"
        self.store = f"{self.root}/store"
        self.summary = f"{self.root}/provenance/data.json"
        self.seeds = config.first_seeds(config.replicates.other_sizes)
        comparison = config.comparison
        # The claims speak of the paper's four methods, whatever else the sweep holds.
        self.judged_methods = unique(PAPER_METHODS, comparison.readings)
        self.readings = unique(["competitive"], comparison.readings, comparison.further_readings)
        self.compared_methods = unique(self.judged_methods, config.sweep.methods)
        self.two_sizes = sorted({comparison.filter_units, comparison.hidden_units})
        # By the prefix of their files, which is the wildcard `trial`.
        self.trials = {"": Trial(config, is_matched=False), MATCHED: Trial(config, is_matched=True)}
        self.per_seed_tables: dict[str, list[str]] = {}
        self.pictures: dict[str, str] = {}
        self.launcher = [sys.executable, "-m", "csrbm.study.runner.job"]

    @property
    def job(self) -> str:
        """How every command starts. It is no param, since a change to it must rerun nothing."""
        seconds = str(self.config.checkpoint_seconds)
        rules = [word for rule in self.own_rules().items() for word in ("--rule", "@".join(rule))]
        options = "--checkpoint-seconds", seconds, "--store", self.store
        return shlex.join([*self.launcher, *options, *rules])

    def own_rules(self) -> dict[str, str]:
        """The digest of each penalty of the user's own."""
        methods = self.config.methods.values()
        return {m.penalty: m.spec["code"] for m in methods if m.is_users_own}

    def step(self, name: str, *further_code: str) -> str:
        """`module:function`, with a digest that changes when the code that it runs does."""
        word = "+".join([name, *further_code])
        if word not in self.digests:
            self.digests[word] = dependencies.digest(name.partition(":")[0], *further_code)
        return f"{word}@{self.digests[word]}"

    def resources(self, work: Callable[[Any], Work]) -> dict[str, Callable[..., int]]:
        """What to ask of a cluster, and the job's weight in the progress bar."""
        summary = Path(self.summary)

        # Naming `input` makes Snakemake wait for the data's size before it asks.
        def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
            return resources.mem_mb(work(wildcards), summary, attempt)

        def runtime(wildcards: Any, input: Any, attempt: int) -> int:
            return resources.runtime(work(wildcards), summary, attempt)

        def expected_seconds(wildcards: Any, input: Any) -> int:
            return round(resources.seconds(work(wildcards), summary))

        return {"mem_mb": mem_mb, "runtime": runtime, "expected_seconds": expected_seconds}

    def if_tuned(self, choice: str, method: str, **wildcards: str | int) -> list[str]:
        """The file with a method's tuned value, if it has one. `choice` is the path's pattern."""
        is_tuned = self.config.methods[method].tune
        return [choice.format(method=method, **wildcards)] if is_tuned else []

    def each_replicate(
        self, pattern: str, trial: str, methods: Iterable[str], sizes: Iterable[int]
    ) -> list[str]:
        """A rule's output for these methods and sizes, and for each size's own replicates."""
        return [
            pattern.format(trial=trial, method=method, units=units, seed=seed)
            for method in methods
            for units in sorted(sizes)
            for seed in self.config.seeds_at(units)
        ]

    def add_per_seed_table(self, name: str, *scores: Iterable[str]) -> None:
        """Have the rule `collect` gather these files' rows into tables/<name>.csv."""
        self.per_seed_tables[name] = unique(*scores)

    def add_pictures(self, name: str, path: str) -> None:
        """Have the rule `copy_pictures` put this file at tables/<name>.json."""
        self.pictures[name] = path

    def context(self, artefact: Artefact | None = None) -> str:
        """What a table or figure may know of the config. The report may know all of it."""
        sections = None if artefact is None else set(artefact.sections)
        config = self.config.model_dump(include=sections, exclude=_NOT_RESULTS)
        return as_json({"labels": self.config.labels, "config": config})

    @property
    def data_location(self) -> str:
        """No param either: a named set is checksummed, so where it comes from cannot change it."""
        return as_json({"folder": self.config.data.folder, "mirrors": self.config.data.mirrors})

    def own_data_digests(self) -> list[str]:
        """Dates say nothing here: `mv` keeps an old one, and `cp` gives equal content a new one."""
        if self.config.data.path is None:
            return []
        path = Path(self.config.data.path)
        try:
            return list(records.sha256_by_name(own.files(path)).values())
        except (DataError, OSError):  # the job names the cause
            return []
