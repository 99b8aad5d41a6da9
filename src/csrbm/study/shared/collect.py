"""Step: gather the jobs' rows into per-seed tables."""

import shutil
from pathlib import Path

import pandas as pd

from csrbm.reporting.tables import write_csv
from csrbm.study.shared import records

_NAME_COLUMNS = ["method", "recipe", "baseline", "setup", "reading", "rival", "label", "column"]
_TEXT_COLUMNS = [*_NAME_COLUMNS, "section", "by_seed", "note", "found", "reason"]
_TUNING_COLUMNS = ["method", "hidden_units", "seed", "value", "validation_accuracy", "chosen"]


def read_csv(path: Path) -> pd.DataFrame:
    """Names stay text, even a method called "1" or "NA"."""
    names = dict.fromkeys(_TEXT_COLUMNS, str)
    return pd.read_csv(path, dtype=names, keep_default_na=False, na_values=[""])


def collect(inputs: list[Path], table: Path) -> None:
    """Seconds are left out, so that the same config gives the same tables."""
    rows = records.read_rows(dict.fromkeys(inputs))
    # Tuning is empty when no method has an option to tune, `deep` when it has no arms, and so on.
    frame = pd.DataFrame(rows) if rows else pd.DataFrame(columns=_TUNING_COLUMNS)
    first = [
        name
        for name in ("setup", "model", "method", "hidden_units", "kernel", "seed")
        if name in frame
    ]
    write_csv(table, frame[[*first, *frame.columns.drop([*first, "seconds"], errors="ignore")]])


def copy(source: Path, table: Path) -> None:
    shutil.copyfile(source, table)
