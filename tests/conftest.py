import os
import sys

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import settings
from projects import DIGITS, Project
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
threadpool_limits(1)


@pytest.fixture(autouse=True)
def isolated_data(monkeypatch, tmp_path):
    """No test sees the user's data, cache or package index."""
    monkeypatch.delenv("CSRBM_DATA_DIR", raising=False)
    monkeypatch.setenv("CSRBM_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")


@pytest.fixture
def terminal(capsys, monkeypatch):
    """Standard error passes for a terminal, so that progress bars are drawn."""
    monkeypatch.setattr(type(sys.stderr), "isatty", lambda _: True)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def digits():
    X, y = load_digits(return_X_y=True)
    return (X / 16).astype(np.float32), y


@pytest.fixture(scope="session")
def digits_run(tmp_path_factory):
    """A project in which the digits preset has run. Parallel test workers share the one run."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "a project"
    with FileLock(folder.with_suffix(".lock")):
        is_new = not folder.exists()
        project = Project(folder)
        if is_new:
            project.run(*DIGITS)
    project.results = folder / "results" / "digits"
    return project
