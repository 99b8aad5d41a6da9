"""Each mistake gets a message before any job starts, and no traceback."""

import errno
import fcntl
import os
import subprocess
import sys

import numpy as np
import pytest
from projects import TINY, Project

from csrbm.study.runner import folder
from csrbm.study.shared import locks

pytestmark = pytest.mark.slow

DISTORTED = "deep: {recipes: {standard: {distortion: {shift: 1}}}}"


def reproduce(folder, *words, **environment):
    command = [sys.executable, "-m", "csrbm", "reproduce", *words]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True
    )


def assert_refused(result, message):
    output = result.stdout + result.stderr
    assert result.returncode and message in output, output
    assert "Traceback" not in output and "rule prepare_data:" not in output, output


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            b"seeds: [0]\ndata:\n  name: digits\n  name: mnist\n",
            "line 4: the key 'name' is repeated",
        ),
        ("run: caf\u00e9".encode("cp1252"), "not UTF-8"),
        ("run: a".encode("utf-16"), "not UTF-8"),
        (b"run: [a", "not valid YAML"),
        (b"# nothing", "holds no config"),
        (None, "Cannot read the config file mine.yaml"),
        (b"data: {test_size: 5000, evaluate_on: validation}", "5,000 test rows, of 1,797"),
        (
            f"data: {{path: rows.npz, scale: none}}\n{DISTORTED}".encode(),
            "square images, and rows have 5",
        ),
    ],
)
def test_a_bad_file(tmp_path, content, message):
    np.savez(tmp_path / "rows.npz", X=np.eye(5)[np.arange(60) % 5], y=np.arange(60) % 5)
    if content is not None:
        (tmp_path / "mine.yaml").write_bytes(content)
    assert_refused(reproduce(tmp_path, *TINY, "mine.yaml"), message)


def test_a_deep_table_without_arms(tmp_path):
    (tmp_path / "mine.yaml").write_text("targets: [fig2]\ndeep: {arms: []}")
    assert_refused(reproduce(tmp_path, "table1", *TINY, "mine.yaml"), "deep.arms is empty")


def test_a_dotted_key(tmp_path):
    result = reproduce(tmp_path, *TINY, "--config", "training.epochs=5")
    assert_refused(result, "--config 'training={epochs: 5}'")


def test_a_machine_without_which(tmp_path):
    assert_refused(reproduce(tmp_path, *TINY, PATH=str(tmp_path)), "needs the program `which`")


def test_snakemake_itself_refuses_a_repeated_key(tmp_path):
    project = Project(tmp_path)
    with project.edited("config.yaml", b"seeds: [7]\n"):
        output = project.run("--dry-run", fails=True)
    assert "'seeds' is repeated" in output and "Traceback" not in output


@pytest.mark.parametrize(
    ("name", "words"), [("010", []), ("2026-12-26", []), ("1.10", ["--config", "run=1.10"])]
)
def test_a_run_keeps_its_name_as_typed(tmp_path, name, words):
    (tmp_path / "mine.yaml").write_text("run: 010" if words else f"run: {name}")
    result = reproduce(tmp_path, "data.npz", *TINY, "mine.yaml", *words)
    assert (tmp_path / "results" / name / "data.npz").exists(), result.stderr


@pytest.mark.parametrize(
    ("words", "successor"),
    [
        (["matched_fig3"], "use `fig3`"),
        (["figures/matched_fig2.png"], "use `figures/fig2.png`"),
        (["ranking"], "`csrbm compare`"),
        (["--preset", "paper"], "`thousand_epochs`"),
        (["--preset", "quik"], "The presets are closest, control"),
    ],
)
def test_an_old_target_or_preset_names_its_successor(tmp_path, words, successor):
    assert_refused(reproduce(tmp_path, *words), successor)


def test_a_file_system_without_flock_is_named(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", refuse)
    for take in (folder.lock, lambda root: locks.wait_for(root / "job.lock")):
        with pytest.raises(OSError, match=r"cannot lock files \(Function not implemented\)"):
            take(tmp_path)
