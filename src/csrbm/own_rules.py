"""Penalties by name: csrbm's own, and a user's as `module:Class`."""

import sys
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

from csrbm.core.settings import Settings, is_built_in
from csrbm.core.training.penalties import Penalty


def is_users_own(name: str | None) -> bool:
    return ":" in (name or "")


def _imported(name: str) -> Any:
    module, _, attribute = name.rpartition(":")
    if module.endswith(".py") or not all(map(str.isidentifier, module.split("."))):
        raise ValueError(
            f"Write the penalty {name!r} as module:Class, as in rules:Mine for rules.py"
        )
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        return getattr(import_module(module), attribute)
    except Exception as error:  # the user's module can raise anything
        raise ValueError(
            f"Cannot import {name} from the working folder or the environment: "
            f"{type(error).__name__}: {error}"
        ) from error


def find(name: str) -> type[Penalty]:
    if is_users_own(name):
        cls = _imported(name)
        if not (isinstance(cls, type) and issubclass(cls, Penalty)):
            raise ValueError(f"{name} must be a subclass of csrbm.Penalty")
        if cls.signal is Penalty.signal and cls.gradient is Penalty.gradient:
            raise ValueError(f"{name} must be a penalty that defines `signal` or `gradient`")
        return cls
    known = {
        key: cls
        for key, cls in Settings.registry.items()
        if issubclass(cls, Penalty) and cls is not Penalty and is_built_in(cls) and key[0] != "_"
    }
    if name not in known:
        raise ValueError(f"penalty must be one of {sorted(known)}, or your own as module:Class")
    return known[name]


def options_of(cls: type[Penalty]) -> list[str]:
    return [field.name for field in fields(cls)]


def build(cls: type[Penalty], options: dict[str, Any]) -> Penalty:
    try:
        penalty = cls(**options)
        penalty.get_params()
    except TypeError as error:
        raise ValueError(f"Cannot make a {cls.__name__} from {options}: {error}") from error
    return penalty
