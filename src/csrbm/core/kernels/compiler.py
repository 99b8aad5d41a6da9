"""Numba's compiler, without the work that the kernels do not need."""

import gc
from typing import Any

from numba.core import compiler, event, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager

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
