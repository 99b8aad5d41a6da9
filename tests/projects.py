"""A copy of the project, in which tests run the real workflow."""

import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import yaml
from snakemake.utils import update_config

from csrbm.study.runner import dependencies
from csrbm.study.runner.config import load_config
from csrbm.study.runner.job import Job
from csrbm.study.runner.keys import Results

ROOT = Path(__file__).parents[1]
DIGITS = ["--configfile", "workflow/presets/digits.yaml"]
TINY = ["--configfile", str(ROOT / "tests" / "tiny.yaml")]


def config(*overlays):
    merged = {}
    defaults = [
        (ROOT / name).read_bytes() for name in ("workflow/extras/config.yaml", "config.yaml")
    ]
    for text in (*defaults, *overlays):
        update_config(merged, yaml.safe_load(text))
    return load_config(merged)


def collecting_job(folder, name, digest=None, inputs=None):
    """It gathers rows.json into <name>.csv."""
    return Job(
        step=f"shared.collect:collect@{digest or dependencies.digest('shared.collect')}",
        arguments={"scores": [folder / "rows.json"], "table": folder / f"{name}.csv"},
        services=(),
        inputs=inputs or {},
        results=Results(folder, (f"{name}.csv",), "key"),
        log=folder / f"{name}.log",
        working_folder=folder,
        location={},
        checkpoint_seconds=60,
        own_penalties={},
    )


class Project:
    def __init__(self, folder, copy_sources=False):
        """Copy the sources to edit them. Otherwise all projects share their compiled kernels."""
        self.folder = folder
        if (folder / "Snakefile").exists():
            return
        if copy_sources:
            shutil.copytree(ROOT / "src", folder / "src")
        else:
            folder.mkdir(exist_ok=True)
            (folder / "src").symlink_to(ROOT / "src")
        for name in ("workflow", "profiles", "results/reference"):
            shutil.copytree(ROOT / name, folder / name)
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(ROOT / name, folder)

    def start(self, *words, cores=2):
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", *words, "--cores", str(cores)],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A shell's background job ignores Ctrl-C, and its children would inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def run(self, *words, cores=2, fails=False):
        process = self.start(*words, cores=cores)
        output, _ = process.communicate()
        assert bool(process.returncode) == fails, output
        return output

    def planned(self, *words):
        """How many jobs of each rule a run would start."""
        return Counter(re.findall(r"^(?:local)?rule (\w+):", self.run(*words, "--dry-run"), re.M))

    def write(self, name, content):
        (self.folder / name).write_text(yaml.safe_dump(content))
        return name

    def slow_method(self):
        """For the config's `methods`. It trains slowly inside `dawdling`, to the same result."""
        shutil.copy(ROOT / "tests/slow_rule.py", self.folder)
        return {"slow": {"penalty": "slow_rule:Slow"}}

    @contextmanager
    def dawdling(self):
        (self.folder / "dawdle").touch()
        try:
            yield
        finally:
            (self.folder / "dawdle").unlink()

    @contextmanager
    def edited(self, name, addition=b"EDITED = True\n"):
        path = self.folder / name
        assert not path.resolve().is_relative_to(ROOT / "src")
        content = path.read_bytes()
        path.write_bytes(content + addition)
        try:
            yield
        finally:
            path.write_bytes(content)


def wait_until(condition, process):
    while not condition():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
