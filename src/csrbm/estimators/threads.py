"""What `n_jobs` means."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from numbers import Integral
from typing import Any

import joblib
from sklearn.utils._param_validation import Interval
from threadpoolctl import ThreadpoolController

from csrbm.core import kernels

N_JOBS = [
    Interval(Integral, 1, None, closed="left"),
    Interval(Integral, None, -1, closed="right"),
    None,
]


def count(n_jobs: int | None) -> int:
    """None is 1, and -1 is every core. More threads than cores would only wait for each other."""
    if n_jobs is None or n_jobs == 1:
        return 1
    with joblib.parallel_config(backend="threading"):  # processes have limits that threads lack
        return int(min(joblib.effective_n_jobs(n_jobs), joblib.cpu_count()))


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


class _OneBlasThread:
    """BLAS's own threads would change the bits, and take the cores from ours.

    The limit is the whole process's, so the first of several fits sets it and the last lifts it.
    """

    def __init__(self) -> None:
        self.n_users, self.limit = 0, ExitStack()
        self.renew_lock()

    def renew_lock(self) -> None:
        self.lock = threading.Lock()

    def __enter__(self) -> None:
        with self.lock:
            if not self.n_users:
                self.limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self.n_users += 1

    def __exit__(self, *_: Any) -> None:
        with self.lock:
            self.n_users -= 1
            if not self.n_users:
                self.limit.close()


one_blas_thread = _OneBlasThread()
if hasattr(os, "register_at_fork"):  # another thread may hold the lock at that moment
    os.register_at_fork(after_in_child=one_blas_thread.renew_lock)


@contextmanager
def in_kernels(n_jobs: int | None) -> Iterator[None]:
    """Share each kernel among the threads. None keeps those of an enclosing estimator."""
    with one_blas_thread, nullcontext() if n_jobs is None else kernels.threads(count(n_jobs)):
        yield
