"""Run one step: python -m csrbm.study.runner.job STEP --log FILE --ARGUMENT VALUE ...

A step is a plain function, named as `module:function` under csrbm.study. Each of its arguments has
a flag, which takes paths, text or JSON according to its annotation. After the name, `Plan.step`
lists any further code that the step uses, and then the digest of it all.
"""

import argparse
import gc
import hashlib
import json
import logging
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

from filelock import FileLock

from csrbm.study.runner import dependencies, timing
from csrbm.study.shared.source_code import source_digest

_log = logging.getLogger("csrbm")


def find_step(word: str) -> Callable[..., None]:
    names, _, digest = word.partition("@")
    name, *further = names.split("+")
    module, function = name.split(":")
    if digest and digest != dependencies.digest(module, *further):
        sys.exit(f"csrbm: the code of {name} has changed since this run began. Start it again.")
    for other in further:
        if "/" not in other:  # now, while it is the code that the digest speaks of
            import_module(f"csrbm.study.{other}")
    return getattr(import_module(f"csrbm.study.{module}"), function)


def _import_rule(word: str) -> None:
    """Any step may open a model that was trained under a user's own penalty."""
    name, _, digest = word.partition("@")
    try:
        import_module("csrbm.own_rules").find(name)
    except ValueError as error:
        sys.exit(f"csrbm: {error}")
    if source_digest(name) != digest.partition(".")[0]:
        sys.exit(f"csrbm: the code of {name} has changed since this run began. Start it again.")


def _code_digest(module: str) -> str:
    return dependencies.digest(module.removeprefix("csrbm.study."))


def _parse(hints: dict[str, Any], words: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--log", type=Path, required=True)
    for name in hints.keys() - {"return", "checkpoints", "store"}:
        hint, flag = hints[name], f"--{name.replace('_', '-')}"
        if hint in (Path, Path | None, list[Path]):
            nargs = "*" if hint == list[Path] else "?"
            parser.add_argument(flag, type=Path, nargs=nargs, required=True)
        else:
            parser.add_argument(flag, type=str if hint is str else json.loads, required=True)
    return vars(parser.parse_args(words))


def _run_step(step: Callable[..., None], arguments: dict[str, Any], log: Path) -> None:
    logging.basicConfig(filename=log, encoding="utf-8", format="%(asctime)s %(message)s")
    _log.setLevel(logging.INFO)
    try:
        step(**arguments)
    except (ValueError, OSError) as error:  # bad input or a full disk: the cause, not a traceback
        _log.exception("The step failed")
        sys.exit(f"csrbm: {error}")
    except Exception:
        _log.exception("The step failed")
        raise


def main(words: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--checkpoint-seconds", type=float, default=60)
    parser.add_argument("--store", type=Path, help="a folder; default: beside the log")
    parser.add_argument("--rule", action="append", default=[], help="module:Class@digest")
    parser.add_argument("step")
    parser.add_argument("flags", nargs=argparse.REMAINDER)
    command = parser.parse_args(words)
    # Collecting among the imports' objects, now and at exit, would add a third to a small job.
    gc.disable()
    step = find_step(command.step)
    for rule in command.rule:
        _import_rule(rule)
    gc.freeze()
    gc.enable()

    hints = get_type_hints(step)
    arguments = _parse(hints, command.flags)
    log, seconds = arguments.pop("log"), command.checkpoint_seconds
    if "checkpoints" in hints:
        arguments["checkpoints"] = hints["checkpoints"](log.with_suffix(".checkpoints"), seconds)
    if "store" in hints:
        arguments["store"] = hints["store"](command.store or log.with_name("store"), _code_digest)
    stamp = hashlib.sha256(repr([command.step, command.flags]).encode()).hexdigest()
    try:
        # A job that has outlived a killed run may still be at work on the same files.
        with FileLock(log.with_suffix(".lock")), timing.timed_job(log, stamp, seconds):
            _run_step(step, arguments, log)
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()


if __name__ == "__main__":
    main(sys.argv[1:])
