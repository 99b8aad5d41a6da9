"""Runs that are killed: what they leave running, and what they record."""

import json
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from filelock import FileLock
from projects import TINY, Project, collecting_job, wait_until

from csrbm.study.runner import job

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))


def slow_run(project, run):
    """Its words, and the checkpoint of its one long job."""
    overlay = {
        "run": run,
        "targets": ["fig2"],
        "checkpoint_seconds": 0.1,
        "training": {"epochs": 60},
        "methods": project.slow_method(),
        "sweep": {"methods": ["slow"]},
    }
    checkpoint = f"results/{run}/logs/train/slow/h8/seed0.checkpoints/model.npz"
    return [*TINY, project.write(f"{run}.yaml", overlay)], project.folder / checkpoint


def test_killing_only_snakemake_leaves_no_job_that_spoils_the_next_run(project):
    words, checkpoint = slow_run(project, "orphan")
    words.insert(0, "models/slow/h8/seed0.npz")
    with project.dawdling():
        process = project.start(*words)
        wait_until(checkpoint.exists, process)
        process.kill()
        process.communicate()  # returns once nothing holds its output open
    assert checkpoint.exists() and not (project.folder / "results/orphan" / words[0]).exists()
    project.run(*words)
    assert "Resuming" in checkpoint.parent.with_suffix(".log").read_text()


def test_a_job_waits_for_an_earlier_one_on_the_same_files(tmp_path, caplog):
    """As on a cluster, where a killed run's jobs live on."""
    (tmp_path / "rows.json").write_text('[{"seed": 0}]')
    with ThreadPoolExecutor(1) as pool:
        with FileLock(tmp_path / "held.lock"):
            waiting = pool.submit(job.run, collecting_job(tmp_path, "held"))
            # The same work under another log shows how long the job would have taken.
            for _ in range(5):
                job.run(collecting_job(tmp_path, "free"))
            assert not waiting.done() and not (tmp_path / "held.csv").exists()
        waiting.result()
    assert (tmp_path / "held.csv").exists() and "Waiting for another job" in caplog.text


def test_every_part_of_a_killed_run_and_of_its_jobs_is_timed(project):
    words, checkpoint = slow_run(project, "parts")
    with project.dawdling():
        process = project.start(*words)
        wait_until(checkpoint.exists, process)
        time.sleep(0.5)
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    project.run(*words)

    root = project.folder / "results/parts"
    killed, resumed = json.loads((root / "provenance/runs.json").read_text())
    assert killed["wall_seconds"] > 0.3 and resumed["wall_seconds"] > 0
    assert (killed["outcome"], resumed["outcome"]) == ("unfinished", "succeeded")
    attempts = json.loads((root / "logs/train/slow/h8/seed0.time.json").read_text())["attempts"]
    train = pd.read_csv(root / "timings/compute.csv", index_col="rule").loc["train"]
    assert train["attempts"] == 2 and attempts[0]["seconds"] > 0
    assert 60 * train["minutes"] == pytest.approx(sum(a["seconds"] for a in attempts), rel=1e-4)
