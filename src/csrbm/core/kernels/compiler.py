"""Numba's compiler, without the work that the kernels do not need, and the CPU that it targets."""

import gc
import os
from typing import Any

from numba.core import compiler, event, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target


def cpu_has(feature: str) -> bool:
    """By LLVM's name, such as "avx2"."""
    return f"+{feature}" in cpu_target.target_context.codegen().magic_tuple()[2].split(",")


def _vector_bits() -> int:
    """Either width runs on any CPU, since LLVM splits a vector that is too wide."""
    bits = os.environ.get("CSRBM_VECTOR_BITS") or ("512" if cpu_has("avx512bw") else "256")
    if bits not in ("256", "512"):
        raise ValueError(f"CSRBM_VECTOR_BITS must be 256 or 512, and is {bits!r}")
    return int(bits)


VECTOR_BITS = _vector_bits()

_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.DeadBranchPrune,
    untyped_passes.GenericRewrites,
    untyped_passes.InlineInlinables,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class Pipeline(compiler.CompilerBase):
    """For plain loops over arrays, with no closures, `with` blocks or array expressions."""

    def define_pipelines(self) -> list[PassManager]:
        manager = PassManager("nopython")
        for compiler_pass in _PASSES:
            manager.add_pass(compiler_pass)
        manager.finalize()
        return [manager]


def is_ours(happening: Any) -> bool:
    """Whether the function of a `numba:compile` event belongs to this package."""
    return str(happening.data["dispatcher"].py_func.__module__).startswith("csrbm.")


class _PauseCollection(event.Listener):
    """Compiling makes so many objects that collecting them would take a tenth of its time."""

    def __init__(self) -> None:
        self._was_collecting: list[bool] = []  # a kernel's parts are compiled within it

    def on_start(self, happening: Any) -> None:
        if is_ours(happening):
            self._was_collecting.append(gc.isenabled())
            gc.disable()

    def on_end(self, happening: Any) -> None:
        if is_ours(happening) and self._was_collecting.pop():
            gc.enable()


event.register("numba:compile", _PauseCollection())
