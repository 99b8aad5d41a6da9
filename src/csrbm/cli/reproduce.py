"""`csrbm reproduce`: run the study through Snakemake."""

import argparse
import os
import shutil
import sys
import textwrap
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path
from typing import Any

from platformdirs import site_config_path, user_config_path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a checkout has it at its root.
PIPELINE = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parents[1]
_PRESETS = PIPELINE / "workflow" / "presets"
_SIZING_FLAGS = ("-c", "-j", "--cores", "--jobs", "--profile")
_OTHER_TARGETS = {
    "all": "The default: the config's `targets`, and the report",
    "verify": "Whether this run agrees with the published one",
    "redraw": "The published figures, from their tables alone",
}
_EXAMPLES = f"""examples (targets come before any flag that takes a list):
  csrbm reproduce --preset digits
  csrbm reproduce fig2 --preset quick --config run=mine 'training={{epochs: 5}}'
  csrbm reproduce --configfile mine.yaml --dry-run

Every key of the config is explained in {PIPELINE / "config.yaml"}"""


def _has_profile(name: str) -> bool:
    """In one of the places where Snakemake's manual says that it looks."""
    places = Path.cwd(), user_config_path("snakemake"), site_config_path("snakemake")
    return any((place / name).exists() for place in places)


def snakemake_arguments(preset: str | None, words: list[str]) -> list[str]:
    """The user's arguments, plus the workflow's place, the preset and a default core count."""
    from csrbm.study.runner import config_files

    given: list[str] = []
    for word in words:
        given += word.split("=", 1) if word.startswith(("--profile=", "--report=")) else [word]
    # Snakemake reads both before the Snakefile can, and meets a mistake with a traceback.
    # It would also keep only the values of the last such flag.
    files = config_files.take(given, config_files.FILE_FLAGS)
    entries = config_files.take(given, config_files.ENTRY_FLAGS)
    for path in files:
        config_files.read_file(path)
    for entry in entries:
        config_files.read_entry(entry)
    if preset is not None:
        files.insert(0, str(_PRESETS / f"{preset}.yaml"))

    for place, word in enumerate(given[1:], start=1):
        is_shipped = given[place - 1] == "--profile" and word in ("slurm", "profiles/slurm")
        if is_shipped and not _has_profile(word):
            given[place] = str(PIPELINE / "profiles" / "slurm")
        if given[place - 1] == "--report" and not word.startswith("-"):
            given[place] = str(Path(word).absolute())  # or it would start from the run's folder
    added = [
        *(["--configfile", *files] if files else []),
        *(["--config", *entries] if entries else []),
    ]
    added += ["--snakefile", str(PIPELINE / "Snakefile")]
    if not any(word.startswith(_SIZING_FLAGS) for word in given):
        added += ["--cores", "all"]
    return [*added, *given]


def _require_extra() -> None:
    if not (find_spec("snakemake") and find_spec("pydantic")):
        sys.exit(
            "csrbm: the study needs Snakemake. Add it with: pip install 'csrbm[study]' "
            "(in a clone: pip install '.[study]')"
        )


def _run(preset: str | None, words: list[str]) -> None:
    _require_extra()
    if shutil.which("which") is None:
        raise OSError(
            "Snakemake's SLURM plugin needs the program `which`, even for a local run. Install it "
            "with your system's package manager."
        )
    command = [sys.executable, "-m", "snakemake", *snakemake_arguments(preset, words)]
    os.execv(sys.executable, command)


def _first_sentence(preset: Path) -> str:
    """Of the comment at its top."""
    lines = takewhile(lambda line: line.startswith("#"), preset.read_text("utf-8").splitlines())
    return " ".join(line.lstrip("# ") for line in lines).partition(". ")[0].removesuffix(".")


def _listed(heading: str, meanings: dict[str, str]) -> str:
    lines = [
        textwrap.fill(meaning, 80, initial_indent=f"  {name:<17} ", subsequent_indent=20 * " ")
        for name, meaning in meanings.items()
    ]
    return "\n".join([f"{heading}:", *lines, ""])


class _Help(argparse.Action):
    """Listing the targets imports the study, so it waits until someone asks."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        _require_extra()
        from csrbm.study.experiments import registry

        presets = {path.stem: _first_sentence(path) for path in sorted(_PRESETS.glob("*.yaml"))}
        targets = {name: target.title for name, target in registry.targets().items()}
        lists = _listed("presets", presets), _listed("targets", _OTHER_TARGETS | targets)
        print(parser.format_help(), *lists, _EXAMPLES, sep="\n")
        parser.exit()


def add_to(commands: argparse._SubParsersAction) -> None:
    reproduce = commands.add_parser(
        "reproduce",
        add_help=False,
        allow_abbrev=False,
        usage="csrbm reproduce [TARGET ...] [--preset NAME] [Snakemake's arguments]",
        help="run the study, into results/ in this folder",
        description="Run the study, into results/ in this folder. Other arguments go to Snakemake.",
    )
    reproduce.add_argument(
        "-h", "--help", action=_Help, nargs=0, default=argparse.SUPPRESS, help="show this help"
    )
    presets = sorted(path.stem for path in _PRESETS.glob("*.yaml"))
    reproduce.add_argument(
        "--preset", choices=presets, metavar="NAME", help="default: the full study"
    )
    reproduce.set_defaults(run=_run)
