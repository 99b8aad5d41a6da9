"""Step: gather how long the epochs took."""

from pathlib import Path

import pandas as pd

from csrbm.reporting.tables import write_csv
from csrbm.study.shared import records


def collect_seconds(scores: list[Path], table: Path) -> None:
    """Each model's median, which the first epoch's start-up does not sway."""
    epochs = pd.DataFrame(records.read_rows(scores))
    keys = ["method", "hidden_units", "seed"]
    write_csv(table, epochs.groupby(keys, sort=False, as_index=False)["seconds"].median())
