"""Make a finished run the committed reference: python scripts/publish_reference.py results/full

Any run but the full one goes to a folder of its own name. The docs' figures are then redrawn, and
their quotations refilled. The report holds every figure and typeset table, so one is kept as a
file only if the docs show it.
"""

import shutil
import sys
from pathlib import Path

import yaml
from draw_figures import draw_all
from quote_reference import REFERENCE, refill_pages, unshown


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
    draw_all()
    refill_pages()
    for path in unshown():
        path.unlink()
