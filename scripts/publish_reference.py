"""Make a finished run the committed reference: python scripts/publish_reference.py results/full

Any run but the full one goes to a folder of its own name. The front page is then written, and the
docs' quotations are refilled. The report holds every figure and typeset table, so one is kept as a
file only if the docs show it.
"""

import shutil
import sys
from pathlib import Path

import yaml
from quote_reference import REFERENCE, refill_pages, unshown

from csrbm.study.report import front


def publish(run: Path) -> None:
    name = yaml.safe_load((run / "provenance/config.yaml").read_bytes())["run"]
    target = REFERENCE if name == "full" else REFERENCE / name
    target.mkdir(parents=True, exist_ok=True)
    shutil.copy(run / "report.html", target)
    for folder in ("tables", "figures", "timings", "provenance"):
        shutil.rmtree(target / folder, ignore_errors=True)
        if (run / folder).exists():
            shutil.copytree(run / folder, target / folder)


if __name__ == "__main__":
    publish(Path(sys.argv[1]))
    front.write(REFERENCE)
    refill_pages()
    for path in unshown():
        path.unlink()
