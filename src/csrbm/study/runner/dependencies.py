"""A digest of the code that a step runs. Snakemake does not see imports, so keys hold this."""

import ast
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import csrbm
from csrbm.study.shared import records
from csrbm.study.shared.source_code import names_used, reachable, without_prose

_SOURCES = Path(csrbm.__file__).parents[1]
# A new minor version of one of these can change a result.
_LIBRARIES = {
    name: metadata.version(name).split(".")[:2] for name in ("numpy", "numba", "scikit-learn")
}


def _file_of(module: str) -> Path | None:
    """Return None outside the package, and for its root, which only forwards the public names."""
    if not module.startswith("csrbm."):
        return None
    stem = _SOURCES.joinpath(*module.split("."))
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)


def imported_files(tree: ast.Module, package: str) -> set[Path]:
    """Find the package's files that a module of `package` names."""
    homes = {f"csrbm.{name}": f"csrbm.{module}" for name, module in csrbm._MODULES.items()}
    files = (_file_of(homes.get(name, name)) for name in names_used(tree, package))
    return {file for file in files if file}


class _Source(NamedTuple):
    digest: str
    imports: set[Path]


@cache
def _read(file: Path) -> _Source:
    text = file.read_text("utf-8")
    if file.suffix != ".py":
        return _Source(records.digest(text), set())
    tree, package = without_prose(text), ".".join(file.relative_to(_SOURCES).parent.parts)
    return _Source(records.digest(ast.unparse(tree)), imported_files(tree, package))


def digest(*names: str) -> str:
    """Hash these modules under csrbm.study, or the package's files that match these patterns.

    Places, dates, comments and docstrings do not count, so a change to them reruns nothing.
    """
    patterns = [name if "/" in name else f"study/{name.replace('.', '/')}.py" for name in names]
    named = (file for pattern in patterns for file in _SOURCES.glob(f"csrbm/{pattern}"))
    files = reachable(named, lambda file: _read(file).imports)
    sources = sorted((file.relative_to(_SOURCES).as_posix(), _read(file).digest) for file in files)
    return records.digest([sources, _LIBRARIES])
