"""The arguments of `csrbm recall`."""

import argparse
from pathlib import Path
from typing import Any


def _run(**arguments: Any) -> None:
    from csrbm.cli.restore import restore_pictures

    restore_pictures(**arguments)


def add_to(commands: argparse._SubParsersAction) -> None:
    recall = commands.add_parser(
        "recall",
        help="store a folder of pictures, and restore damaged ones",
        description="Store pictures, cut to black and white, in an RBM, and restore damaged ones.",
    )
    recall.add_argument("stored", type=Path, help="a folder of pictures of one size")
    recall.add_argument("damaged", type=Path, nargs="+", help="pictures, or folders of them")
    recall.add_argument("-o", "--output", type=Path, default=Path("recalled"), help="a folder")
    recall.add_argument("--overwrite", action="store_true", help="replace earlier results")
    recall.add_argument("--hidden-units", type=int, default=200, metavar="N")
    recall.add_argument("--epochs", type=int, default=100, metavar="N")
    recall.add_argument("--max-steps", type=int, default=100, metavar="N")
    recall.add_argument("--seed", type=int, default=0, metavar="N")
    recall.set_defaults(run=_run)
