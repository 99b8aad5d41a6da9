"""Time the tools for tables and pictures on generated inputs: python benchmarks/commands.py

Each figure is CPU time on one core. A command's includes Python's start.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Table, cpu_timed, main
from PIL import Image

from csrbm import RBMDensity, compare

# Rows and columns of a table, and the number and side of the pictures.
SIZES = {"Small": ((200, 6), (5, 16)), "Large": ((5000, 12), (30, 48))}
WIDTHS, WIDE_ROWS = (15, 60), 1000
COMMANDS = {
    "impute": "table.csv -o filled.csv --cores 1",
    "sample": "table.csv -o drawn.csv --rows 1000 --cores 1",
    "outliers": "table.csv -o odd.csv --cores 1",
    "compare": "labelled.csv --label x0 --cores 1",
    "predict": "comparison table.csv -o labels.csv",
    "recall": "stored damaged -o recalled",
}


def write_tables(n_rows: int, n_columns: int) -> None:
    """The columns share five factors. A third are categories, and a tenth of cells are gaps."""
    rng = np.random.default_rng(0)
    shared = rng.normal(size=(n_rows, 5)) @ rng.normal(size=(5, n_columns))
    table = pd.DataFrame(shared + rng.normal(size=shared.shape)).round(2).add_prefix("x")
    for name in table.columns[::3]:
        table[name] = pd.qcut(table[name], 4, labels=list("abcd")).astype(str)
    holed = table.mask(rng.random(table.shape) < 0.1)
    holed.to_csv("table.csv", index=False)
    holed.assign(x0=table["x0"]).to_csv("labelled.csv", index=False)


def write_pictures(count: int, side: int) -> None:
    rng = np.random.default_rng(0)
    stored = rng.random((count, side, side)) < 0.3
    damaged = stored ^ (rng.random(stored.shape) < 0.1)
    for folder, pictures in (("stored", stored), ("damaged", damaged)):
        Path(folder).mkdir()
        for number, picture in enumerate(pictures):
            Image.fromarray(picture).save(f"{folder}/{number}.png")


def _seconds_of_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def command_seconds(name: str) -> float:
    before = _seconds_of_children()
    words = [sys.executable, "-m", "csrbm", name, *COMMANDS[name].split()]
    subprocess.run(words, check=True, capture_output=True)
    return _seconds_of_children() - before


def python_seconds() -> dict[str, float]:
    """The times of impute, sample and outliers include the fit, as the commands' do."""
    table, labelled = pd.read_csv("table.csv"), pd.read_csv("labelled.csv")
    model, fit = cpu_timed(partial(RBMDensity(random_state=0).fit, table))
    arguments = {"impute": table, "sample": 1000, "outliers": table}
    times = {
        name: fit + cpu_timed(partial(getattr(model, name), x))[1] for name, x in arguments.items()
    }
    y = labelled.pop("x0")
    result, times["compare"] = cpu_timed(partial(compare, labelled, y, n_jobs=1))
    _, times["predict"] = cpu_timed(partial(result.best_estimator_.predict, labelled))
    return times


def _compile() -> None:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_tables(100, 6)
        RBMDensity(32, max_updates=30, weight_decay=1).fit(pd.read_csv("table.csv"))


def commands(repeats: int) -> Table:
    _compile()
    columns = {}
    for size, (table, pictures) in SIZES.items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_tables(*table)
            write_pictures(*pictures)
            columns[f"{size}, Python"] = python_seconds()
            columns[f"{size}, command"] = {name: command_seconds(name) for name in COMMANDS}
    rows = [
        [name, *(f"{times[name]:.1f}" if name in times else "" for times in columns.values())]
        for name in COMMANDS
    ]
    return [["Seconds", *columns], *rows]


def widths(repeats: int) -> Table:
    _compile()
    rows = [["Columns", "Seconds of impute"]]
    for width in WIDTHS:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_tables(WIDE_ROWS, width)
            rows.append([str(width), f"{command_seconds('impute'):.0f}"])
    return rows


if __name__ == "__main__":
    main(__doc__, commands, widths)
