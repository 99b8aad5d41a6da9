"""Tables as files."""

from pathlib import Path

from pandas import DataFrame

from csrbm.atomic import write_text
from csrbm.reporting import typeset

FLOAT_FORMAT = "%.7g"


def write_csv(path: Path, frame: DataFrame) -> None:
    write_text(path, frame.to_csv(index=False, float_format=FLOAT_FORMAT, lineterminator="\n"))


def write_table(frame: DataFrame, cells: list[list[str]], csv: Path) -> None:
    """As .csv in full, and as .md and .tex for reading."""
    write_csv(csv, frame)
    write_text(csv.with_suffix(".md"), typeset.markdown(cells))
    write_text(csv.with_suffix(".tex"), typeset.latex(cells))
