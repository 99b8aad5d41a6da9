"""What source files import, and from that a digest of a penalty of the user's own."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path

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


def present_rule_digest(rule: str) -> str:
    """Of the rule's file, and of every file of the user's that it imports, however indirectly.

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
    return hashlib.sha256(repr(sorted(contents.items())).encode()).hexdigest()[:16]


def rule_digest(rule: str) -> str:
    if rule not in rule_digests:
        rule_digests[rule] = present_rule_digest(rule)
    return rule_digests[rule]
