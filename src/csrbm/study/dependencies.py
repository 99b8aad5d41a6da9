"""Which source files a step runs. Snakemake does not see imports, so rules list these as input."""

import ast
import os
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


@cache
def _imported(source: Path) -> set[Path]:
    names = []
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("csrbm"):
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    paths = {_PACKAGE.parent / f"{str(name).replace('.', '/')}.py" for name in names}
    return {path for path in paths if path.is_file()}


def source_files(step: str) -> list[str]:
    """The module of `step` ("module.function") and all that it imports from the package."""
    found, waiting = set(), {_PACKAGE / "study" / f"{step.partition('.')[0]}.py"}
    while waiting:
        found.add(source := waiting.pop())
        waiting |= _imported(source) - found
    # Relative, so that moving the project retrains nothing.
    return sorted(os.path.relpath(path) for path in found)
