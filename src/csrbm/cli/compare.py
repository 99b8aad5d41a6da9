"""`csrbm compare`: rank the methods on a user's data."""

import argparse
from pathlib import Path
from typing import Any

from csrbm.cli.arguments import positive


def _run(**arguments: Any) -> None:
    from csrbm.comparison.compare import compare_files

    compare_files(**arguments)


def add_to(commands: argparse._SubParsersAction) -> None:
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
    compare.add_argument("-o", "--output", type=Path, default=Path("comparison"), help="a folder")
    many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
    compare.add_argument("--ignore", metavar="COLUMN", help="columns to leave out", **many)
    compare.add_argument(
        "--penalty", action="append", default=[], metavar="module:Class", help="a rule of your own"
    )
    compare.add_argument("--encoding", metavar="NAME", help="of a table that is not UTF-8")
    for flag, name, default, meaning in (
        ("--hidden-units", "n_components", None, "default: twice the inputs, from 16 to 100"),
        ("--updates", "max_updates", None, "default: a tenth of the rows, from 500 to 10,000"),
        ("--cores", "n_jobs", -1, "default: all"),
    ):
        compare.add_argument(
            flag, dest=name, type=positive, default=default, metavar="N", help=meaning
        )
    compare.add_argument("--seed", dest="random_state", type=int, default=0, metavar="N")
    compare.set_defaults(run=_run)
