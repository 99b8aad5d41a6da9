"""n_jobs: the same bits for any count, wherever the fit runs."""

import multiprocessing
import threading

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

from csrbm import (
    DBM,
    DBN,
    RBM,
    Competitive,
    DeepClassifier,
    Penalty,
    WorkingSetSVC,
    log_partition,
)
from csrbm.core import kernels
from csrbm.core.kernels import team
from csrbm.estimators import threads

RNG = np.random.default_rng(0)
X = (RNG.random((530, 261)) * (RNG.random((530, 261)) < 0.3)).astype(np.float32)
Y = X[:, :4].argmax(axis=1)
SHORT = {"n_iter": 2, "random_state": 0}
MODELS = [
    RBM(135, **SHORT),
    RBM(135, batch_size=100, sample_visible=True, centered=False, **SHORT),
    RBM(13, persistent=True, penalty=Competitive(), **SHORT),
    RBM(135, centered=True, **SHORT),
    RBM(135, centered=True, dropout=0.2, **SHORT),
    RBM(135, visible="gaussian", **SHORT),
    DBN((135, 20), **SHORT),
    DBM((135, 20), joint_iter=1, **SHORT),
    DeepClassifier(DBM((135, 20), **SHORT), adversarial=0.1, **SHORT),
    WorkingSetSVC(),
]


@pytest.fixture(autouse=True)
def many_cores(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 3)
    monkeypatch.setattr("joblib._parallel_backends.cpu_count", lambda: 3)


def answers(model):
    model.fit(X, Y)
    if hasattr(model, "transform"):
        return np.hstack([model.transform(X).ravel(), model.sample(11, n_steps=3).ravel()])
    if isinstance(model, WorkingSetSVC):
        return model.decision_function(X)
    return model.predict_log_proba(X)


@pytest.mark.filterwarnings("ignore:DeepClassifier has hardly learnt")
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_any_count_gives_the_same_bits(model):
    with threadpool_limits(2):
        expected = answers(clone(model))
    for n_jobs in (2, -1):
        assert_array_equal(answers(clone(model).set_params(n_jobs=n_jobs)), expected)


def test_annealing_gives_the_same_bits():
    rbm = RBM(20, **SHORT).fit(X)
    assert len({log_partition(rbm, "ais", n_temperatures=20, n_jobs=n) for n in (None, 2, 3)}) == 1


def test_parts_run_at_the_same_time():
    def meet(part, n_parts, flags):
        """Each part says that it has begun, and waits for a while for the other to say so."""
        team._change(flags, part, 0, 1)
        for _ in range(10**10):
            if team._state(flags, 1 - part):
                flags[part, 1] = 1
                return

    flags = np.zeros((2, 16), np.int64)
    with kernels.threads(2):
        team.threaded(meet)(flags)
    assert flags[:, 1].all()


class Watcher(Penalty):
    seen = []  # noqa: RUF012

    def signal(self, phase, memory):
        blas = {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}
        self.seen.append((threading.active_count(), blas))
        if len(self.seen) == 2:
            raise KeyboardInterrupt
        return 0


def test_threads_exist_only_during_an_epoch_even_one_that_is_interrupted():
    Watcher.seen.clear()
    with threadpool_limits(2):
        n_threads, pools = threading.active_count(), threadpool_info()
        with pytest.raises(KeyboardInterrupt):
            RBM(8, penalty=Watcher(), n_jobs=3).fit(X)
        assert Watcher.seen[0] == (n_threads + 2, {1})
        assert (threading.active_count(), threadpool_info()) == (n_threads, pools)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
def test_fits_survive_fork_and_joblib():
    model = RBM(135, n_jobs=2, **SHORT)
    expected = answers(model)
    with kernels.threads(2), multiprocessing.get_context("fork").Pool(1) as pool:
        # The child inherits a team without its helpers, which `n_jobs=None` then uses.
        found = pool.map_async(answers, [model, RBM(135, **SHORT)]).get(100)
    for backend in ("threading", "loky"):
        found += joblib.Parallel(2, backend=backend)(
            joblib.delayed(answers)(clone(model)) for _ in range(2)
        )
    assert_array_equal(found, [expected] * 6)


def test_counts():
    assert [threads.count(n) for n in (None, 1, 2, 9, -1, -2, -9)] == [1, 1, 2, 3, 3, 2, 1]
    for model in (RBM(n_jobs=0), WorkingSetSVC(n_jobs=0)):
        with pytest.raises(ValueError, match="n_jobs"):
            model.fit(X, Y)
