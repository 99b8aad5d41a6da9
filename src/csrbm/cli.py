"""The csrbm command. It imports little, so that --help is instant."""

import argparse
import os
import sys
from pathlib import Path

from csrbm import __version__

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the workflow inside the package; a checkout has it at its root.
PIPELINE = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parents[1]
_PRESETS = PIPELINE / "workflow" / "presets"
_CONFIG_FLAGS = ("--configfile", "--configfiles")
_SIZING_FLAGS = ("-c", "-j", "--cores", "--jobs", "--profile")


def snakemake_arguments(preset: str | None, words: list[str]) -> list[str]:
    """The user's arguments, plus the workflow's place, the preset and a default core count."""
    given: list[str] = []
    for word in words:
        is_joined = word.partition("=")[0] in (*_CONFIG_FLAGS, "--profile")
        given += word.split("=", 1) if is_joined else [word]
    added = ["--snakefile", str(PIPELINE / "Snakefile")]
    if not any(word.startswith(_SIZING_FLAGS) and word != "--config" for word in given):
        added += ["--cores", "all"]
    for place, word in enumerate(given[1:], start=1):
        is_shipped = word in ("slurm", "profiles/slurm") and not Path(word).exists()
        if given[place - 1] == "--profile" and is_shipped:
            given[place] = str(PIPELINE / "profiles" / "slurm")
    if preset is not None:
        # Snakemake keeps only the last --configfile, so the preset must join the user's.
        path = str(_PRESETS / f"{preset}.yaml")
        if places := [place for place, word in enumerate(given) if word in _CONFIG_FLAGS]:
            given.insert(places[-1] + 1, path)
        else:
            added = ["--configfile", path, *added]
    return [*added, *given]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="csrbm", description="Boltzmann machines for the CPU.")
    parser.add_argument("--version", action="version", version=f"csrbm {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    reproduce = commands.add_parser(
        "reproduce",
        allow_abbrev=False,
        usage="csrbm reproduce [--preset NAME] [Snakemake's arguments]",
        help="run the study, into results/ in this folder",
        description="Run the study. Other arguments, such as targets, go to Snakemake.",
    )
    presets = sorted(path.stem for path in _PRESETS.glob("*.yaml"))
    reproduce.add_argument("--preset", choices=presets, help="default: the full study")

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
    return parser


def main(argv: list[str] | None = None) -> None:
    parser = _parser()
    arguments, others = parser.parse_known_args(argv)
    if arguments.command == "reproduce":
        words = snakemake_arguments(arguments.preset, others)
        os.execv(sys.executable, [sys.executable, "-m", "snakemake", *words])
    if others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    from csrbm.recall import restore_pictures

    del arguments.command
    try:
        restore_pictures(**vars(arguments))
    except (ValueError, OSError) as error:
        sys.exit(f"csrbm: {error}")
