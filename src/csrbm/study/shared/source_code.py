"""What source files import, and from that a digest of a penalty of the user's own."""

import ast
import hashlib
import json
import sys
import sysconfig
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

import csrbm

Item = TypeVar("Item")
_DOCUMENTED = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
_LIBRARY_FOLDERS = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]

# By `module:Class`, as they were when this run began. A cluster's node starts from its submitter's.
penalty_digests: dict[str, str] = {}


def without_prose(source: str | bytes) -> ast.Module:
    """Parse a file, and drop its docstrings. Its comments and its layout are lost in parsing."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
    return tree


def names_used(tree: ast.Module, package: str) -> Iterator[str]:
    """Yield the dotted names that may be modules: imports, and attributes reached through them."""
    nodes = list(ast.walk(tree))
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


def reachable(start: Iterable[Item], neighbours: Callable[[Item], set[Item]]) -> set[Item]:
    """Return these items, and all that they lead to however indirectly."""
    found, waiting = set[Item](), set(start)
    while waiting:
        found.add(item := waiting.pop())
        waiting |= neighbours(item) - found
    return found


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


def _sources(penalty: str) -> dict[str, bytes]:
    """Read the penalty's module, and each of the user's that it imports, however indirectly.

    Installed libraries are left out, unless the penalty itself comes from one.
    """
    home = penalty.rpartition(":")[0]
    contents = {}

    def read_imports(module: str) -> set[str]:
        package = module.partition(".")[0]
        is_users = package == home.partition(".")[0] or not _is_library(package)
        if is_users and (spec := _spec(module)) and spec.has_location:
            contents[module] = Path(str(spec.origin)).read_bytes()
            if str(spec.origin).endswith(".py"):
                tree, parent = without_prose(contents[module]), module.rpartition(".")[0]
                contents[module] = ast.unparse(tree).encode()
                return {*names_used(tree, spec.parent or ""), parent} - {""}
        return set()

    reachable([home], read_imports)
    return dict(sorted(contents.items()))


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


def _plain_values(module: str) -> Iterator[str]:
    """Yield the module's global values, which may come from a file or from the environment."""

    def plain(value: Any) -> Any:
        if isinstance(value, Namespace | SimpleNamespace):
            return vars(value)
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else None

    for name, value in getattr(sys.modules.get(module), "__dict__", {}).items():
        if not name.startswith("__"):
            with suppress(ValueError):  # it holds itself
                yield json.dumps(value, default=plain, skipkeys=True)


def source_digest(penalty: str) -> str:
    return _digest(_sources(penalty))


def penalty_digest(penalty: str) -> str:
    """Join `source_digest` by a dot to a digest of the values, which a node may not share."""
    if penalty not in penalty_digests:
        values = [list(_plain_values(module)) for module in _sources(penalty)]
        penalty_digests[penalty] = f"{source_digest(penalty)}.{_digest(values)}"
    return penalty_digests[penalty]
