"""The arguments of every command but `reproduce`."""

import argparse
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any


def _run(module: str, **given: Any) -> None:
    """A command's module is imported only when it runs, so that --help is instant."""
    import_module(f"csrbm.cli.{module}").run(**given)


def _positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _add_file_options(parser: argparse.ArgumentParser) -> Any:
    """Returns their group."""
    group = parser.add_argument_group("how to read a table")
    group.add_argument("--encoding", metavar="NAME", help="of a file that is not UTF-8")
    group.add_argument(
        "--no-header", dest="header", action="store_false", help="call the columns 1, 2, 3, ..."
    )
    group.add_argument(
        "--decimal", choices=["point", "comma"], help="the decimal mark, if 1,234 is ambiguous"
    )
    codes = group.add_mutually_exclusive_group()
    codes.add_argument(
        "--missing", action="extend", nargs="+", metavar="VALUE", help="codes such as -999"
    )
    codes.add_argument(
        "--no-missing", dest="missing", action="store_const", const=[], help="-999 is a real value"
    )
    return group


def _add_table_options(parser: argparse.ArgumentParser) -> None:
    group = _add_file_options(parser)
    group.add_argument("--na", choices=["gap", "value"], help="what NA is in a column of text")
    many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": [], "metavar": "COLUMN"}
    group.add_argument("--ignore", help="columns to leave out", **many)
    group.add_argument("--categorical", help="columns whose values are categories", **many)


def _add_output(parser: argparse.ArgumentParser, what: str, default: str | None = None) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        default=default,
        required=default is None,
        help=what if default is None else f"{what} (default: {default})",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace earlier results")


def _add_groups(parser: argparse.ArgumentParser, effect: str, opposite: str) -> None:
    grouping = parser.add_mutually_exclusive_group()
    grouping.add_argument(
        "--groups", metavar="COLUMN", help=f"{effect} (default: an identifier that repeats)"
    )
    grouping.add_argument(
        "--no-groups", dest="groups", action="store_const", const=False, help=opposite
    )


def _condition(text: str) -> tuple[str, str]:
    column, sign, value = text.partition("=")
    if not sign:
        raise argparse.ArgumentTypeError(f"{text!r} is not COLUMN=VALUE")
    return column, value


def add_compare(commands: argparse._SubParsersAction) -> None:
    compare = commands.add_parser(
        "compare",
        help="find out which method suits your data",
        description="Rank RBMs, the raw input, PCA and NMF on your data, and write a report.",
    )
    forms = (
        "a .csv or .tsv (also as .gz), an .npz, or a folder with a subfolder of pictures per class"
    )
    compare.add_argument("data", type=Path, help=forms)
    compare.add_argument("--label", metavar="COLUMN", help="the column of a table's labels")
    _add_output(compare, "a folder", "comparison")
    _add_groups(compare, "keep the rows that share it in one fold", "deal rows singly")
    compare.add_argument(
        "--penalty", action="append", default=[], metavar="module:Class", help="a rule of your own"
    )
    _add_table_options(compare)
    for flag, name, default, meaning in (
        ("--hidden-units", "n_components", None, "default: twice the inputs, from 16 to 100"),
        ("--updates", "max_updates", None, "default: a tenth of the rows, from 500 to 10,000"),
        ("--cores", "n_jobs", -1, "default: all"),
    ):
        compare.add_argument(
            flag, dest=name, type=_positive, default=default, metavar="N", help=meaning
        )
    compare.add_argument("--seed", dest="random_state", type=int, default=0, metavar="N")
    compare.set_defaults(run=partial(_run, "compare"))


def add_predict(commands: argparse._SubParsersAction) -> None:
    predict = commands.add_parser(
        "predict",
        help="apply the winner of a comparison to new rows",
        description="Write new rows again, with the column `prediction` added.",
    )
    predict.add_argument("model", type=Path, help="the folder that csrbm compare wrote")
    predict.add_argument("data", type=Path, help="a table, an .npz with X, a picture or a folder")
    _add_output(predict, "a .csv file")
    _add_file_options(predict)
    predict.set_defaults(run=partial(_run, "predict"))


def add_density_commands(commands: argparse._SubParsersAction) -> None:
    count: dict[str, Any] = {"type": _positive, "metavar": "N"}

    def add(name: str, purpose: str, description: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(name, help=purpose, description=description)
        parser.add_argument("data", type=Path, help="a .csv or .tsv (also as .gz)")
        _add_output(parser, "a file, which is written in the style of the input")
        _add_table_options(parser)
        _add_groups(parser, "the rows that share it are one person's", "each row is a person")
        group = parser.add_argument_group("how to fit")
        group.add_argument(
            "--updates", help="of the final fit (default: by the table's size)", **count
        )
        group.add_argument("--cores", help="default: 1", **count)
        group.add_argument("--seed", type=int, default=0, metavar="N")
        parser.set_defaults(run=partial(_run, "modelled_table", command=name))
        return parser

    impute = add(
        "impute",
        "fill a table's missing values",
        "Fill each missing value with the mean or likeliest value, given the rest of its row.",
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


def add_recall(commands: argparse._SubParsersAction) -> None:
    recall = commands.add_parser(
        "recall",
        help="store a folder of pictures, and restore damaged ones",
        description="Store pictures, cut to black and white, in an RBM, and restore damaged ones.",
    )
    recall.add_argument("stored", type=Path, help="a folder of pictures of one size")
    recall.add_argument("damaged", type=Path, nargs="+", help="pictures, or folders of them")
    recall.add_argument(
        "--lost",
        type=Path,
        metavar="MASK",
        help="a picture that is white where the damaged ones are lost. The rest is kept as it is",
    )
    _add_output(recall, "a folder", "recalled")
    recall.add_argument("--hidden-units", type=_positive, default=200, metavar="N")
    recall.add_argument("--epochs", type=_positive, default=100, metavar="N")
    recall.add_argument("--max-steps", type=_positive, default=100, metavar="N")
    recall.add_argument("--seed", type=int, default=0, metavar="N")
    recall.set_defaults(run=partial(_run, "recall"))
