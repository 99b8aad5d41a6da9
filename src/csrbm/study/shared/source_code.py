"""What source files import, and from that a digest of a penalty of the user's own."""

import ast
import hashlib
import json
import sys
import sysconfig
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

import csrbm

_LIBRARY_FOLDERS = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]

# By `module:Class`, as they were when this run began. A cluster's node starts from its submitter's.
rule_digests: dict[str, str] = {}


def names_used(source: str | bytes, package: str) -> Iterator[str]:
    """Dotted names that may be modules: what is imported, and attributes reached through it."""
    nodes = list(ast.walk(ast.parse(source)))
    aliases = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            for alias in node.names:
                top = alias.name.partition(".")[0]
                aliases[alias.asname or top] = alias.name if alias.asname else top
                yield alias.name
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield base
            for alias in node.names:
                names = csrbm.__all__ if alias.name == "*" else [alias.name]
                yield from (f"{base}.{name}" for name in names)
    for node in nodes:
        match node:
            case ast.Attribute(value=ast.Name(id=name), attr=attribute) if name in aliases:
                yield f"{aliases[name]}.{attribute}"


def _spec(module: str) -> ModuleSpec | None:
    try:
        return find_spec(module)
    except (ImportError, ValueError):  # the name is a function's, or an optional import's
        return None


def _is_library(package: str) -> bool:
    if package == "csrbm" or package in sys.stdlib_module_names or not (spec := _spec(package)):
        return True
    place = Path(spec.origin or next(iter(spec.submodule_search_locations or ()), ""))
    return any(map(place.is_relative_to, _LIBRARY_FOLDERS))


def _sources(rule: str) -> dict[str, bytes]:
    """The rule's module, and every module of the user's that it imports, however indirectly.

    Installed libraries are left out, unless the rule itself comes from one.
    """
    home = rule.rpartition(":")[0]
    contents, seen, waiting = {}, set[str](), {home}
    while waiting:
        seen.add(module := waiting.pop())
        package = module.partition(".")[0]
        if package != home.partition(".")[0] and _is_library(package):
            continue
        if (spec := _spec(module)) and spec.has_location:
            contents[module] = Path(str(spec.origin)).read_bytes()
            if str(spec.origin).endswith(".py"):
                used = {*names_used(contents[module], spec.parent or ""), module.rpartition(".")[0]}
                waiting |= used - seen - {""}
    return dict(sorted(contents.items()))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _plain_values(module: str) -> Iterator[str]:
    """Those at its top level, which it may have read from a file or from the environment."""

    def plain(value: Any) -> Any:
        if isinstance(value, Namespace | SimpleNamespace):
            return vars(value)
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else None

    for name, value in getattr(sys.modules.get(module), "__dict__", {}).items():
        if not name.startswith("__"):
            with suppress(ValueError):  # it holds itself
                yield json.dumps(value, default=plain, skipkeys=True)


def source_digest(rule: str) -> str:
    return _digest(_sources(rule))


def rule_digest(rule: str) -> str:
    """`source_digest`, a dot, and a digest of the values, which another process may not share."""
    if rule not in rule_digests:
        values = [list(_plain_values(module)) for module in _sources(rule)]
        rule_digests[rule] = f"{source_digest(rule)}.{_digest(values)}"
    return rule_digests[rule]
