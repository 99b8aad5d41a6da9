"""`csrbm predict`: apply the winner of a comparison to new rows."""

import argparse
from pathlib import Path
from typing import Any

from csrbm.cli import arguments
from csrbm.cli.compare import MODEL_FILE


def _run(model: Path, data: Path, output: Path, overwrite: bool, **given: Any) -> None:
    from csrbm.comparison.predictor import Predictor
    from csrbm.data import new_rows, table

    model = model / MODEL_FILE if model.is_dir() else model
    predictor, options = Predictor.load(model), arguments.table_options(given)
    with arguments.plain_warnings():
        rows, sheet, files = new_rows.read(data, options, predictor.recipe.get("is_colour", False))
        arguments.check_outputs([output], [model, *files], overwrite)
        labels = predictor._predict(rows, options, given["missing"], sheet.separator)
    sheet.write(output, table.with_columns(sheet.cells, prediction=list(map(str, labels))))
    print(f"Predictions for {len(labels):,} rows: {output}")


def add_to(commands: argparse._SubParsersAction) -> None:
    predict = commands.add_parser(
        "predict",
        help="apply the winner of a comparison to new rows",
        description="Write new rows again, with the column `prediction` added.",
    )
    predict.add_argument("model", type=Path, help="the folder that csrbm compare wrote")
    predict.add_argument("data", type=Path, help="a table, an .npz with X, a picture or a folder")
    arguments.add_output(predict, "a .csv file")
    arguments.add_file_options(predict)
    predict.set_defaults(run=_run)
