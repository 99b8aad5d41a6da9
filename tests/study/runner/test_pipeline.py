"""The digits preset's report, and the caching promises on its DAG."""

import json
import os
import shutil

import pandas as pd
import pytest
from projects import DIGITS, TINY, Project

from csrbm import SquaredError, load
from csrbm.study.experiments import TARGETS

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(digits_run, tmp_path_factory):
    """A copy in another place, which these tests may change."""
    folder = tmp_path_factory.mktemp("moved") / "a project"
    shutil.copytree(digits_run.folder, folder)
    project = Project(folder)
    project.results = folder / "results" / "digits"
    return project


def test_the_report_is_whole_and_keeps_mnists_numbers_out(project):
    page = (project.results / "report.html").read_text("utf-8")
    n_figures = len(list(project.results.glob("figures/*.png")))
    assert page.count('src="data:image/png') == page.count("src=") == n_figures == 8
    assert all(f'id="{name}"' in page for name in TARGETS)
    assert all(f"<td>C{number}</td>" in page for number in range(1, 9))
    assert "99.75" not in page and "139.61" not in page and ">nan" not in page
    assert "Starting values" in page
    (run,) = json.loads((project.results / "provenance/runs.json").read_text())
    assert run["packages"]["pandas"] == pd.__version__
    assert run["wall_seconds"] > 0 and run["outcome"] == "succeeded"


def test_another_copy_of_the_same_code_reruns_nothing(project, tmp_path):
    """As after a move from a checkout to an installed copy: other paths, and newer dates."""
    Project(tmp_path, copy_sources=True)
    for path in (tmp_path / "src").rglob("*.py"):
        os.utime(path)
    elsewhere = ["--snakefile", str(tmp_path / "Snakefile")]
    not_results = ["--config", "checkpoint_seconds=5", "data={dir: x}"]
    assert not project.planned(*elsewhere, *DIGITS, *not_results)


def test_one_experiments_plotting_code_only_redoes_its_own_table_and_figure(project):
    with project.edited("src/csrbm/study/extras/memory/present.py"):
        assert project.planned(*DIGITS) == dict.fromkeys(["memory", "write_report", "all"], 1)


def test_the_learning_rule_retrains_and_the_svm_only_rescores(project):
    n_models = len(list(project.results.glob("models/*/*/*.npz")))
    with project.edited("src/csrbm/core/training/trainer.py"):
        assert project.planned(*DIGITS)["train"] == n_models
    with project.edited("src/csrbm/core/svm/dual.py"):
        jobs = project.planned("scores/plain/h16/seed0.json", *DIGITS)
        assert jobs == {"score": 1}


@pytest.mark.parametrize(
    ("file", "addition"),
    [
        ("tables/density/imputer.py", b"EDITED = True\n"),
        ("tables/comparison/compare.py", b"EDITED = True\n"),
        ("core/training/trainer.py", b"\n\n# A comment.\n"),
    ],
)
def test_the_table_tools_and_comments_rerun_nothing(project, file, addition):
    with project.edited(f"src/csrbm/{file}", addition):
        assert not project.planned(*DIGITS)


def test_the_papers_results_take_few_jobs_and_none_of_our_own(tmp_path):
    project = Project(tmp_path)
    jobs = project.planned("paper", "--config", "seeds=[0]")
    assert jobs.total() <= 80 and jobs["train"] == 4 * 5 and jobs["fine_tune"] == 4 * 2
    assert {"fig2", "fig3", "table1", "table2"} == set(jobs) & {*TARGETS, "write_report"}
    assert project.planned("figures/fig3.png").total() <= 15


def test_a_fixed_lambda_reaches_the_deep_model_with_no_search(tmp_path):
    project, model = Project(tmp_path), "deep/dbm/squared_error/seed0.stack.npz"
    fixed = "methods={squared_error: {options: {strength: 0.2}, tune: null, grid: []}}"
    assert "rule tune_deep:" not in project.run(model, *TINY, "--config", fixed)
    assert load(tmp_path / "results/tiny" / model).penalty == SquaredError(0.2)


def test_figure_3s_setting_touches_no_other_result_of_the_paper(project):
    jobs = project.planned("paper", *DIGITS, "--config", "filters={hidden_units: 9}")
    assert jobs == {"tune": 2, "train": 4, "collect_filters": 1, "fig3": 1, "paper": 1}


def test_one_more_seed_or_size_trains_only_the_new_models(project):
    more = ["seeds=[7, 0]", "sweep={hidden_units: [9, 16, 32]}"]
    jobs = project.planned("tables/sweep.csv", *DIGITS, "--config", *more)
    assert jobs == {"tune": 2, "train": 4 * 4, "score": 4 * 4, "collect_sweep": 1}


def test_two_settings_that_swap_their_values_rerun(project):
    swapped = ["--config", "memory={epochs: 10, trials: 20}"]
    assert project.planned("memory", *DIGITS, *swapped)["measure_recall"] == 1


def test_a_deleted_figure_is_redrawn_and_nothing_else(project):
    figure = project.results / "figures/fig2.png"
    before = figure.read_bytes()
    figure.unlink()
    assert "3 of 3 steps" in project.run(*DIGITS)
    assert figure.read_bytes() == before


def test_snakemakes_own_report(project):
    project.run(*DIGITS, "--report", "own.html")
    assert "fig2.png" in (project.results / "own.html").read_text("utf-8")
