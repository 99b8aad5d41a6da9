"""Small real runs: on other core counts, killed, misconfigured, and on the user's own data."""

import os
import signal

import numpy as np
import pandas as pd
import pytest
import yaml
from filelock import FileLock
from projects import TINY, Project, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))


def test_tables_do_not_depend_on_the_cores(project):
    tables = []
    for cores in (1, 2):
        paths = ["tables/sweep.csv", "tables/deep.csv"]
        project.run(*paths, *TINY, "--config", f"run=on{cores}", cores=cores)
        tables.append(
            [(project.folder / f"results/on{cores}/{path}").read_bytes() for path in paths]
        )
    assert tables[0] == tables[1]


def test_a_killed_run_carries_on_to_the_same_bits(project):
    model = "models/slow/h8/seed0.npz"

    def words(run):
        overlay = {"training": {"epochs": 60}, "checkpoint_seconds": 0.1, "run": run}
        name = project.write(f"{run}.yaml", overlay | {"methods": project.slow_method()})
        return [model, *TINY, name]

    stem = project.folder / "results/killed/logs/train/slow/h8/seed0"
    checkpoint, saved = stem.with_suffix(".checkpoints") / "model.npz", b""
    for ending in (signal.SIGKILL, signal.SIGINT):
        with project.dawdling():
            process = project.start(*words("killed"))
            wait_until(
                lambda old=saved: checkpoint.exists() and checkpoint.read_bytes() != old, process
            )
            os.killpg(process.pid, ending)
            output, _ = process.communicate()
        assert not (project.folder / "results/killed" / model).exists()
        saved = checkpoint.read_bytes()
    assert output.endswith("csrbm: interrupted. Run the same command to carry on.\n")

    for run in ("killed", "whole"):
        project.run(*words(run))
    log = stem.with_suffix(".log").read_text()
    # It repeats the first epoch and the last saved one, as a check, and none between.
    assert "Resuming" in log and "'epoch': 2," not in log and not checkpoint.exists()
    killed, whole = (
        np.load(project.folder / "results" / run / model) for run in ("killed", "whole")
    )
    with killed, whole:
        assert {k: v.tobytes() for k, v in killed.items()} == {
            k: v.tobytes() for k, v in whole.items()
        }


def test_a_baseline_at_lambda_zero_is_the_plain_model_trained_and_scored_once(project):
    overlay = {
        "run": "once",
        "methods": {"squared_error": {"grid": [0]}},
        "sweep": {"methods": ["plain", "squared_error"]},
    }
    root, table = project.folder / "results/once", "tables/sweep.csv"
    words = table, *TINY, project.write("once.yaml", overlay)
    for forcing in ([], ["--forcerun", "score"]):
        project.run(*words, *forcing)
        for rule in ("train", "score"):
            logs = [path.read_text() for path in root.glob(f"logs/{rule}/*/h8/seed0.log")]
            is_forced = rule in forcing  # and so computes, where it could have copied
            assert sorted("has had this call" in log for log in logs) == [False, not is_forced]
    rows = pd.read_csv(root / table).set_index(["method", "kernel"])["accuracy"]
    assert rows["plain"].equals(rows["squared_error"])


def test_a_bad_config_stops_before_any_job(project):
    output = project.run("--config", "run=bad", "training={epoch: 3}", fails=True)
    assert "training.epoch: unknown key" in output and "Traceback" not in output
    assert not (project.folder / "results/bad").exists()


def test_a_table_of_ones_own(project, rng):
    labels = rng.choice(["<b>oak</b>", "NA", "érable; rouge"], 300)
    frame = pd.DataFrame(rng.normal(size=(300, 5))).add_prefix("x").assign(species=labels)
    frame["x0"] += 9 * (labels == "NA")
    frame["x1"] += 9 * (labels == "<b>oak</b>")
    path = project.folder / "my trees' $1.csv"
    frame.to_csv(path, sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    overlay = {
        "run": "own",
        "targets": ["fig2", "fig3"],
        "data": {"path": path.name, "label_column": "species", "scale": "columns"},
        "training": {"epochs": 100},
        "methods": {"plain": {"label": "<script>$x^$"}},
        "sweep": {"methods": ["plain"]},
        "filters": {"hidden_units": 8},
    }
    (project.folder / "own.yaml").write_text(yaml.safe_dump(overlay))
    project.run(*TINY, "own.yaml")
    assert pd.read_csv(project.folder / "results/own/tables/sweep.csv")["accuracy"].min() > 0.9
    page = (project.folder / "results/own/report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script>" not in page and "<b>oak" not in page

    with path.open("a") as file:
        file.write("1;2;three;4;5;NA\r\n")
    output = project.run(*TINY, "own.yaml", fails=True)
    assert "row 302, column 'x2'" in output and "Traceback" not in output


def test_text_columns_need_encoding_and_an_edit_to_a_rule_retrains_only_its_models(tmp_path, rng):
    project = Project(tmp_path)
    columns = {"x": rng.random(90), "soil": rng.choice(["clay", "sand"], 90), "y": [0, 1, 2] * 30}
    pd.DataFrame(columns).to_csv(tmp_path / "rows.csv", index=False)
    overlay = {
        "data": {"path": "rows.csv", "label_column": "y", "scale": "columns"},
        "methods": project.slow_method(),
        "sweep": {"methods": ["plain", "slow"]},
    }
    words = "tables/sweep.csv", *TINY, project.write("own.yaml", overlay)
    assert "set data.encode: true" in project.run(*words, fails=True)
    overlay["data"]["encode"] = True
    project.write("own.yaml", overlay)
    project.run(*words)
    with project.edited("slow_rule.py"):
        assert project.planned(*words) == {"train": 1, "score": 1, "collect_sweep": 1}


def test_a_second_run_into_the_same_folder_is_refused(project):
    with FileLock(project.folder / "results/busy/.lock"):
        output = project.run(*TINY, "--config", "run=busy", fails=True)
    assert "Another run" in output and not (project.folder / "results/busy/data.npz").exists()


def test_a_mirrors_password_is_written_nowhere_in_the_runs_folder(project):
    overlay = {"run": "secret", "data": {"mirrors": ["http://me:hunter2@127.0.0.1:9/mnist/"]}}
    words = "data.npz", *TINY, project.write("secret.yaml", overlay)
    output = project.run(*words) + project.run(*words, "--report", "own.html")
    root = project.folder / "results/secret"
    assert "http://127.0.0.1:9/mnist/" in (root / "provenance/config.yaml").read_text()
    written = b"".join(path.read_bytes() for path in root.rglob("*") if path.is_file())
    assert b"hunter2" not in written and "hunter2" not in output
