"""No result outlives what it was made from, and nothing is made twice."""

import ast
import os
import sys
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from projects import TINY, Project, collecting_job

from csrbm.study.runner import job
from csrbm.study.shared.source_code import (
    penalty_digest,
    penalty_digests,
    source_digest,
    without_prose,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"))


def test_users_data_is_known_by_its_content_and_not_its_date(project, rng):
    path = project.folder / "mine.npz"
    X, y = rng.random((3000, 64)), np.arange(3000) % 3
    np.savez(path, X=X, y=y)
    assert path.stat().st_size > 1.5e6  # Snakemake compares no checksums of such files
    overlay = {"run": "mine", "data": {"path": path.name, "scale": "none"}}
    words = ["data.npz", *TINY, project.write("mine.yaml", overlay)]
    project.run(*words)
    path.write_bytes(path.read_bytes())
    outcomes = [project.planned(*words)]
    np.savez(path, X=X[::-1], y=y)
    os.utime(path, (1e9, 1e9))
    assert [*outcomes, project.planned(*words)] == [{}, {"prepare_data": 1}]


def test_what_the_config_drops_leaves_the_current_results(project):
    root = project.folder / "results/drop"
    small = {"run": "drop", "sweep": {"methods": ["plain"]}}
    project.run(*TINY, project.write("drop.yaml", small | {"seeds": [0, 1]}))
    (root / "tables/my notes.md").write_text("mine")
    project.run(*TINY, project.write("drop.yaml", small | {"targets": ["fig2"]}))

    compute = pd.read_csv(root / "timings/compute.csv", index_col="rule")["jobs"]
    stems = {path.stem for path in (root / "tables").iterdir()}
    assert (compute.to_dict(), stems) == (
        {"score": 1, "score_pixels": 1, "train": 1},
        {"fig2", "lambdas", "pixels", "sweep", "tuning", "deep_tuning", "my notes"},
    )
    assert (root / "models/plain/h8/seed1.npz").exists()


def test_a_step_that_imports_a_public_name_depends_on_its_code(tmp_path):
    project = Project(tmp_path, copy_sources=True)
    (step,) = (project.folder / "src/csrbm/study").rglob("prepare.py")
    words = ["data.npz", *TINY, "--config", "run=scan"]
    with project.edited(step, b"\n\ndef unused():\n    from csrbm import WorkingSetSVC\n"):
        project.run(*words)
        with project.edited("src/csrbm/core/svm/dual.py"):
            assert project.planned(*words) == {"prepare_data": 1}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("from csrbm import RBM", "estimators/rbm.py"),
        ("from csrbm import *", "estimators/svc.py"),
        ("import csrbm\ncsrbm.SOM()", "estimators/som.py"),
        ("import csrbm as c\nc.DBM()", "estimators/deep.py"),
        ("import csrbm.core.training.som", "core/training/som.py"),
        ("import csrbm.core.training.som as som", "core/training/som.py"),
        ("from csrbm.core import kernels", "core/kernels/__init__.py"),
        ("from . import records", "study/shared/records.py"),
        ("from ...core.training.som import update", "core/training/som.py"),
    ],
)
def test_the_scan_sees_every_form_of_import(source, expected):
    from csrbm.study.runner.dependencies import imported_files

    files = imported_files(ast.parse(source), "csrbm.study.shared")
    assert any(file.as_posix().endswith(f"csrbm/{expected}") for file in files)
    assert len(files) <= 2 or "*" in source


def test_docstrings_and_comments_are_no_part_of_the_code():
    bare = "class A:\n    def f(self):\n        return 'text'\n"
    told = '"One."\nclass A:\n    "Two."\n    def f(self):\n        "Three."\n'
    told += '        return "text"  # why\n'
    bare, told, other = (
        ast.unparse(without_prose(s)) for s in (bare, told, bare.replace("x", "s"))
    )
    assert bare == told != other


def test_a_job_refuses_code_that_changed_after_it_was_planned(tmp_path):
    with pytest.raises(ValueError, match="has changed since this run began"):
        job.run(collecting_job(tmp_path, "t", digest="0123"))


@pytest.mark.parametrize(("version", "matters"), [("{}.{}.99", False), ("{}.99.0", True)])
def test_a_new_minor_version_of_numpy_is_a_change(project, tmp_path, monkeypatch, version, matters):
    words = "data.npz", *TINY, "--config", "run=versions"
    project.run(*words)
    version = version.format(*np.__version__.split("."))
    (tmp_path / "numpy-9.dist-info").mkdir()
    (tmp_path / "numpy-9.dist-info/METADATA").write_text(f"Name: numpy\nVersion: {version}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert bool(project.planned(*words)) == matters


@pytest.mark.parametrize(
    ("edited", "matters"),
    [
        ("lab/rules.py", True),
        ("lab/__init__.py", True),
        ("lab/base.py", True),
        ("helpers.py", True),
        ("spaces/deep.py", True),
        ("lab/notes.py", False),
    ],
)
def test_a_users_rule_is_known_by_the_files_that_it_imports(tmp_path, monkeypatch, edited, matters):
    files = {
        "lab/rules.py": "import numpy\nfrom .base import Base",
        "lab/__init__.py": "",
        "lab/base.py": "def signal():\n    import helpers, absent",
        "helpers.py": "from spaces.deep import STRENGTH",
        "spaces/deep.py": "STRENGTH = 1",
        "lab/notes.py": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    try:
        before = source_digest("lab.rules:Mine")
        (tmp_path / edited).write_text(files[edited] + "\nedit = 1")
        assert (source_digest("lab.rules:Mine") != before) == matters
    finally:
        for name in [name for name in sys.modules if name.split(".")[0] in ("lab", "spaces")]:
            del sys.modules[name]


@pytest.mark.parametrize("form", ["{}", "np.array([{}])", "Namespace(rates={{'a': {}}})"])
def test_a_value_that_a_rule_reads_on_import_is_part_of_it(tmp_path, monkeypatch, form):
    imports = "import os\nimport numpy as np\nfrom argparse import Namespace\n"
    value = form.format("float(os.environ['STRENGTH'])")
    (tmp_path / "read_rules.py").write_text(f"{imports}VALUE = {value}")
    monkeypatch.syspath_prepend(tmp_path)
    digests = []
    for strength in "050":
        monkeypatch.setenv("STRENGTH", strength)
        import_module("read_rules")
        digests.append(penalty_digest("read_rules:Mine"))
        del sys.modules["read_rules"], penalty_digests["read_rules:Mine"]
    assert digests[0] == digests[2] != digests[1]
