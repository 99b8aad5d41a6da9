"""How an experiment's `present.py` describes its tables and figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pandas import DataFrame

from csrbm.reporting.typeset import Column, cells
from csrbm.study.shared.trials import MATCHED

DATA_LABELS = {"mnist": "MNIST", "fashion-mnist": "Fashion-MNIST"}


def method_labels(config: dict[str, Any]) -> dict[str, str]:
    return {name: method["label"] or name for name, method in config.get("methods", {}).items()}


def schedule_in_words(training: dict[str, Any]) -> str:
    unit = "epochs" if "epochs" in training else "updates"
    return f"{training[unit]:,} {unit} {'with' if training['momentum'] else 'without'} momentum"


@dataclass
class Context:
    """What a table or a figure may know beside its sources."""

    data: dict[str, Any]  # as provenance/data.json
    config: dict[str, Any] = field(default_factory=dict)
    trial: str = "tuned"  # of a table or figure that each trial has

    @property
    def labels(self) -> dict[str, str]:
        return method_labels(self.config)

    @property
    def data_label(self) -> str:
        return DATA_LABELS.get(self.data["name"], self.data["name"])

    @property
    def accuracy_label(self) -> str:
        return f"{self.data['evaluate_on'].capitalize()} accuracy (%)"


@dataclass(frozen=True)
class Table:
    name: str
    # It takes the context, and then the rule's inputs and earlier tables, by their files' names.
    make: Callable[..., DataFrame]
    columns: dict[str, Column] = field(default_factory=dict)  # how to print its own columns
    for_readers: Callable[[DataFrame], DataFrame] = DataFrame.copy  # the CSV is left as it is
    headline: Callable[[DataFrame], str] | None = None  # the line on which a run ends

    def cells(self, frame: DataFrame, labels: dict[str, str]) -> list[list[str]]:
        return cells(self.for_readers(frame), labels, self.columns)


@dataclass(frozen=True)
class Target:
    """What the rule of this name makes, and the report's section shows."""

    name: str
    title: str
    tables: Sequence[Table] = ()
    # By name. Each function takes the same arguments as a table's, and returns a Figure.
    figures: dict[str, Callable[..., Any]] = field(default_factory=dict)
    # Further variables for the section's template, from the context and all the report's tables.
    variables: Callable[[Context, dict[str, DataFrame]], dict[str, Any]] | None = None

    def in_both_trials(self) -> list["Target"]:
        """`matched_<name>`, and this target for the tuned trial."""
        tables = [replace(table, name=MATCHED + table.name) for table in self.tables]
        figures = {MATCHED + name: draw for name, draw in self.figures.items()}
        matched = Target(MATCHED + self.name, f"{self.title}, matched trial", tables, figures)
        return [matched, replace(self, title=f"{self.title}, tuned trial")]
