"""`csrbm predict`: apply the winner of a comparison to new rows."""

from pathlib import Path
from typing import Any

from csrbm.cli.shared import MODEL_FILE, check_outputs, plain_warnings, table_options
from csrbm.data import own, spelling, table
from csrbm.tables.comparison.predictor import Predictor


@plain_warnings()
def run(model: Path, data: Path, output: Path, overwrite: bool, **given: Any) -> None:
    model = model / MODEL_FILE if model.is_dir() else model
    predictor = Predictor.load(model)
    is_colour = predictor.recipe.get("is_colour", False)
    rows, sheet, files = own.read_unlabelled(data, table_options(given), is_colour)
    check_outputs([output], [model, *files], overwrite)
    labels = predictor._predict(rows, sheet.options)
    texts = {label: spelling.escaped(str(label)) for label in predictor.classes_}
    sheet.write(output, table.with_columns(sheet.cells, prediction=[texts[x] for x in labels]))
    print(f"Predictions for {len(labels):,} rows: {output}")
