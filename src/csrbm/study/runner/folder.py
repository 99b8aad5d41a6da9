"""A run's folder. Snakemake decides what is current there, and this mends what it cannot see."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from csrbm.study.shared import records


def lock(root: Path) -> FileLock:
    """Unlike Snakemake's own lock, this one does not outlive a killed run."""
    held = FileLock(root / ".lock", timeout=0, thread_local=False)
    try:
        held.acquire()
    except Timeout:
        raise ValueError(f"Another run is writing to {root}. Wait for it to end.") from None
    return held


def _has_snakemakes_records(root: Path) -> bool:
    places = ".snakemake/metadata/*", ".snakemake/metadata.*", ".snakemake/incomplete/*"
    return any(any(root.glob(place)) for place in places)


def require_records(root: Path) -> None:
    """Without them, any result would pass for current."""
    has_results = (root / "data.npz").exists() or any(root.glob("tables/*.csv"))
    if has_results and not (_has_snakemakes_records(root) and (root / "logs").exists()):
        raise ValueError(
            f"{root} holds results, but not the records in .snakemake/ and logs/ that say how they "
            "were made. It was copied without them, or comes from csrbm 0.3.0 or earlier. Copy it "
            "whole, move it away, or set another `run`."
        )


def start_from(other: Path, root: Path) -> None:
    """Make a new run's folder as a copy of another's, unless it has results of its own."""
    if _has_snakemakes_records(root):
        return
    if not _has_snakemakes_records(other):
        raise ValueError(f"reuse: {other} holds no results with their records")
    # The copy takes its place only once it is whole.
    with lock(other), TemporaryDirectory(dir=root.parent) as scratch:
        copy = Path(scratch, "copy")
        shutil.copytree(other, copy, ignore=shutil.ignore_patterns("superseded", ".lock"))
        if root.exists():  # from a dry run, or with files of the user's
            shutil.copytree(root, copy, dirs_exist_ok=True)
            root.rename(Path(scratch, "old"))
        copy.rename(root)


def restore_dates(root: Path) -> None:
    """Copying a folder changes its files' dates, by which Snakemake tells what is out of date."""
    for record in records.of_jobs(root).values():
        for name, written in record.get("outputs", {}).items():
            path, date = root / name, written["mtime_ns"]
            with suppress(OSError):  # it was deleted, or is another user's
                if path.stat().st_mtime_ns != date and records.sha256(path) == written["sha256"]:
                    os.utime(path, ns=(date, date))


def set_aside(root: Path, config_digest: str) -> list[str]:
    """Move to superseded/ the tables, figures and report of any other config, and name them.

    Snakemake would leave them beside the new config until someone asked for them.
    """
    stale = [
        name
        for record in records.of_jobs(root).values()
        if record.get("config_digest") not in (None, config_digest)
        for name in record["outputs"]
        if (root / name).exists()
    ]
    for name in stale:
        (root / "superseded" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).replace(root / "superseded" / name)
    return stale
