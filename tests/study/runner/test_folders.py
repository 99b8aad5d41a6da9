"""A run's folder proves itself current, never contradicts itself, and can lend to another run."""

import json
import os
import shutil

import pandas as pd
import pytest
import yaml
from projects import TINY, Project

from csrbm.study.runner import folder

pytestmark = pytest.mark.slow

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
    assert "Nothing to be done" in project.run(*TINY)
    project.results.rename(project.results.with_name("renamed"))
    assert "Nothing to be done" in project.run(*TINY, "--config", "run=renamed")


@pytest.mark.parametrize(
    ("change", "expected"),
    [("training={epochs: 6}", (0, 1, 2)), ("seeds=[0, 1]", (0, 0, 2)), ("svm={C: 2}", (0, 1, 1))],
)
def test_a_copied_folder_reruns_what_changed(project, change, expected):
    jobs = project.planned(*TINY, "--config", change)
    assert (jobs["prepare_data"], jobs["tune"], jobs["train"]) == expected


def test_a_deleted_model_is_made_again_only_when_needed(project):
    (project.results / "models/squared_error/h8/seed0.npz").unlink()
    assert not project.planned(*TINY)
    assert project.planned(*TINY, "--config", "svm={kernels: [rbf]}")["train"] == 1


def test_a_folder_of_an_earlier_release_is_refused_and_left_whole(project):
    shutil.rmtree(project.results / "keys")
    before = contents(project.results, "**/*.[a-z]??")
    for words in (EPOCHS, ["--config", "run=new", "reuse=tiny"]):
        output = project.run(*TINY, *words, fails=True)
        assert "mv results/tiny results/tiny-old" in output and "Traceback" not in output
    assert contents(project.results, "**/*.[a-z]??") == before


def test_without_snakemakes_records_new_settings_still_retrain(project):
    shutil.rmtree(project.results / ".snakemake")
    for path in project.results.rglob("*"):
        os.utime(path, (1e9, 1e9))
    assert not project.planned(*TINY)
    assert project.planned(*TINY, *EPOCHS)["train"] == 2


def test_one_target_under_new_settings_leaves_no_table_or_figure_of_the_old(project):
    root, everything = project.results, ("report.html", "tables/*", "figures/*")
    for name in ("tables/my notes.md", "tables/claims.csv"):  # no job has made the second
        (root / name).write_text("mine")
    output = project.run("fig2", *TINY, *EPOCHS)

    assert "of an earlier config" in output.splitlines()[-2]
    assert yaml.safe_load((root / "provenance/config.yaml").read_bytes())["training"]["epochs"] == 6
    left = {path.stem for path in contents(root, *everything)}
    current = {"fig2", "lambdas", "pixels", "sweep", "tuning", "deep_tuning"}  # the last is empty
    assert left == current | {"my notes", "claims"}
    jobs = project.planned(*TINY, *EPOCHS)
    assert (jobs["train"], jobs["pretrain"], jobs["fine_tune"]) == (0, 1, 1)


def test_a_score_of_a_replaced_model_is_stale_whatever_dates_a_copy_gives_them(project):
    model = "models/competitive/h8/seed0.npz"
    project.run(model, *TINY, *EPOCHS)
    os.utime(project.results / model, (1e8, 1e8))
    assert project.planned("scores/competitive/h8/seed0.json", *TINY, *EPOCHS) == {"score": 1}


def test_a_run_that_fails_leaves_no_old_result_beside_its_config(project):
    project.run(*TINY, "--config", "training={learning_rate: 1e38}", fails=True)
    assert not [*project.results.glob("report.html"), *project.results.glob("tables/fig2.*")]


def test_a_variant_copies_what_it_shares_with_the_run_that_it_names(project):
    variant = *TINY, "--config", "run=variant", "targets=[fig2]", "seeds=[0, 1]"
    old = contents(project.results, "**/?*.*")
    assert project.planned(*variant, "reuse=tiny")["train"] == 2
    assert project.planned(*variant, "reuse=tiny", "--forceall")["train"] == 4
    output = project.run(*variant, "reuse=tiny")
    assert (output.count("rule train:"), output.count("rule tune:")) == (2, 0)
    assert contents(project.results, "**/?*.*") == old

    root = project.folder / "results/variant"
    runs = json.loads((root / "provenance/runs.json").read_text())
    assert [run["run"] for run in runs] == ["tiny", "variant"]
    assert not (root / "tables/table1.csv").exists()
    assert pd.read_csv(root / "timings/compute.csv", index_col="rule")["jobs"]["train"] == 4
    shutil.rmtree(project.results)
    assert not project.planned(*variant, "reuse=tiny")
    project.run("tables/sweep.csv", *variant, "run=alone")
    assert contents(root, "tables/sweep.csv") == contents(
        root.with_name("alone"), "tables/sweep.csv"
    )


def test_a_misspelt_run_to_reuse_is_named(project):
    output = project.run(*TINY, "--config", "run=new", "reuse=tinny", fails=True)
    assert "results/tinny holds no" in output and "Traceback" not in output


def test_a_step_stops_at_an_input_of_another_config_and_names_it(project):
    words = "scores/competitive/h8/seed0.json", *TINY, *EPOCHS
    output = project.run(*words, "--allowed-rules", "score", fails=True)
    assert "results/tiny/models/competitive/h8/seed0.npz was not made under this" in output


def test_a_step_stops_at_an_input_that_was_swapped(project):
    models = project.results / "models"
    shutil.copyfile(models / "squared_error/h8/seed0.npz", models / "competitive/h8/seed0.npz")
    assert "seed0.npz has changed since it was made. Delete it" in project.run(*TINY, fails=True)


def test_an_empty_record_blocks_nothing(project):
    for path in [*project.results.rglob("*.time.json"), *project.results.glob("store/*.json")]:
        path.write_text("")
    project.run(*TINY, "--config", "svm={kernels: [linear]}")


def test_nothing_is_deleted_from_under_a_run_that_is_working(project):
    before = contents(project.results, "tables/*", "models/**/*.npz")
    with folder.lock(project.results):
        assert "Another run" in project.run(*TINY, "--delete-all-output", fails=True)
        assert not project.planned(*TINY)
    assert contents(project.results, "tables/*", "models/**/*.npz") == before


def test_no_empty_archive_is_written(project):
    output = project.run(*TINY, "--archive", str(project.folder / "study.tar"), fails=True)
    assert "git archive" in output and not (project.folder / "study.tar").exists()


def test_forcing_one_allowed_rule_redraws_and_moves_nothing(project):
    before = contents(project.results, "models/**/*.npz", "tables/*", "figures/*", "report.html")
    output = project.run("fig2", *TINY, "--allowed-rules", "fig2", "--force")
    assert "1 of 1 steps" in output
    assert {name: (project.results / name).read_bytes() for name in before} == before


def test_another_directory_gets_its_own_results_folder(project):
    relative = project.write("mine.yaml", {"run": "there"})
    project.run("data.npz", *TINY, relative, "--directory", "elsewhere")
    assert (project.folder / "elsewhere/results/there/data.npz").exists()


def test_every_rule_is_described(project):
    lines = project.run("--list-rules").splitlines()
    assert "fig2 (Figure 2: accuracy against hidden units, and the chosen lambdas.)" in lines
    assert [line for line in lines if " " not in line] == []


def test_a_users_rule_can_write_a_directory(project):
    (project.folder / "mine.smk").write_text(
        'include: "Snakefile"\n'
        "rule mine:\n"
        '    input: "tables/sweep.csv"\n'
        '    output: directory("mine")\n'
        '    shell: "mkdir {output} && cp {input} {output}"\n'
    )
    words = "mine", "--snakefile", "mine.smk", *TINY
    project.run(*words)
    assert (project.results / "mine/sweep.csv").exists() and not project.planned(*words)


def test_as_a_module_it_stays_in_its_hosts_folder_and_both_become_current(project):
    (project.folder / "host.smk").write_text(
        'configfile: "config.yaml"\n'
        "module study:\n"
        '    snakefile: "Snakefile"\n'
        "    config: config\n"
        '    prefix: "study"\n'
        "use rule * from study as study_*\n"
        "rule mine:\n"
        '    input: "study/report.html"\n'
        '    output: "mine.html"\n'
        '    shell: "cp {input} {output}"\n'
    )
    words = "mine", "--snakefile", "host.smk", *TINY
    project.run(*words)
    assert "Figure 2" in (project.folder / "mine.html").read_text("utf-8")
    assert not project.planned(*words)
