"""What the rules ask about a run: its config, the digests to track, and how to run a step."""

import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from csrbm.data import own
from csrbm.data.raw import DataError
from csrbm.study.runner import dependencies, resources, server
from csrbm.study.runner.job import Job
from csrbm.study.shared import records
from csrbm.study.shared.methods import PAPER_METHODS
from csrbm.study.shared.rule_on_trial import formulas
from csrbm.study.shared.trials import MATCHED, TUNED, Trial
from csrbm.study.shared.work import Work

# Keys that cannot change a result.
_NOT_RESULTS = {"run": True, "reuse": True, "checkpoint_seconds": True, "data": {"dir", "mirrors"}}


def unique(*groups: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(item for group in groups for item in group))


def _own_data_digests(path: str | None) -> list[str]:
    """Dates say nothing here: `mv` keeps an old one, and `cp` gives equal content a new one."""
    with suppress(DataError, OSError):  # the job names the cause
        return list(records.sha256_by_name(own.files(Path(path))).values()) if path else []
    return []


class Plan:
    """Make it before the working folder changes, since the user's paths start there."""

    def __init__(self, config: Any, digests: dict[str, str]) -> None:
        """`digests` are the submitter's, if this is a cluster's node."""
        self.config, self.digests = config, digests
        self.working_folder = Path.cwd()
        self.settings = config.model_dump(mode="json", exclude=_NOT_RESULTS)
        self.own_penalties = {
            method.penalty: method.spec["code"]
            for method in config.methods.values()
            if method.is_users_own
        }
        if "data" not in digests:
            digests["data"] = records.digest(_own_data_digests(config.data.path))
        self.trials = {
            prefix: Trial(config, is_matched=prefix == MATCHED) for prefix in (TUNED, MATCHED)
        }
        self.seeds = config.first_seeds(config.replicates.other_sizes)
        comparison = config.comparison
        # The claims speak of the paper's four methods, whatever else the sweep holds.
        self.judged_methods = unique(PAPER_METHODS, comparison.readings)
        self.readings = formulas(self.settings)
        self.compared_methods = unique(self.judged_methods, config.sweep.methods)
        self.two_sizes = sorted({comparison.filter_units, comparison.hidden_units})

    def searches(self, prefix: str) -> list[tuple[str, int]]:
        """Each method and size for which one of the config's targets chooses a lambda."""
        config = self.config
        pairs = list(product(config.sweep.methods, sorted(config.sweep.hidden_units)))
        if {"claims", "controls"} & set(config.targets):
            pairs += product(config.controls, self.two_sizes)
        if "baselines" in config.targets and prefix == TUNED:
            pairs += product(config.comparison.baselines, [config.comparison.hidden_units])
        return [(method, units) for method, units in pairs if config.methods[method].tune]

    def step(self, name: str, *further_code: str) -> str:
        """`module:function`, with a digest that changes when the code that it runs does."""
        word = "+".join([name, *further_code])
        if word not in self.digests:
            self.digests[word] = dependencies.digest(name.partition(":")[0], *further_code)
        return f"{word}@{self.digests[word]}"

    def config_digest(self, wildcards: Any = None) -> str:
        """Of all that the results depend on. Tables and figures track it, since they are cheap."""
        computing = {k: v for k, v in self.digests.items() if not k.startswith("report.")}
        return records.digest([self.settings, self.own_penalties, computing])

    def resources(self, work: Callable[[Any], Work]) -> dict[str, Callable[..., int]]:
        """What to ask of a cluster."""
        summary = Path("provenance/data.json")

        # Naming `input` makes Snakemake wait for the data's size before it asks.
        def mem_mb(wildcards: Any, input: Any, attempt: int) -> int:
            return resources.mem_mb(work(wildcards), summary, attempt)

        def runtime(wildcards: Any, input: Any, attempt: int) -> int:
            return resources.runtime(work(wildcards), summary, attempt)

        return {"mem_mb": mem_mb, "runtime": runtime}

    def run_step(self, input: Any, output: Any, params: Any, log: Any) -> None:
        # JSON turns Snakemake's lists into plain ones. It also refuses what Snakemake cannot track.
        given = [input, output, {**input, **output}, {**params}, log[0]]
        inputs, outputs, named_files, values, log = json.loads(json.dumps(given, sort_keys=True))
        job = Job(
            inputs=inputs,
            outputs=outputs,
            named_files=named_files,
            params=values,
            log=log,
            working_folder=self.working_folder,
            root=Path(os.path.relpath(Path.cwd(), self.working_folder)),
            config=self.settings,
            location={"folder": self.config.data.folder, "mirrors": self.config.data.mirrors},
            checkpoint_seconds=self.config.checkpoint_seconds,
            own_penalties=self.own_penalties,
        )
        server.run(job)
