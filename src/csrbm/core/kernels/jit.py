"""Numba compilation, with a disk cache that parallel jobs and mixed clusters can share."""

import hashlib
import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from filelock import FileLock
from numba.core import event
from numba.core.caching import FunctionCache


@cache
def _source_digest() -> str:
    """Numba watches only a function's own file, but kernels also hold code from the others."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


class _SharedCache(FunctionCache):
    """Numba's cache already keys on the CPU's model and features. This adds a lock.

    Without one, two processes that save different versions of a function at once pick the
    same file name, and one of them later loads the other's machine code.
    """

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        # Numba's own key would hold a closure's cells, which pickle differently in each process.
        return sig, codegen.magic_tuple(), _source_digest()

    def _lock(self) -> FileLock:
        # Whoever may write to the folder must be able to take the lock.
        return FileLock(Path(self.cache_path) / "csrbm.lock", mode=0o666)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError), self._lock():
            return super().load_overload(sig, target_context)
        with suppress(OSError):  # the cache is read-only, or its lock is another user's
            return super().load_overload(sig, target_context)
        return None  # so Numba compiles the function

    def save_overload(self, sig: Any, data: Any) -> None:
        # A cache that cannot be written to costs only time.
        with suppress(OSError), self._lock():
            super().save_overload(sig, data)


class _Notice(event.Listener):
    """Says once that kernels are being compiled, when that has taken a few seconds."""

    patience = 3.0

    def __init__(self) -> None:
        self._depth, self._seconds, self._since = 0, 0.0, 0.0

    def _note(self, happening: Any, change: int) -> None:
        if not happening.data["dispatcher"].py_func.__module__.startswith("csrbm."):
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

_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    # Sums may be reordered, but NaN and infinity keep their meaning.
    "fastmath": {"contract", "reassoc", "nsz"},
}
_INNER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any], name: str = "", **constants: Any) -> Any:
    """Compile on first call, and keep the machine code on disk.

    With a `name`, it is a version of the function in which `constants` replace some globals.
    """
    if name:
        function = FunctionType(function.__code__, function.__globals__ | constants)
        function.__qualname__ = name
    dispatcher: Any = numba.njit(function, **_OPTIONS)
    with suppress(RuntimeError):  # Numba found no folder that it may write to
        dispatcher._cache = _SharedCache(function)
    return dispatcher


def part_of_kernel(function: Callable[..., Any]) -> Any:
    """Only a kernel calls it, and that kernel's cache keeps its code."""
    return numba.njit(function, **_INNER_OPTIONS)


def inlined(function: Callable[..., Any]) -> Any:
    """A piece of a kernel's inner loop. It cannot allocate, and so counts no references."""
    options: dict[str, Any] = {**_INNER_OPTIONS, "forceinline": True, "_nrt": False}
    return numba.njit(function, **options)
