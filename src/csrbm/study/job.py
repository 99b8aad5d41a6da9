"""Run one step of the study: python -m csrbm.study.job module.function --settings JSON --file ...

A step is a plain function. Its arguments come from the JSON settings, and from the flags that
name its files.
"""

import argparse
import gc
import json
import logging
import sys
from importlib import import_module
from pathlib import Path
from typing import get_type_hints


def main() -> None:
    module, function = sys.argv[1].split(".")
    # Collecting among the imports' objects, now and at exit, would add a third to a small job.
    gc.disable()
    step = getattr(import_module(f"csrbm.study.{module}"), function)
    gc.freeze()
    gc.enable()
    hints = get_type_hints(step)
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--settings", type=json.loads, action="append", default=[])
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--checkpoint-seconds", type=float)
    for name, hint in hints.items():
        if hint in (Path, Path | None, list[Path]):
            nargs = "*" if hint == list[Path] else "?"
            parser.add_argument(f"--{name}", type=Path, nargs=nargs)
    arguments = vars(parser.parse_args(sys.argv[2:]))

    log_path, seconds = arguments.pop("log"), arguments.pop("checkpoint_seconds")
    if seconds is not None:
        arguments["checkpoints"] = hints["checkpoints"](
            log_path.with_suffix(".checkpoints"), seconds
        )
    logging.basicConfig(filename=log_path, encoding="utf-8", format="%(asctime)s %(message)s")
    log = logging.getLogger("csrbm")
    log.setLevel(logging.INFO)
    for settings in arguments.pop("settings"):
        arguments |= settings
    try:
        step(**arguments)
    except (ValueError, OSError) as error:  # bad input or a full disk: the cause, not a traceback
        log.exception("The step failed")
        sys.exit(f"csrbm: {error}")
    except Exception:
        log.exception("The step failed")
        raise
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()


if __name__ == "__main__":
    main()
