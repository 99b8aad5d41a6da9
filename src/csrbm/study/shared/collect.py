"""Steps: gather the jobs' rows into per-seed tables."""

import shutil
from pathlib import Path

import pandas as pd

from csrbm.reporting.tables import write_csv
from csrbm.study.shared import records

_NAME_COLUMNS = ["method", "recipe", "reading", "rival", "label", "column"]
_TEXT_COLUMNS = [*_NAME_COLUMNS, "section", "by_seed", "note", "found", "reason"]
_FIRST_COLUMNS = ["model", "method", "hidden_units", "kernel", "seed"]
_WITHOUT_ROWS = [
    "method",
    "hidden_units",
    "seed",
    "strength",
    "value",
    "validation_accuracy",
    "chosen",
]


def read_csv(path: Path) -> pd.DataFrame:
    """Names stay text, even a method called "1" or "NA"."""
    names = dict.fromkeys(_TEXT_COLUMNS, str)
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def read_rbm_runs(sweep: Path, further_runs: Path) -> pd.DataFrame:
    """The second table has the first one's columns, and none of its rows."""
    tables = [table for table in map(read_csv, (sweep, further_runs)) if len(table)]
    return pd.concat(tables, ignore_index=True)


def collect(scores: list[Path] | None, table: Path) -> None:
    """Seconds are left out, so that the same config gives the same tables."""
    rows = records.read_rows(scores or [])
    # Tuning is empty when no method has an option to tune, `deep` when it has no arms, and so on.
    frame = pd.DataFrame(rows) if rows else pd.DataFrame(columns=_WITHOUT_ROWS)
    first = [name for name in _FIRST_COLUMNS if name in frame]
    write_csv(table, frame[[*first, *frame.columns.drop([*first, "seconds"], errors="ignore")]])


def collect_seconds(histories: list[Path], table: Path) -> None:
    """Take each model's median, which the first epoch's start-up does not sway."""
    epochs = pd.DataFrame(records.read_rows(histories))
    keys = ["method", "hidden_units", "seed"]
    write_csv(table, epochs.groupby(keys, sort=False, as_index=False)["seconds"].median())


def copy(source: Path, table: Path) -> None:
    shutil.copyfile(source, table)
