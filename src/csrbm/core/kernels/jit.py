"""Numba compilation, with a disk cache that parallel jobs and mixed clusters can share."""

import hashlib
import logging
import math
import pickle
import shutil
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from filelock import FileLock
from numba.core import caching, event
from platformdirs import user_cache_path

from csrbm.core.kernels.compiler import VECTOR_BITS, Pipeline, is_ours

_config: Any = numba.config  # which makes its attributes from NUMBA_ variables at run time
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    # Sums may be reordered, but NaN and infinity keep their meaning.
    "fastmath": {"contract", "reassoc", "nsz"},
    "pipeline_class": Pipeline,
}
_INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

# Numba watches only a function's own file, but kernels also hold code from the others. So each
# version of this package's source has a folder of its own, in which no old machine code can lie.
_HERE = Path(__file__).parent
_SOURCE = b"".join(path.read_bytes() for path in sorted(_HERE.glob("*.py")))
_SETTINGS = f"{numba.__version__} {VECTOR_BITS}".encode()
_VERSION = f"kernels-{hashlib.sha256(_SOURCE + _SETTINGS).hexdigest()[:8]}"
_SHARED_CACHE = Path(_config.CACHE_DIR or _HERE / "__pycache__").absolute() / _VERSION
_USERS_CACHE = user_cache_path("csrbm") / _VERSION
_held = threading.local()


class _ShortPaths(caching.InTreeCacheLocator):
    """Puts a function's files straight into its `cache_folder`. Numba would add 50 characters."""

    def __init__(self, function: Any, source: str) -> None:
        super().__init__(function, source)
        self._folder = function.cache_folder

    def get_cache_path(self) -> str:
        return str(self._folder)

    def get_disambiguator(self) -> str:
        return ""

    def get_source_stamp(self) -> str:
        return _VERSION  # not a file's time, since several installations may share the folder


def _cached_in(folder: Path, function: Any) -> Any:
    """The function with Numba's cache in this folder, or None if the folder is not writable."""
    function.cache_folder, before = folder, _config.CACHE_LOCATOR_CLASSES
    _config.CACHE_LOCATOR_CLASSES = f"{__name__}.{_ShortPaths.__name__}"
    try:
        return numba.njit(function, cache=True, **_OPTIONS)
    except RuntimeError:
        return None
    finally:
        _config.CACHE_LOCATOR_CLASSES = before


class _Kernel:
    """A compiled function, to which a faulty cache costs nothing but time."""

    def __init__(self, function: Any) -> None:
        name = function.__qualname__
        self._uncached = numba.njit(function, **_OPTIONS)
        self._folder = _SHARED_CACHE / name
        self.dispatcher = _cached_in(self._folder, function)
        if self.dispatcher is None:  # Numba reads only where it may write, so take a copy
            self._folder = _USERS_CACHE / name
            self.dispatcher = _cached_in(self._folder, function) or self._uncached
            self._copy_from(_SHARED_CACHE / name)
        function.lock_path = f"{self._folder}.lock"

    def _copy_from(self, shared: Path) -> None:
        if (own := self.dispatcher.stats.cache_path) and not any(Path(own).iterdir()):
            with suppress(OSError):
                for path in shared.iterdir():
                    shutil.copyfile(path, Path(own) / path.name)

    def __call__(self, *arguments: Any) -> Any:
        for _ in range(3):  # the cache can fail in reading, and then in writing
            try:
                return self.dispatcher(*arguments)
            except (OSError, EOFError, pickle.UnpicklingError):  # before the kernel has run
                shutil.rmtree(self._folder, ignore_errors=True)
            finally:
                if lock := vars(_held).pop("lock", None):
                    lock.release()
        self.dispatcher = self._uncached
        return self.dispatcher(*arguments)


class _LockBeforeSaving(event.Listener):
    """Two processes that save at once pick one file name, and later load each other's code.

    Numba saves a kernel straight after compiling it. `_Kernel` then releases the lock.
    """

    def on_start(self, happening: Any) -> None:
        pass

    def on_end(self, happening: Any) -> None:
        if path := getattr(happening.data["dispatcher"].py_func, "lock_path", None):
            _held.lock = FileLock(path, mode=0o666)
            with suppress(OSError):  # the lock is another user's, or the folder cannot hold one
                _held.lock.acquire()


class _Notice(event.Listener):
    """Says once that kernels are being compiled, when that has taken a few seconds."""

    patience = 3.0

    def __init__(self) -> None:
        self._depth, self._seconds, self._since = 0, 0.0, 0.0

    def _note(self, happening: Any, change: int) -> None:
        if not is_ours(happening):
            return
        now = time.perf_counter()
        self._seconds += now - self._since if self._depth else 0
        self._depth, self._since = self._depth + change, now
        if self._seconds > self.patience:
            self._seconds = -math.inf
            logging.getLogger("csrbm").warning(
                "csrbm is compiling its kernels for this CPU, which can take half a minute. "
                "They are kept for later runs."
            )

    def on_start(self, happening: Any) -> None:
        self._note(happening, 1)

    def on_end(self, happening: Any) -> None:
        self._note(happening, -1)


event.register("numba:compile", _Notice())
event.register("numba:compile", _LockBeforeSaving())


def kernel(function: Callable[..., Any], name: str = "", **constants: Any) -> Any:
    """Compile on first call, and keep the machine code on disk.

    With a `name`, it is a version of the function in which `constants` replace some globals.
    """
    # A closure would not do: Numba's key holds its cells, which differ from process to process.
    version = FunctionType(function.__code__, function.__globals__ | constants)
    # The name goes into the cache's paths, of which Windows allows only 260 characters.
    whole_name = f"{function.__module__}.{name or function.__qualname__}"
    version.__qualname__ = hashlib.sha256(whole_name.encode()).hexdigest()[:6]
    return _Kernel(version)


def part_of_kernel(function: Callable[..., Any]) -> Any:
    """Only a kernel calls it, and that kernel's cache keeps its code.

    Pass a constant as `np.intp(0)`, say. Numba compiles another version for each bare one.
    """
    return numba.njit(function, **_INNER_OPTIONS)


def inlined(function: Callable[..., Any]) -> Any:
    """A piece of a kernel's inner loop. It cannot allocate, and so counts no references."""
    options: dict[str, Any] = {**_INNER_OPTIONS, "forceinline": True, "_nrt": False}
    return numba.njit(function, **options)


def pasted(function: Callable[..., Any]) -> Any:
    """Its source goes into its caller, so that the parts it calls are optimised once less."""
    return numba.njit(function, inline="always")
