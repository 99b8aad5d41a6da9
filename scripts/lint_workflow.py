"""Run `snakemake --lint`, and fail on every kind of finding that has no stated reason."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ALLOWED = {
    "Specify a conda environment or container for each rule.": (
        "Every rule runs this one package, in the environment that runs Snakemake. "
        "requirements.txt pins it."
    ),
}


def findings() -> list[tuple[str, str]]:
    """Where each is, and its kind."""
    snakefile = Path(__file__).parents[1] / "Snakefile"
    command = [sys.executable, "-m", "snakemake", "--lint", "--snakefile", str(snakefile)]
    with TemporaryDirectory() as folder:
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    found = [
        (section.partition(":\n")[0], kind)
        for section in result.stderr.split("Lints for ")[1:]
        for kind in re.findall(r"^    \* (.*):$", section, re.MULTILINE)
    ]
    if result.returncode and not found:
        sys.exit(result.stderr)
    return found


if __name__ == "__main__":
    found = findings()
    if refused := [f"{place}: {kind}" for place, kind in found if kind not in ALLOWED]:
        sys.exit("\n".join(refused))
    print(f"snakemake --lint: {len(found)} findings, all allowed")
