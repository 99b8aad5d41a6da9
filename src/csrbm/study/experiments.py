"""The study's targets, and the folders that make them. docs/development.md shows how to add one."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import PurePosixPath
from typing import NamedTuple


class Target(NamedTuple):
    folder: str
    title: str


PAPER_TARGETS = ["fig2", "fig3", "table1", "table2"]
# Each is the name of a rule. The report shows them in this order.
TARGETS = {
    "fig2": Target("paper/sweep", "Figure 2: accuracy of the features"),
    "fig3": Target("paper/filters", "Figure 3: the filters"),
    "table1": Target("paper/deep", "Table 1: accuracy of the deep models"),
    "table2": Target("paper/deep", "Table 2: sparseness of the deep models"),
    "claims": Target("paper/claims", "The verdicts"),
    "controls": Target("extras/controls", "Is competition the cause?"),
    "mechanism": Target("extras/mechanism", "Why would the rule gain or lose?"),
    "specifications": Target("extras/specifications", "Would other settings change the answer?"),
    "budget": Target("extras/budget", "How long was the paper's RBM trained?"),
    "dynamics": Target("extras/dynamics", "Training, epoch by epoch"),
    "likelihood": Target("extras/likelihood", "Likelihood"),
    "memory": Target("extras/memory", "Associative memory"),
    "samples": Target("extras/samples", "Samples"),
}
FOLDERS = list(dict.fromkeys(target.folder for target in TARGETS.values()))


def config_sections() -> dict[str, type]:
    """Return each folder's `settings.Settings`, under the folder's name."""
    sections = {}
    for folder in map(PurePosixPath, FOLDERS):
        module = ".".join(["csrbm.study", *folder.parts, "settings"])
        if find_spec(module):
            sections[folder.name] = import_module(module).Settings
    return sections
