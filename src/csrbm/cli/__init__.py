"""The csrbm command. Each subcommand imports its work only when it runs, so --help is instant."""

import argparse
import sys

from csrbm import __version__
from csrbm.cli import compare, density, predict, recall, reproduce


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="csrbm", description="Boltzmann machines for the CPU.")
    parser.add_argument("--version", action="version", version=f"csrbm {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for command in (reproduce, compare, predict, density, recall):
        command.add_to(commands)

    parsed, others = parser.parse_known_args(argv)
    arguments = vars(parsed)
    if arguments.pop("command") == "reproduce":
        arguments["words"] = others
    elif others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    try:
        arguments.pop("run")(**arguments)
    except (ValueError, OSError) as error:
        sys.exit(f"csrbm: {error}")
