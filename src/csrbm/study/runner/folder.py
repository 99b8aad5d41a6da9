"""A run's folder: who may write to it, and how it starts from another's."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from csrbm.study.runner import keys
from csrbm.study.shared import locks


def lock(root: Path) -> BinaryIO:
    """Unlike Snakemake's own lock, this one does not outlive a killed run."""
    try:
        return locks.take(root / ".lock")
    except BlockingIOError:
        raise ValueError(f"Another run is writing to {root}. Wait for it to end.") from None


def _has_results(root: Path) -> bool:
    return (root / "provenance/runs.json").exists()


def require_keys(root: Path) -> None:
    """Results without keys would all be made again, and so be lost."""
    if _has_results(root) and not (root / keys.FOLDER).exists():
        raise ValueError(
            f"{root} holds results without their {keys.FOLDER}/ folder, as csrbm 0.4.0 and earlier "
            f"made them. It is left as it is. Move it away (mv {root} {root}-old), or set another "
            "`run`. Its tables and models open as before."
        )


def start_from(other: Path, root: Path) -> None:
    """Make a new run's folder as a copy of another's, unless it has results of its own."""
    if _has_results(root):
        return
    if not _has_results(other):
        raise ValueError(f"reuse: {other} holds no results")
    require_keys(other)
    # The copy takes its place only once it is whole.
    with lock(other), TemporaryDirectory(dir=root.parent) as scratch:
        copy = Path(scratch, "copy")
        shutil.copytree(other, copy)
        if root.exists():  # from a dry run, or with files of the user's
            shutil.rmtree(root / keys.FOLDER, ignore_errors=True)
            shutil.copytree(root, copy, dirs_exist_ok=True)
            root.rename(Path(scratch, "old"))
        copy.rename(root)
