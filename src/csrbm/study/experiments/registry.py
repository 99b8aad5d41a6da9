"""What the experiments' folders declare: their config sections and their targets."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

from csrbm.study.experiments import EXPERIMENTS
from csrbm.study.shared.artefacts import Target
from csrbm.study.shared.schema import Section

_PACKAGE = "csrbm.study.experiments"


def sections() -> dict[str, type[Section]]:
    """Each `settings.Settings`, under its experiment's name."""
    modules = {name: f"{_PACKAGE}.{name}.settings" for name in EXPERIMENTS}
    return {name: import_module(path).Settings for name, path in modules.items() if find_spec(path)}


@cache
def targets() -> dict[str, Target]:
    """Every `present.TARGETS`, in the report's order."""
    modules = [import_module(f"{_PACKAGE}.{name}.present") for name in EXPERIMENTS]
    return {target.name: target for module in modules for target in module.TARGETS}
