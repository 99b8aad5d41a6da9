"""The digits preset, end to end, and the caching promises on its DAG."""

import json
from contextlib import contextmanager

import pandas as pd
import pytest
from projects import Project

from csrbm.study import artefacts

DIGITS = ["--configfile", "workflow/presets/digits.yaml"]
REDRAWING = {"draw", "write_report", "all"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("a project"))
    project.run(*DIGITS)
    project.results = project.folder / "results" / "digits"
    return project


@contextmanager
def edited(path, addition=b"# an edit\n"):
    content = path.read_bytes()
    path.write_bytes(content + addition)
    yield
    path.write_bytes(content)


def test_the_results_are_sane(project):
    sweep, deep = (
        pd.read_csv(project.results / f"tables/{name}.csv") for name in ("sweep", "deep")
    )
    assert len(sweep.drop_duplicates(["method", "hidden_units", "kernel", "seed"])) == len(sweep)
    means = sweep.groupby("method")[["accuracy", "hoyer"]].mean()
    assert len(means) == 4 and means["accuracy"]["plain"] > 0.85
    assert means["hoyer"]["competitive"] > means["hoyer"]["plain"]
    assert set(deep["model"]) == {"dbm", "dbn", "joint_dbm", "unpretrained"}
    assert deep["accuracy"].min() > 0.9
    tuning = pd.read_csv(project.results / "tables/tuning.csv")
    for _, trials in tuning.groupby(["method", "hidden_units"]):
        best = trials["validation_accuracy"].max()
        assert trials.query("chosen")["validation_accuracy"].tolist() == [best]


def test_the_report_is_whole_and_keeps_mnists_numbers_out(project):
    page = (project.results / "report.html").read_text("utf-8")
    assert page.count('src="data:image/png') == page.count("src=") == len(artefacts.FIGURES)
    assert page.index("Verdicts") < page.index("Figure 2")
    assert "99.75" not in page and "139.61" not in page and ">nan" not in page
    runs = json.loads((project.results / "provenance/runs.json").read_text())
    assert runs[0]["packages"]["pandas"] == pd.__version__ and runs[0]["wall_seconds"] > 0


def test_a_second_run_does_nothing(project):
    with edited(project.folder / "src/csrbm/core/cd.py", b""):  # touched, and not changed
        assert not project.planned(*DIGITS, "--config", "checkpoint_seconds=5", "data={dir: x}")


def test_plotting_code_only_redraws(project):
    with edited(project.folder / "src/csrbm/figures/style.py"):
        assert set(project.planned(*DIGITS)) == REDRAWING


def test_the_learning_rule_retrains_and_the_svm_only_rescores(project):
    n_models = len(list(project.results.glob("models/*/*/*.npz")))
    with edited(project.folder / "src/csrbm/core/cd.py"):
        assert project.planned(*DIGITS)["train"] == n_models
    with edited(project.folder / "src/csrbm/core/svm.py"):
        jobs = project.planned("results/digits/scores/plain/h16/seed0.json", *DIGITS)
        assert jobs == {"score": 1}


def test_one_more_seed_or_size_trains_only_the_new_models(project):
    table = "results/digits/tables/sweep.csv"
    jobs = project.planned(table, *DIGITS, "--config", "seeds=[7, 0]")
    n_sizes = pd.read_csv(project.folder / table)["hidden_units"].nunique()
    assert jobs == {"train": 4 * n_sizes, "score": 4 * n_sizes, "collect": 1}
    jobs = project.planned(table, *DIGITS, "--config", "sweep={hidden_units: [9, 16, 32]}")
    assert jobs == {"tune": 2, "train": 4, "score": 4, "collect": 1}


def test_a_deleted_figure_is_redrawn_and_nothing_else(project):
    figure = project.results / "figures/fig2.png"
    before = figure.read_bytes()
    figure.unlink()
    assert project.planned(*DIGITS) == dict.fromkeys(REDRAWING, 1)
    project.run(*DIGITS)
    assert figure.read_bytes() == before


def test_snakemakes_own_report(project):
    project.run(*DIGITS, "--report", "own.html")
    assert "fig2.png" in (project.folder / "own.html").read_text("utf-8")
