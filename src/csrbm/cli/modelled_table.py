"""`csrbm impute`, `sample` and `outliers`: the commands that fit an `RBMDensity` to a table."""

from pathlib import Path
from typing import Any

from csrbm.cli.shared import check_outputs, plain_warnings, table_options
from csrbm.tables.modelled_table import ModelledTable


@plain_warnings()
def run(command: str, data: Path, output: Path, overwrite: bool, **given: Any) -> None:
    settings = {
        "max_updates": given.pop("updates") or "auto",
        "n_jobs": given.pop("cores"),
        "random_state": given.pop("seed"),
    }
    mask = given.pop("mask", None)
    modelled = ModelledTable(data, table_options(given), settings)
    check_outputs([output, mask] if mask else [output], [data], overwrite)
    cells, summary = getattr(modelled, command)(**given)
    modelled.sheet.write(output, cells)
    if mask:
        modelled.sheet.write(mask, modelled.mask())
    print(f"{summary}\nWrote {output}")
