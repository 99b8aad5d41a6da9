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

from csrbm.study.experiments import TARGETS

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a checkout has it at its root.
PIPELINE = _PACKAGE / "pipeline" if (_PACKAGE / "pipeline").is_dir() else _PACKAGE.parents[1]
_PRESETS = PIPELINE / "workflow" / "presets"
_SIZING_FLAGS = ("-c", "-j", "--cores", "--jobs", "--profile")
_OTHER_TARGETS = {
    "paper": "The paper's four results: fig2, fig3, table1 and table2",
    "all": "The default: the config's `targets`, and the report",
    "verify": "Whether this run agrees with the published one",
    "redraw": "The published figures, from their tables alone",
}
_EXAMPLES = f"""examples (targets come before any flag that takes a list):
  csrbm reproduce paper --config 'seeds=[0]'
  csrbm reproduce --preset digits
  csrbm reproduce fig2 --preset quick --config run=mine 'training={{epochs: 5}}'
  csrbm reproduce --configfile mine.yaml --dry-run

Every key of the config is explained in {PIPELINE / "config.yaml"}"""


def _presets() -> list[Path]:
    return sorted(_PRESETS.glob("*.yaml"))


def _has_profile(name: str) -> bool:
    """Look in the places where Snakemake's manual says that it looks."""
    places = Path.cwd(), user_config_path("snakemake"), site_config_path("snakemake")
    return any((place / name).exists() for place in places)


def snakemake_arguments(preset: str | None, words: list[str]) -> list[str]:
    """Add the workflow's place, the preset and a default core count to the user's arguments."""
    from joblib import cpu_count

    from csrbm.study.runner import config_files, retired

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
        if preset not in (known := [path.stem for path in _presets()]):
            retired.refuse_preset(preset)
            raise ValueError(f"There is no preset {preset!r}. The presets are {', '.join(known)}.")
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
        added += ["--cores", str(cpu_count())]  # unlike `all`, it heeds a container's quota
    return [*added, *given]


def _require_extra() -> None:
    if not (find_spec("snakemake") and find_spec("pydantic")):
        sys.exit(
            "csrbm: the study needs Snakemake. In a clone of csrbm, run: pip install '.[study]'"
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


def _first_sentence_of_comment(preset: Path) -> str:
    lines = takewhile(lambda line: line.startswith("#"), preset.read_text("utf-8").splitlines())
    return " ".join(line.lstrip("# ") for line in lines).partition(". ")[0].removesuffix(".")


def _listed(heading: str, meanings: dict[str, str]) -> str:
    lines = [
        textwrap.fill(meaning, 80, initial_indent=f"  {name:<17} ", subsequent_indent=20 * " ")
        for name, meaning in meanings.items()
    ]
    return "\n".join([f"{heading}:", *lines, ""])


class _Help(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        presets = {path.stem: _first_sentence_of_comment(path) for path in _presets()}
        targets = {name: target.title for name, target in TARGETS.items()}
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
    reproduce.add_argument("--preset", metavar="NAME", help="default: the full study")
    reproduce.set_defaults(run=_run)
