"""A digest of the code that a step runs. Snakemake does not see imports, so rules track this."""

from functools import cache
from importlib import metadata
from pathlib import Path

import csrbm
from csrbm.study.shared import records
from csrbm.study.shared.source_code import names_used, reachable

_SOURCES = Path(csrbm.__file__).parents[1]
# A new minor version of one of these can change a result.
_LIBRARIES = {
    name: metadata.version(name).split(".")[:2] for name in ("numpy", "numba", "scikit-learn")
}


def _file_of(module: str) -> Path | None:
    """None outside the package, and for its root, which only forwards the public names."""
    if not module.startswith("csrbm."):
        return None
    stem = _SOURCES.joinpath(*module.split("."))
    return next((p for p in (stem / "__init__.py", stem.with_suffix(".py")) if p.is_file()), None)


def imported_files(source: str, package: str) -> set[Path]:
    """The package's files that a module of `package` names."""
    homes = {f"csrbm.{name}": f"csrbm.{module}" for name, module in csrbm._MODULES.items()}
    files = (_file_of(homes.get(name, name)) for name in names_used(source, package))
    return {file for file in files if file}


@cache
def _content(file: Path) -> str:
    return file.read_text("utf-8")


@cache
def _imports_of(file: Path) -> set[Path]:
    if file.suffix != ".py":
        return set()
    return imported_files(_content(file), ".".join(file.relative_to(_SOURCES).parent.parts))


def digest(*names: str) -> str:
    """Of these modules under csrbm.study, or of the package's files that match these patterns.

    It holds no place and no date, so a copy of the project elsewhere reruns nothing.
    """
    patterns = [name if "/" in name else f"study/{name.replace('.', '/')}.py" for name in names]
    named = (file for pattern in patterns for file in _SOURCES.glob(f"csrbm/{pattern}"))
    files = reachable(named, _imports_of)
    contents = sorted((file.relative_to(_SOURCES).as_posix(), _content(file)) for file in files)
    return records.digest([contents, _LIBRARIES])
