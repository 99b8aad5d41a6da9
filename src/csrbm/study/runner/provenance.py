"""What produced a run: its config, and each invocation's code, packages and machine."""

import json
import platform
import subprocess
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

import joblib
import yaml
from llvmlite.binding import get_host_cpu_name

import csrbm
from csrbm.atomic import write_text
from csrbm.data.sources import without_credentials
from csrbm.study.runner.timing import Clock
from csrbm.study.shared import records

_PACKAGES = "numpy numba scipy scikit-learn pandas matplotlib pillow snakemake"


def _commit() -> dict[str, Any]:
    """Ask git if this is a checkout, and else read what pip noted of a git install."""
    checkout = Path(csrbm.__file__).parents[2]
    if (checkout / ".git").exists():

        def git(*words: str) -> str:
            return subprocess.check_output(["git", "-C", checkout, *words], text=True).strip()

        try:
            changes = git("status", "--porcelain", "--untracked-files=no")
            return {"commit": git("rev-parse", "HEAD"), "uncommitted_changes": bool(changes)}
        except (OSError, subprocess.CalledProcessError):
            return {"commit": None}
    notes = [found.read_text("direct_url.json") for found in metadata.distributions(name="csrbm")]
    origin = json.loads(next(filter(None, notes), "{}"))
    return {"commit": origin.get("vcs_info", {}).get("commit_id")}


class Recorder:
    """Cached results can come from several invocations, so runs.json lists them all."""

    def __init__(self, root: Path, config: dict[str, Any]) -> None:
        folder = root / "provenance"
        folder.mkdir(parents=True, exist_ok=True)
        # People publish this folder, and a mirror's address can hold a password.
        if mirrors := config["data"]["mirrors"]:
            mirrors = [without_credentials(mirror) for mirror in mirrors]
        public = config | {"data": config["data"] | {"mirrors": mirrors}}
        write_text(folder / "config.yaml", yaml.safe_dump(public, sort_keys=False))
        self.path = folder / "runs.json"
        self.runs = records.read_if_whole(self.path) or []
        self.runs.append(
            {
                "started": datetime.now(UTC).isoformat(timespec="seconds"),
                "run": config["run"],
                "csrbm": csrbm.__version__,
                **_commit(),
                "python": platform.python_version(),
                "packages": {name: metadata.version(name) for name in _PACKAGES.split()},
                "cpu": f"{platform.machine()} {get_host_cpu_name()}",
                "cores": joblib.cpu_count(),
                "outcome": "unfinished",  # which is what stays, after a kill
            }
        )
        self.clock = Clock(self._note, min(config["checkpoint_seconds"], 5))

    def _note(self, seconds: float) -> None:
        self.runs[-1]["wall_seconds"] = round(seconds, 1)
        records.write(self.path, self.runs)

    def finish(self, outcome: str) -> None:
        self.runs[-1]["outcome"] = outcome
        self.clock.stop()
