"""`csrbm impute`, `sample` and `outliers`: the commands that model a table."""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

from csrbm.cli import arguments


def _run(name: str, data: Path, output: Path, overwrite: bool, **given: Any) -> None:
    from csrbm.cli.modelled_table import ModelledTable

    settings = {
        "max_updates": given.pop("updates") or "auto",
        "n_jobs": given.pop("cores"),
        "random_state": given.pop("seed"),
    }
    missing, mask = given.pop("missing"), given.pop("mask", None)
    with arguments.plain_warnings():
        modelled = ModelledTable(data, arguments.table_options(given), missing, settings)
        arguments.check_outputs([output, mask] if mask else [output], [data], overwrite)
        cells, summary = getattr(modelled, name)(**given)
    modelled.sheet.write(output, cells)
    if mask:
        modelled.sheet.write(mask, modelled.mask())
    print(f"{summary}\nWrote {output}")


def _condition(text: str) -> tuple[str, str]:
    column, sign, value = text.partition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"{text!r} is not COLUMN=VALUE")
    return column, value


def add_to(commands: argparse._SubParsersAction) -> None:
    count: dict[str, Any] = {"type": arguments.positive, "metavar": "N"}

    def add(name: str, purpose: str, description: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=purpose, description=description)
        parser.add_argument("data", type=Path, help="a .csv or .tsv (also as .gz)")
        arguments.add_output(parser, "a file, which is written in the style of the input")
        arguments.add_table_options(parser)
        group = parser.add_argument_group("how to fit")
        group.add_argument(
            "--updates", help="of the final fit (default: by the table's size)", **count
        )
        group.add_argument("--cores", help="default: 1", **count)
        group.add_argument("--seed", type=int, default=0, metavar="N")
        parser.set_defaults(run=partial(_run, name))
        return parser

    impute = add(
        "impute",
        "fill a table's missing values",
        "Write the table again, with the mean or likeliest value in each gap, given its row.",
    )
    impute.add_argument(
        "--draws", help="write N copies with random fillings, numbered in a new column", **count
    )
    impute.add_argument("--mask", type=Path, metavar="FILE", help="gets a 1 for each filled cell")
    sample = add(
        "sample",
        "make up rows like a table's",
        "Write synthetic rows, without identifiers, dates or rare text. They are not anonymous.",
    )
    sample.add_argument("--rows", required=True, help="how many", **count)
    sample.add_argument(
        "--given",
        type=_condition,
        action="extend",
        nargs="+",
        default=[],
        metavar="COLUMN=VALUE",
        help="what all rows have",
    )
    add(
        "outliers",
        "find a table's odd rows",
        "Write the rows again, the oddest first, with each one's oddest and expected value.",
    )
