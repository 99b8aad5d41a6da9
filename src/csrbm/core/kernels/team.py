"""Threads that share a kernel's work.

A training update is a dozen kernels of 10 to 400 microseconds, and waking a sleeping thread takes
about 50. So helpers wait in compiled code, without the GIL. Each watches its row of an array, the
`team`, in which the caller posts its part of each kernel. They live only as long as a
`with threads(n)` block, so a fork inherits none.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from csrbm.core.arrays import Array
from csrbm.core.kernels.jit import inlined, kernel, part_of_kernel
from csrbm.core.kernels.simd import intrinsic

# The team has a row for each thread, two cache lines long. These are its columns.
_STATE, _ENTRY, _ARGUMENTS, _ROW_LENGTH = 0, 1, 2, 16
_IDLE, _POSTED, _TAKEN, _FAILED, _DISMISSED = range(5)
_SPINS_BEFORE_SLEEP, _SLEEP_SECONDS = 2_000_000, 1e-4
_WORD = ir.IntType(64)
_ENTRY_TYPE = ir.FunctionType(_WORD, [_WORD] * 3)  # (arguments, part, n_parts) -> failed


class _Current(threading.local):
    team = np.zeros((1, _ROW_LENGTH), np.int64)


_current = _Current()


def _state_address(context: Any, builder: Any, team_type: Any, team: Any, part: Any) -> Any:
    data = context.make_array(team_type)(context, builder, team).data
    return builder.gep(data, [builder.mul(part, _WORD(_ROW_LENGTH))])


@intrinsic
def _state(_: Any, team: Any, part: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_state_address(context, builder, team, *args), "acquire", 8)

    return types.int64(team, types.int64), emit


@intrinsic
def _change(_: Any, team: Any, part: Any, old: Any, new: Any) -> Any:
    """Atomically replace the state `old`. Returns whether it was there."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _state_address(context, builder, team, *args[:2])
        return builder.extract_value(builder.cmpxchg(address, *args[2:], "seq_cst"), 1)

    return types.boolean(team, types.int64, types.int64, types.int64), emit


@intrinsic
def call_of(typing: Any, function: Any, arguments: Any) -> Any:
    """The addresses of a C function that calls `function`, and of its arguments on the stack."""
    inner = function.get_call_type(typing, (types.int64, types.int64, *arguments), {})
    compiled = function.dispatcher.overloads[inner.args]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        stored = cgutils.alloca_once_value(builder, args[1])
        entry = ir.Function(builder.module, _ENTRY_TYPE, builder.module.get_unique_name("entry"))
        entry.linkage = "internal"
        body = ir.IRBuilder(entry.append_basic_block())
        values = cgutils.unpack_tuple(body, body.load(body.inttoptr(entry.args[0], stored.type)))
        context.add_linking_libs([compiled.library])
        status, _ = context.call_internal_no_propagate(
            body, compiled.fndesc, inner, [*entry.args[1:], *values]
        )
        body.ret(body.zext(status.is_error, _WORD))
        return cgutils.pack_array(builder, [builder.ptrtoint(x, _WORD) for x in (entry, stored)])

    return types.UniTuple(types.int64, 2)(function, arguments), emit


@intrinsic
def _call(_: Any, entry: Any, arguments: Any, part: Any, n_parts: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.call(builder.inttoptr(args[0], _ENTRY_TYPE.as_pointer()), args[1:])

    return types.int64(*[types.int64] * 4), emit


@inlined
def _run_if_posted(team: Array, part: int) -> bool:
    if _state(team, part) != _POSTED or not _change(team, part, _POSTED, _TAKEN):
        return False
    failed = _call(team[part, _ENTRY], team[part, _ARGUMENTS], part, len(team))
    _change(team, part, _TAKEN, _FAILED if failed else _IDLE)
    return True


@kernel
def _serve(team: Array, part: int) -> None:
    spins = 0
    while spins < _SPINS_BEFORE_SLEEP and _state(team, part) != _DISMISSED:
        spins = 0 if _run_if_posted(team, part) else spins + 1


@inlined
def run_parts(team: Array, call: tuple[int, int]) -> None:
    """The caller also runs each part whose helper is asleep, or has no core to run on."""
    entry, arguments = call
    for part in range(1, len(team)):
        team[part, _ENTRY], team[part, _ARGUMENTS] = entry, arguments
        _change(team, part, _IDLE, _POSTED)
    failures = _call(entry, arguments, 0, len(team))
    for part in range(1, len(team)):
        _run_if_posted(team, part)
    for part in range(1, len(team)):
        while _state(team, part) == _TAKEN:
            pass
        failures += _change(team, part, _FAILED, _IDLE)
    if failures:
        raise MemoryError("A kernel could not allocate its buffers")


def current_team() -> Array:
    return _current.team


def for_each_part(shape: tuple[int, ...], dtype: Any) -> Array:
    """Zeros, of which each part of a threaded kernel takes `[part]` as its own buffer."""
    return np.zeros((len(_current.team), *shape), dtype)


@dataclass
class _Threaded:
    launcher: Any
    body: Any  # which a kernel runs by `run_parts(team, call_of(body, arguments))`

    def __call__(self, *arguments: Any) -> None:
        self.launcher(_current.team, *arguments)


_BODY: Any = None  # each launcher has its own


def _launch(team: Array, *arguments: Any) -> None:
    run_parts(team, call_of(_BODY, arguments))


def threaded(function: Callable[..., None]) -> _Threaded:
    """Compile `function(part, n_parts, ...)`. Callers leave those two out, and every part runs.

    One part alone must compute each element of the result, so that no bit depends on `n_parts`.
    """
    body = part_of_kernel(function)
    name = f"{Path(function.__code__.co_filename).stem}.{function.__name__}"
    return _Threaded(kernel(_launch, name, _BODY=body), body)


@inlined
def share(total: int, part: int, n_parts: int) -> tuple[int, int]:
    """Where a part's share of `range(total)` starts and stops."""
    return total * part // n_parts, total * (part + 1) // n_parts


def _help(team: Array, part: int) -> None:
    while team[part, _STATE] != _DISMISSED:
        _serve(team, part)
        time.sleep(_SLEEP_SECONDS)


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Within the block, this thread shares its kernels with `count - 1` others."""
    outer, team = _current.team, np.zeros((count, _ROW_LENGTH), np.int64)
    helpers = [threading.Thread(target=_help, args=(team, part)) for part in range(1, count)]
    try:
        _current.team = team
        for helper in helpers:
            helper.start()
        yield
    finally:
        _current.team = outer
        team[:, _STATE] = _DISMISSED
        for helper in filter(threading.Thread.is_alive, helpers):
            helper.join()
