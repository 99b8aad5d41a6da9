import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

PROGRAM = """
import numpy as np
from csrbm.core import kernels
from csrbm.core.kernels import panels
x = np.eye(40, dtype="float32")
result = kernels.logistic(kernels.product(kernels.Batch(x), x, transposed=True), 1.0, x[0] * 0)
assert np.allclose(result, 1 / (1 + np.exp(-x)))
print(len(panels.product.launcher.stats.cache_hits))
"""


def test_jobs_on_two_kinds_of_cpu_share_the_cache(tmp_path):
    cpus = {}, {"NUMBA_CPU_NAME": "generic"}
    for expected_hits in (b"0", b"1"):
        jobs = [
            subprocess.Popen(
                [sys.executable, "-c", PROGRAM],
                env={**os.environ, **cpu, "NUMBA_CACHE_DIR": str(tmp_path)},
                stdout=subprocess.PIPE,
            )
            for cpu in cpus
        ]
        assert [job.communicate()[0].strip() for job in jobs] == [expected_hits] * 2
    assert len(list(tmp_path.rglob("*.product*.nbc"))) == 2


SECOND_USER = """
import os, sys
from pathlib import Path
import numpy as np
from csrbm.core.kernels.rows import estimate_density

estimate_density(np.ones((4, 3)))  # the first user fills the cache
estimate_density.overloads.clear()
estimate_density._clear()
for path in Path(os.environ["NUMBA_CACHE_DIR"]).rglob("*"):
    path.chmod(int(sys.argv[1], 8) if path.is_dir() else int(sys.argv[2], 8))
if os.getuid() == 0:  # whom no permission would stop
    os.setuid(65534)
assert estimate_density(np.ones((4, 3))) == 1
assert estimate_density(np.eye(2, dtype="float32")) == 0.5
print(len(estimate_density.stats.cache_hits))
"""


@pytest.mark.parametrize(
    ("folders", "files", "hits"),
    [("777", "444", b"1"), ("555", "444", b"1"), ("777", "000", b"0")],
    ids=["shared", "read-only", "unreadable"],
)
def test_a_second_user_can_use_a_cache_whose_lock_is_not_theirs(folders, files, hits):
    with tempfile.TemporaryDirectory() as cache:  # pytest's own folders are closed to others
        Path(cache).chmod(0o755)
        command = [sys.executable, "-c", SECOND_USER, folders, files]
        job = subprocess.run(
            command, env={**os.environ, "NUMBA_CACHE_DIR": cache}, capture_output=True
        )
    assert job.stdout.strip() == hits, job.stderr.decode()


def test_every_user_may_take_a_new_lock(tmp_path):
    program = """
from csrbm.core.kernels.rows import estimate_density
with estimate_density._cache._lock() as lock:
    import os
    print(oct(os.stat(lock.lock_file).st_mode & 0o777))
"""
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, umask=0o077)
    assert output.strip() == b"0o666"


def test_kernels_run_where_no_folder_can_hold_a_cache():
    program = """
from numba.core.caching import _CacheLocator
def refuse(self):
    raise PermissionError
_CacheLocator.ensure_cache_path = refuse
import numpy as np
from csrbm.core.kernels.rows import estimate_density
print(estimate_density(np.ones((4, 1))))
"""
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"1.0"


def test_long_compiling_is_announced_once_and_a_warm_start_is_silent(tmp_path):
    program = """
import numpy as np
from csrbm.core.kernels import jit, rows
jit._Notice.patience = 0
rows.estimate_density(np.eye(2)), rows.estimate_density(np.eye(2, dtype="float32"))
"""
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    for n_notices in (1, 0):
        job = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
        assert (job.returncode, job.stderr.count(b"compiling")) == (0, n_notices)


def test_a_small_first_fit_needs_one_kernel():
    program = """
import gc, numba, numpy as np, csrbm
csrbm.RBM(64, n_iter=1).fit_transform(np.random.default_rng(0).random((150, 64)))
kernels = [k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher]
print(*{k.py_func.__module__ for k in kernels if k.overloads and k.stats.cache_path})
"""
    used = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in used if "csrbm" in name] == ["csrbm.core.kernels.row_by_row"]
