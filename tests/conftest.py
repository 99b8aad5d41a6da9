import numpy as np
import pytest
from hypothesis import settings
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
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def digits():
    X, y = load_digits(return_X_y=True)
    return (X / 16).astype(np.float32), y
