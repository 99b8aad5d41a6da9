"""The csrbm command."""

import argparse
import sys

from csrbm import __version__
from csrbm.cli import arguments, reproduce


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="csrbm", description="Boltzmann machines for the CPU.")
    parser.add_argument("--version", action="version", version=f"csrbm {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    reproduce.add_to(commands)
    arguments.add_compare(commands)
    arguments.add_predict(commands)
    arguments.add_density_commands(commands)
    arguments.add_recall(commands)

    parsed, others = parser.parse_known_args(argv)
    given = vars(parsed)
    if given.pop("command") == "reproduce":
        given["words"] = others
    elif others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    try:
        given.pop("run")(**given)
    except (ValueError, OSError) as error:
        sys.exit(f"csrbm: {error}")
