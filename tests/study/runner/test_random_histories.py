"""Whatever has happened in a run's folder, its tables are those of a fresh run of its config."""

import random
import shutil
from functools import cache
from itertools import product

import pytest
import yaml
from projects import TINY, Project

pytestmark = pytest.mark.slow

# Epochs, which retrain, and the SVM's C, which only rescores.
CONFIGS = list(product([1, 4], [1, 30]))
TABLES = ["tables/sweep.csv", "tables/fig2.csv"]
MODEL = "models/slow/h8/seed0.npz"
FLAGS = [
    ["--rerun-triggers", "mtime"],
    ["--profile", "by_date"],
    ["--batch", "collect_sweep=2/2"],
    ["--allowed-rules", "collect_sweep", "fig2"],
    ["--drop-metadata"],
    ["--no-hooks"],
    ["--touch"],
    ["--executor", "touch"],
]


class History:
    def __init__(self, project, run, fresh_tables=None):
        self.project, self.run, self.fresh_tables = project, run, fresh_tables
        self.root = project.folder / "results" / run

    def tables(self):
        paths = {name: self.root / name for name in TABLES}
        return {name: path.read_text() for name, path in paths.items() if path.exists()}

    def command(self, config, target="fig2", flags=()):
        overlay = {
            "run": self.run,
            "training": {"epochs": config[0]},
            "svm": {"C": config[1], "kernels": ["linear"]},
            "methods": self.project.slow_method(),
            "sweep": {"methods": ["slow"]},
        }
        process = self.project.start(target, *TINY, self.project.write("c.yaml", overlay), *flags)
        output, _ = process.communicate()
        return process.returncode == 0, output

    def checked_command(self, config, target="fig2", flags=()):
        has_succeeded, output = self.command(config, target, flags)
        recorded = yaml.safe_load((self.root / "provenance/config.yaml").read_bytes())
        named = recorded["training"]["epochs"], recorded["svm"]["C"]
        assert self.tables().items() <= self.fresh_tables(named).items(), output
        if has_succeeded and target == "fig2":
            assert self.tables().items() <= self.fresh_tables(config).items(), output
            assert len(self.tables()) == len(TABLES) or "touch" in str(flags), output
        return has_succeeded

    def fail_a_job(self, config):
        (self.project.folder / "fail").touch()
        self.checked_command(config)
        (self.project.folder / "fail").unlink()

    def delete_a_retrained_model(self, config):
        assert self.checked_command(config, MODEL)
        (self.root / MODEL).unlink()

    def lose_snakemakes_records(self, config):
        shutil.rmtree(self.root / ".snakemake")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    (project.folder / "by_date").mkdir()
    project.write("by_date/config.yaml", {"rerun-triggers": "mtime"})
    return project


@pytest.fixture(scope="module")
def fresh_tables(project):
    @cache
    def of(config):
        history = History(project, "fresh_{}_{}".format(*config))
        has_succeeded, output = history.command(config)
        assert has_succeeded, output
        return history.tables()

    assert len({of(config)[TABLES[0]] for config in CONFIGS}) == len(CONFIGS)
    return of


@pytest.mark.parametrize("seed", [0])
def test_every_command_that_succeeds_gives_the_tables_of_a_fresh_run(project, fresh_tables, seed):
    rng, history = random.Random(seed), History(project, f"history{seed}", fresh_tables)
    accidents = [
        history.fail_a_job,
        history.delete_a_retrained_model,
        history.lose_snakemakes_records,
    ]
    events = [*accidents, *FLAGS]
    rng.shuffle(events)
    config = CONFIGS[0]
    assert history.checked_command(config)
    for event in events:
        config = rng.choice([other for other in CONFIGS if other[0] != config[0]])
        if callable(event):
            event(config)
        elif history.checked_command(config, flags=event) and "touch" not in str(event):
            continue
        # No history keeps the plain command from succeeding.
        assert history.checked_command(config)
