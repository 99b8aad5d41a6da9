"""A copy of the project, in which tests run the real workflow."""

import re
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).parents[1]
TINY = ["--configfile", str(ROOT / "tests" / "tiny.yaml")]


class Project:
    def __init__(self, folder):
        self.folder = folder
        for name in ("src", "workflow", "profiles", "results/reference"):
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
