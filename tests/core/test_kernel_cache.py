import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock

from csrbm import core
from csrbm.core.kernels import panels

pytestmark = pytest.mark.slow

PROGRAM = """
import numpy as np
from csrbm.core import kernels
from csrbm.core.kernels import panels
x = np.eye(40, dtype="float32")
result = kernels.logistic(kernels.product(kernels.Batch(x), x, transposed=True), 1.0, x[0] * 0)
assert np.allclose(result, 1 / (1 + np.exp(-x)))
print(len(panels.product.launcher.dispatcher.stats.cache_hits))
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
    name = panels.product.launcher.dispatcher.py_func.__qualname__
    assert len(list(tmp_path.rglob(f"{name}/*.nbc"))) == 2


PROBE = """
from csrbm.core.kernels.jit import kernel
from csrbm.core.kernels.probed import times

@kernel
def probe(x):
    return times(x)
"""
PROBED = """
from csrbm.core.kernels.jit import inlined

@inlined
def times(x):
    return {} * x
"""
CALL = """
from csrbm.core.kernels.probe import probe
print(probe(1), len(probe.dispatcher.stats.cache_hits))
"""
AS_ANOTHER_USER = """
import os, numba
from csrbm.core import kernels
kernels.softplus_sum(__import__("numpy").ones((1, 1)))  # loads what Numba imports late
if os.getuid() == 0:  # whom no permission would stop
    os.setuid(65534)
"""


class Package:
    """A copy of `core` with one more kernel, which takes a factor from another file."""

    def __init__(self, root):
        self.root, self.cache, self.home = root, root / "cache", root / "home"
        self.kernels = root / "csrbm/core/kernels"
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(core.__file__).parent, self.kernels.parent, ignore=ignored)
        (root / "csrbm/__init__.py").touch()
        (self.kernels / "probe.py").write_text(PROBE)
        self.set_factor(2)

    def set_factor(self, factor):
        (self.kernels / "probed.py").write_text(PROBED.format(factor))

    def start(self, program):
        folders = {"NUMBA_CACHE_DIR": self.cache, "XDG_CACHE_HOME": self.home, "HOME": self.home}
        return subprocess.Popen(
            [sys.executable, "-B", "-c", program],
            cwd=self.root,
            env=os.environ | folders,
            stdout=subprocess.PIPE,
            text=True,
        )

    def run(self, before=""):
        """The kernel's result, and whether it came from the cache."""
        return self.start(before + CALL).communicate()[0].strip()


@pytest.fixture
def package():
    with tempfile.TemporaryDirectory() as root:  # pytest's own folders are closed to others
        Path(root).chmod(0o755)
        yield Package(Path(root))


def test_an_edited_kernel_runs_as_edited_even_after_a_failed_save(package):
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))"
    assert package.run() == "2 0"
    package.set_factor(3)
    assert package.run() == "3 0"
    (package.kernels / "probe.py").write_text(PROBE.replace("times(x)", "times(x) + 1"))
    assert [package.run(full_disk), package.run(), package.run()] == ["4 0", "4 0", "4 1"]


@pytest.mark.parametrize(("pattern", "length"), [("*.nbi", 0), ("*.nbc", 100)])
def test_a_damaged_cache_costs_one_compilation(package, pattern, length):
    package.run()
    (path,) = package.cache.rglob(pattern)
    os.truncate(path, length)
    assert [package.run(), package.run()] == ["2 0", "2 1"]


@pytest.mark.parametrize(
    ("folders", "files", "hits"),
    [(0o777, 0o444, 1), (0o555, 0o444, 1), (0o777, 0o000, 0)],
    ids=["shared", "read-only", "unreadable"],
)
def test_a_second_user_can_use_a_cache_whose_lock_is_not_theirs(package, folders, files, hits):
    package.run()
    package.home.mkdir()
    package.home.chmod(0o777)
    (index,) = package.cache.rglob("*.nbi")
    for path in index.parent.parent.glob(f"{index.parent.name}*"):  # with the lock
        for inner in [*path.rglob("*"), path]:
            inner.chmod(folders if inner.is_dir() else files)
    assert package.run(AS_ANOTHER_USER) == f"2 {hits}"


def test_a_kernel_is_saved_under_a_lock(package):
    package.run()
    (index,) = package.cache.rglob("*.nbi")
    index.unlink()
    announce = """
from numba.core import event
class Announce(event.Listener):
    def on_start(self, happening): pass
    def on_end(self, happening):
        if happening.data["dispatcher"].py_func.__name__ == "probe":
            print("compiled", flush=True)
event.register("numba:compile", Announce())
"""
    with FileLock(f"{index.parent}.lock"):
        job = package.start(announce + CALL)
        assert job.stdout.readline() == "compiled\n"
        with pytest.raises(subprocess.TimeoutExpired):
            job.wait(2)
        assert not index.exists()
    assert job.communicate()[0] == "2 0\n" and index.exists()


def test_every_user_may_take_a_new_lock(package):
    show_mode = """
import os
from numba.core import event
from csrbm.core.kernels.probe import probe
class ShowMode(event.Listener):
    def on_start(self, happening): pass
    def on_end(self, happening):
        if path := getattr(happening.data["dispatcher"].py_func, "lock_path", None):
            print(oct(os.stat(path).st_mode & 0o777))
event.register("numba:compile", ShowMode())
os.umask(0o077)
"""
    assert package.run(show_mode).split()[0] == "0o666"


def test_a_deep_installation_keeps_its_paths_within_the_limit_of_windows(package):
    # Python from the Microsoft Store has the longest path of the usual installations.
    site_packages = (
        "C:/Users/a.long.user.name/AppData/Local/Packages/"
        "PythonSoftwareFoundation.Python.3.11_qbz5n2kfra8p0/"
        "LocalCache/local-packages/Python311/site-packages"
    )
    module = "x" * max(len(path.stem) for path in package.kernels.glob("*.py"))
    long_name = f"probe = kernel(probe, '{'x' * 40}')"
    (package.kernels / f"{module}.py").write_text(PROBE.replace("@kernel", "") + long_name)
    # Numba writes each file under a longer name, and then renames it.
    show_drafts = f"""
import sys, numpy as np
from csrbm.core.kernels.{module} import probe
sys.addaudithook(lambda event, arguments: event == "os.rename" and print(arguments[0]))
for code in "bBhHiIqQfd":  # so that a file's number has two digits
    probe(np.dtype(code).type(1))
"""
    drafts = package.start(show_drafts).communicate()[0].splitlines()
    longest = max(len(str(Path(draft).relative_to(package.cache))) for draft in drafts)
    assert len(f"{site_packages}/csrbm/core/kernels/__pycache__/") + longest < 260


def test_kernels_run_where_no_folder_can_hold_a_cache(package):
    for path in (package.cache, package.home, package.kernels / "__pycache__"):
        path.touch()  # a file in each folder's place
    assert package.run() == "2 0"


def test_long_compiling_is_announced_once_and_a_warm_start_is_silent(tmp_path):
    program = """
import numpy as np
from csrbm.core.kernels import add_rows, jit
jit._Notice.patience = 0
for x in (np.eye(2), np.eye(2, dtype="float32")):
    add_rows(np.zeros(2), x, np.arange(2), np.ones(2))
"""
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    for n_notices in (1, 0):
        job = subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True)
        assert (job.returncode, job.stderr.count(b"compiling")) == (0, n_notices)


def test_a_small_first_fit_needs_one_kernel():
    program = """
import gc, numba, numpy as np, csrbm
rbm = csrbm.RBM(64, batch_size=100, n_iter=1, centered=False, sample_visible=True)
rbm.fit_transform(np.random.default_rng(0).random((150, 64)))
kernels = [k for k in gc.get_objects() if type(k) is numba.core.registry.CPUDispatcher]
print(*{k.py_func.__module__ for k in kernels if k.overloads and k.stats.cache_path})
"""
    used = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in used if "csrbm" in name] == ["csrbm.core.kernels.row_by_row"]


def test_a_large_first_fit_compiles_nothing_needless_and_a_full_cache_changes_no_bit(tmp_path):
    program = """
import gc, json, zlib, numba, numpy as np, csrbm
from numba.core import event
X = np.random.default_rng(0).random((200, 784), "float32") ** 9
rbm = csrbm.RBM(100, batch_size=100, n_iter=1, centered=False, sample_visible=True, random_state=0)
with event.install_recorder("numba:compile") as recorder:
    rbm.fit(X)
compiled = [
    (e.data["dispatcher"].py_func, [str(numba.types.unliteral(kind)) for kind in e.data["args"]])
    for _, e in recorder.buffer
    if e.is_start
]
versions = [(f.__module__, f.__qualname__, *kinds) for f, kinds in compiled]
print(json.dumps([zlib.crc32(rbm.components_.tobytes()), gc.isenabled(), versions]))
"""
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    (checksum, is_collecting, versions), warm = (
        json.loads(subprocess.check_output([sys.executable, "-c", program], env=environment))
        for _ in range(2)
    )
    assert is_collecting and warm == [checksum, True, []]
    # Numba's versions of NumPy's functions are slow to compile, unlike its `min` and `max`.
    versions = [version for version in versions if version[0] != "numba.cpython.builtins"]
    assert {module.split(".")[0] for module, *_ in versions} == {"csrbm"}
    assert [version for version in versions if versions.count(version) > 1] == []
