"""A run's folder proves itself current, never contradicts itself, and can lend to another run."""

import json
import os
import shutil

import pandas as pd
import pytest
import yaml
from projects import TINY, Project

EPOCHS = "--config", "training={epochs: 6}"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("original"))
    project.run(*TINY)
    return project


@pytest.fixture
def project(original, tmp_path, rng):
    """As from a cluster: results/ alone, with dates in no order."""
    project = Project(tmp_path)
    project.results = tmp_path / "results/tiny"
    shutil.copytree(original.folder / "results/tiny", project.results)
    for path in sorted(project.results.rglob("*")):
        os.utime(path, 2 * (rng.uniform(1e9, 1.1e9),))
    return project


def contents(folder, *patterns):
    files = [path for pattern in patterns for path in folder.glob(pattern)]
    assert files
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_a_copied_folder_reruns_nothing(project):
    with (project.results / "receipts.jsonl").open("a") as file:
        file.write('{"stamp": "cut short by a ki')
    assert "Nothing to be done" in project.run(*TINY)


@pytest.mark.parametrize(
    ("change", "expected"),
    [("training={epochs: 6}", (0, 1, 2)), ("seeds=[0, 1]", (0, 0, 2)), ("svm={C: 2}", (0, 1, 1))],
)
def test_a_copied_folder_reruns_what_changed(project, change, expected):
    jobs = project.planned(*TINY, "--config", change)
    assert (jobs["prepare_data"], jobs["tune"], jobs["train"]) == expected


def test_a_damaged_file_is_made_again_and_a_deleted_model_only_when_needed(project):
    (project.results / "models/squared_error/h8/seed0.npz").unlink()
    (project.results / "models/competitive/h8/seed0.npz").write_bytes(b"half a copy")
    jobs = project.planned(*TINY)
    assert (jobs["train"], jobs["score"], jobs["pretrain"]) == (1, 1, 0)


def test_files_without_receipts_prove_nothing(project):
    (project.results / "receipts.jsonl").unlink()
    assert project.planned(*TINY)["prepare_data"] == 1


def test_one_target_under_new_settings_leaves_nothing_from_the_old(project):
    root, everything = project.results, ("report.html", "tables/*", "figures/*", "deep/**/*.npz")
    (root / "tables/my notes.md").write_text("mine")
    before = contents(root, *everything)
    output = project.run("fig2", *TINY, *EPOCHS)

    assert "results/tiny/superseded: report.html and" in output.splitlines()[-2]
    assert yaml.safe_load((root / "provenance/config.yaml").read_bytes())["training"]["epochs"] == 6
    left = {path.stem for path in contents(root, *everything)}
    assert left == {"fig2", "lambdas", "pixels", "sweep", "tuning", "my notes"}
    moved = contents(root / "superseded", *everything)
    assert moved.items() <= before.items()
    assert {path.stem for path in before.keys() - moved.keys()} == {"pixels", "my notes"}

    # Back under the old settings, it all returns with no job.
    assert "rule " not in project.run(*TINY).replace("rule all", "")
    assert contents(root, *everything) == before
    assert not project.planned(*TINY)


def test_a_run_that_fails_leaves_no_old_result_beside_its_config(project):
    project.run(*TINY, "--config", "training={learning_rate: 1e38}", fails=True)
    assert not [*project.results.glob("report.html"), *project.results.glob("tables/fig2.*")]
    assert (project.results / "superseded/report.html").exists()


def test_a_variant_copies_what_it_shares_with_the_run_that_it_names(project):
    variant = *TINY, "--config", "run=variant", "targets=[fig2]", "seeds=[0, 1]"
    old = contents(project.results, "**/*.*")
    assert project.planned(*variant, "reuse=tiny", "--forceall")["train"] == 4
    output = project.run(*variant, "reuse=tiny")
    assert (output.count("rule train:"), output.count("rule tune:")) == (2, 0)
    assert contents(project.results, "**/*.*") == old

    root = project.folder / "results/variant"
    (run,) = json.loads((root / "provenance/runs.json").read_text())
    assert run["jobs_copied_from"]["results/tiny"] >= 6
    assert pd.read_csv(root / "timings/compute.csv", index_col="rule")["jobs"]["train"] == 4
    shutil.rmtree(project.results)
    assert not project.planned(*variant, "reuse=tiny")
    project.run("results/alone/tables/sweep.csv", *variant, "run=alone")
    assert contents(root, "tables/sweep.csv") == contents(
        root.with_name("alone"), "tables/sweep.csv"
    )


def test_nothing_is_copied_from_a_run_under_other_libraries(project):
    path = project.results / "receipts.jsonl"
    path.write_text(path.read_text().replace('"packages": "', '"packages": "other'))
    assert project.planned(*TINY, "--config", "run=new", "reuse=tiny")["train"] == 2


def test_a_misspelt_run_to_reuse_is_named(project):
    output = project.run(*TINY, "--config", "run=new", "reuse=tinny", fails=True)
    assert "results/tinny holds no" in output and "Traceback" not in output
