"""What the benchmarks share: timing, MNIST, and printing or publishing a table."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from csrbm.core.arrays import Array
from csrbm.data import idx, sources
from csrbm.reporting.typeset import markdown

Table = list[list[str]]
N_TRAIN = 60_000
WRITE_HELP = "also update the tables that the docs show, but not figures quoted in their text"
# A plain fit: CD-1 with momentum, whatever the defaults would choose for the data.
PLAIN: dict[str, Any] = {
    "learning_rate": 0.01,
    "momentum": 0.9,
    "batch_size": 100,
    "sample_visible": True,
    "centered": False,
}
# These can hold OpenBLAS to an older CPU's routines, which slows the peers more than csrbm.
_BLAS_OVERRIDES = "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"
_DOCS = Path(__file__).parents[1] / "docs"


def seconds(run: Callable[[], Any]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def cpu_timed(run: Callable[[], Any]) -> tuple[Any, float]:
    """The call's result, and its CPU seconds."""
    start = time.process_time()
    return run(), time.process_time() - start


def medians(runs: dict[Any, Callable[[], Any]], repeats: int) -> dict[Any, float]:
    """The contenders take turns, so that a slow spell of the machine hits them all."""
    rounds = [{name: seconds(run) for name, run in runs.items()} for _ in range(repeats)]
    return {name: statistics.median(times[name] for times in rounds) for name in runs}


@cache
def installed(module: str) -> bool:
    if not (found := find_spec(module) is not None):
        print(f"({module} is not installed, and is left out)")
    return found


def mnist_bytes() -> tuple[Array, Array]:
    """The pixels and labels of the official training rows, and then of the test rows."""
    folder = os.environ.get("CSRBM_DATA_DIR")
    raw = idx.read_folder(sources.fetch(sources.SOURCES["mnist"], Path(folder) if folder else None))
    return raw.values.reshape(len(raw.values), -1), raw.labels


@cache
def mnist() -> tuple[Array, Array]:
    """The official training rows alone, in float32."""
    pixels, labels = mnist_bytes()
    return pixels[:N_TRAIN] / np.float32(255), labels[:N_TRAIN]


def show(name: str, table: Table, write: bool, page_name: str = "performance.md") -> None:
    print(f"{name}:\n\n{markdown(table)}", flush=True)
    if write:
        path = _DOCS / page_name
        block = re.compile(rf"<!-- {name} -->\n.*?<!-- end -->", re.DOTALL)
        new = f"<!-- {name} -->\n\n{markdown(table)}\n<!-- end -->"
        page, n_found = block.subn(lambda _: new, path.read_text("utf-8"))
        if n_found:
            path.write_text(page, "utf-8")
        else:
            print(f"({page_name} does not show this table)")


def restart_without_blas_overrides() -> None:
    """OpenBLAS reads them when NumPy is imported, so only a new process is free of them."""
    environment = {name: os.environ[name] for name in os.environ if name not in _BLAS_OVERRIDES}
    if len(environment) < len(os.environ):
        sys.exit(subprocess.call([sys.executable, *sys.orig_argv[1:]], env=environment))


def main(description: str | None, *functions: Callable[[int], Table]) -> None:
    """Each function is a section. It takes the number of repeats, and BLAS has one thread."""
    restart_without_blas_overrides()
    sections = {function.__name__: function for function in functions}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sections", nargs="*", help=f"default: {' '.join(sections)}")
    parser.add_argument("--repeats", type=int, default=3, help="of the short timings")
    parser.add_argument("--write", action="store_true", help=WRITE_HELP)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        for name in arguments.sections or sections:
            show(name, sections[name](arguments.repeats), arguments.write)
