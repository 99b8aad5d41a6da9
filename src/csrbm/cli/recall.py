"""The arguments of `csrbm recall`."""

import argparse
from pathlib import Path
from typing import Any

from csrbm.cli import arguments


def _run(**given: Any) -> None:
    from csrbm.cli.restore import restore_pictures

    with arguments.plain_warnings():
        restore_pictures(**given)


def add_to(commands: argparse._SubParsersAction) -> None:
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
    arguments.add_output(recall, "a folder", "recalled")
    recall.add_argument("--hidden-units", type=arguments.positive, default=200, metavar="N")
    recall.add_argument("--epochs", type=arguments.positive, default=100, metavar="N")
    recall.add_argument("--max-steps", type=arguments.positive, default=100, metavar="N")
    recall.add_argument("--seed", type=int, default=0, metavar="N")
    recall.set_defaults(run=_run)
